// Command conformance checks codemode against cases, Node, generated programs
// and test262.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/conformance"
	"github.com/codemode/codemode/internal/version"
)

const description = `Runs cases and prints each difference.

Examples:

	conformance testdata/cases/lang.jsonl --node
	conformance --generate 1000 --seed 7
	conformance --test262 ~/test262 --list files.txt --filter built-ins/Array -v`

type command struct {
	Files    []string         `arg:"" optional:"" name:"file" help:"Files of cases; by default all of testdata/cases."`
	Node     bool             `help:"Also run in Node each case whose result is Node's, and compare. Node runs them unconfined."`
	Generate uint             `placeholder:"N" xor:"mode" help:"Compare N random programs with Node, and shrink each that differs."`
	Seed     uint64           `placeholder:"S" default:"1" help:"The seed of the first random program; the next has S+1."`
	Test262  string           `name:"test262" placeholder:"DIR" type:"existingdir" xor:"mode" help:"Run the test262 suite in DIR."`
	List     string           `placeholder:"FILE" type:"existingfile" help:"The files of test262 to run, one a line, relative to its folder test; by default all."`
	Filter   string           `placeholder:"TEXT" help:"Run only the cases or test262 files whose name holds TEXT."`
	Verbose  bool             `short:"v" help:"List each file of test262 that fails, with its error."`
	Version  kong.VersionFlag `help:"Print the version."`

	out            io.Writer
	passed, failed int
}

func main() {
	bridge.WorkerMain()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, out, errs io.Writer) int {
	c := command{out: out}
	_, err := kong.Must(&c, kong.Name("conformance"), kong.Description(description), kong.Writers(out, errs),
		kong.Vars{"version": "conformance " + version.String()}).Parse(args)
	if err == nil {
		err = c.check(ctx)
	}
	if err != nil {
		fmt.Fprintln(errs, "conformance:", err)
		return 2
	}
	fmt.Fprintf(out, "%d passed, %d failed\n", c.passed, c.failed)
	return min(c.failed, 1)
}

func (c *command) check(ctx context.Context) (err error) {
	var node *conformance.Node
	switch {
	case len(c.Files) > 0 && (c.Test262 != "" || c.Generate > 0):
		return errors.New("files of cases cannot be given with --test262 or --generate")
	case c.List != "" && c.Test262 == "":
		return errors.New("--list needs --test262")
	case c.Test262 == "" && (c.Node || c.Generate > 0):
		if node, err = conformance.StartNode(ctx); err != nil {
			return err
		}
		defer node.Close()
	}
	switch {
	case c.Test262 != "":
		err = c.test262(ctx)
	case c.Generate > 0:
		err = c.generated(ctx, node)
	default:
		err = c.cases(ctx, node)
	}
	if err == nil && c.passed+c.failed == 0 {
		return errors.New("nothing was run: check --filter, or name a file of cases")
	}
	return err
}

func (c *command) report(name string, differences []string) {
	if len(differences) == 0 {
		c.passed++
		return
	}
	c.failed++
	fmt.Fprintf(c.out, "FAIL %s\n    %s\n", name, strings.Join(differences, "\n    "))
}

func (c *command) cases(ctx context.Context, node *conformance.Node) error {
	if len(c.Files) == 0 {
		c.Files, _ = filepath.Glob("testdata/cases/*.jsonl") // the pattern is well formed
	}
	for _, file := range c.Files {
		cases, err := conformance.ReadCases(file)
		if err != nil {
			return err
		}
		for _, one := range cases {
			if !strings.Contains(one.Name, c.Filter) {
				continue
			}
			differences, err := conformance.Check(ctx, &one, node)
			if err != nil {
				return err
			}
			c.report(one.Name, differences)
		}
	}
	return nil
}

func (c *command) generated(ctx context.Context, node *conformance.Node) error {
	for n := range uint64(c.Generate) {
		source, differences, err := conformance.CheckGenerated(ctx, node, c.Seed+n)
		if err != nil {
			return err
		}
		if c.report(fmt.Sprint("seed ", c.Seed+n), differences); len(differences) > 0 {
			fmt.Fprintln(c.out, source)
		}
	}
	return nil
}

func (c *command) test262Files() ([]string, error) {
	if c.List == "" {
		return conformance.Test262Files(os.DirFS(c.Test262))
	}
	list, err := os.ReadFile(c.List)
	return strings.Fields(strings.TrimPrefix(string(list), "\uFEFF")), err
}

func (c *command) test262(ctx context.Context) error {
	files, err := c.test262Files()
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !strings.Contains(file, c.Filter) })
	verdicts, err := conformance.Test262(ctx, os.DirFS(c.Test262), files)
	if err != nil {
		return fmt.Errorf("--test262 %s: %w", c.Test262, err)
	}
	for _, v := range verdicts {
		if c.Verbose && v.Failure != "" {
			fmt.Fprintf(c.out, "FAIL %s: %s\n", v.File, v.Failure)
		}
	}
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	row := func(name string, passed, total int) {
		fmt.Fprintf(table, "%s\t%d/%d\t%.1f%%\n", name, passed, total, 100*float64(passed)/float64(max(total, 1)))
	}
	for _, rate := range conformance.Rates(verdicts) {
		row(rate.Folder, rate.Passed, rate.Total)
		c.passed, c.failed = c.passed+rate.Passed, c.failed+rate.Total-rate.Passed
	}
	row("all", c.passed, len(verdicts))
	return table.Flush()
}
