package conformance

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/codemode/codemode/internal/lazy"
	"github.com/codemode/codemode/starhost"
)

var test262Limits = starhost.Limits{
	starhost.SourceBytes: 4 << 20, starhost.Operations: 2_000_000_000, starhost.MemoryBytes: 2 << 30, starhost.CallDepth: 1024,
}

// The try block is there because the suite reads undeclared names on purpose.
const test262Opening = `try { return await (async () => {
const Function = { prototype: Object.getPrototypeOf(() => {}) };
let $DONE;
const $finished = new Promise((pass, fail) => { $DONE = (error) => (error ? fail(error) : pass()); });
const globalThis = { $DONE };
`

// These read a file's YAML front matter, in which a list is inline or indented.
var (
	frontMatter = lazy.Regexp(`(?s)/\*---.*?---\*/`)
	includesKey = lazy.Regexp(`(?m)^\s*includes:\s*(\[[^\]]*\]|(?:\s*- .*)+)`)
	harnessFile = lazy.Regexp(`[\w/-]+\.js`)
	asyncFlag   = lazy.Regexp(`(?m)^\s*flags:.*\basync\b`)
	negativeKey = lazy.Regexp(`(?m)^\s*negative:`)
)

// A Verdict is how one file of test262 fared.
type Verdict struct {
	File string
	// Failure is empty if the file passed.
	Failure string
}

// Test262Files lists every test of the suite, relative to its folder test.
func Test262Files(suite fs.FS) (files []string, err error) {
	err = fs.WalkDir(suite, "test", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".js") && !strings.HasSuffix(name, "_FIXTURE.js") {
			files = append(files, strings.TrimPrefix(name, "test/"))
		}
		return err
	})
	return files, err
}

// Test262 runs files of the suite on all processors.
func Test262(ctx context.Context, suite fs.FS, files []string) ([]Verdict, error) {
	verdicts := make([]Verdict, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			source, negative, err := test262Program(suite, file)
			if err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
			want := Want{Value: []byte(`"pass"`)}
			if negative {
				want = Want{Error: Outcomes{starhost.ParseError, starhost.UnsupportedSyntax}}
			}
			receipt := starhost.Run(ctx, source, starhost.Options{Dialect: starhost.Standard, Limits: test262Limits})
			if verdicts[i].File = file; len(want.Differences(receipt)) > 0 {
				verdicts[i].Failure = describe(receipt)
			}
			return nil
		})
	}
	return verdicts, group.Wait()
}

func test262Program(suite fs.FS, file string) (source string, negative bool, err error) {
	test, err := fs.ReadFile(suite, path.Join("test", file))
	if err != nil {
		return "", false, err
	}
	matter := string(frontMatter().Find(test))
	var program strings.Builder
	program.WriteString(test262Opening)
	for _, name := range append([]string{"assert.js", "sta.js"}, harnessFile().FindAllString(includesKey().FindString(matter), -1)...) {
		include, err := fs.ReadFile(suite, path.Join("harness", name))
		if err != nil {
			return "", false, err
		}
		program.Write(include)
		program.WriteString("\n")
	}
	program.WriteString("(function () {\n" + string(test) + "\n})();\n")
	if asyncFlag().MatchString(matter) {
		program.WriteString("await $finished;\n")
	}
	program.WriteString("return \"pass\";\n})(); } finally {}")
	return program.String(), negativeKey().MatchString(matter), nil
}

// A Rate is how many of a folder's files passed.
type Rate struct {
	Folder        string
	Passed, Total int
}

// Rates counts the verdicts by the first two folders of their paths.
func Rates(verdicts []Verdict) (rates []Rate) {
	for _, v := range verdicts {
		parts := strings.Split(path.Dir(v.File), "/")
		folder := path.Join(parts[:min(len(parts), 2)]...)
		i, found := slices.BinarySearchFunc(rates, folder, func(r Rate, folder string) int { return strings.Compare(r.Folder, folder) })
		if !found {
			rates = slices.Insert(rates, i, Rate{Folder: folder})
		}
		if rates[i].Total++; v.Failure == "" {
			rates[i].Passed++
		}
	}
	return rates
}
