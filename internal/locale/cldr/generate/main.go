// Command generate writes tables.zip. It needs npm for Unicode's cldr-* packages,
// micromamba for IANA's zones, and Node 24 for the order of ideographs, which
// those packages leave out.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/internal/locale/cldr"
)

var packages = []string{
	"cldr-core@48.2.0", "cldr-dates-full@48.2.0", "cldr-numbers-full@48.2.0", "cldr-misc-full@48.2.0", "cldr-units-full@48.2.0", "cldr-bcp47@48.2.0",
	"cldr-localenames-full@48.2.0",
}

const zonePackage = "tzdata=2026c"

func main() {
	downloads := flag.String("downloads", "", "a folder with the tarballs, and the zones in tz, in place of downloading them")
	flag.Parse()
	if *downloads == "" {
		*downloads = must(os.MkdirTemp("", "cldr"))
		defer os.RemoveAll(*downloads)
		run("npm", append([]string{"pack", "--silent", "--pack-destination", *downloads}, packages...)...)
		run("micromamba", "create", "--yes", "--quiet", "--prefix", filepath.Join(*downloads, "tz"), "--channel", "conda-forge", zonePackage)
	}
	from := sources{}
	for _, name := range must(filepath.Glob(filepath.Join(*downloads, "*.tgz"))) {
		from.read(name)
	}

	var packed bytes.Buffer
	to := output{zip.NewWriter(&packed)}
	for _, l := range cldr.Locales {
		to.table(string(l)+"/numbers", from.numbers(l))
		to.table(string(l)+"/currencies", from.currencies(l))
		to.table(string(l)+"/units", from.units(l))
		to.table(string(l)+"/calendar", from.calendar(l))
		to.table(string(l)+"/zones", from.zoneNames(l))
		to.table(string(l)+"/phrases", from.phrases(l))
		if string(l) == l.Language() {
			to.table(string(l)+"/names", from.namesIn(l.Language()))
		}
	}
	for _, language := range []string{"zh", "ja", "ko"} {
		to.file(language+"/han.txt", run("node", "-e", hanOrder, language))
	}
	to.table("aliases", from.aliases())
	to.table("digits", from.currencyDigits())
	to.table("metazones", from.metazones())
	from.writeZones(to, filepath.Join(*downloads, "tz", "share", "zoneinfo"))
	check(to.Close())
	check(os.WriteFile("tables.zip", packed.Bytes(), 0o644))
}

// hanOrder prints the ideographs in a language's order, up to where the default
// order takes over. For Korean the syllables stand among them.
const hanOrder = `
const language = process.argv[1], { compare } = new Intl.Collator(language);
const wanted = language === "ko" ? /[\p{sc=Han}가-힣]/u : /\p{Unified_Ideograph}/u;
const all = Array.from({ length: 0x34000 }, (_, c) => String.fromCodePoint(c)).filter((c) => wanted.test(c) && c.normalize() === c).sort(compare);
const byDefault = new Intl.Collator("en").compare;
let end = all.length - 1;
while (byDefault(all[end - 1], all[end]) < 0 && !/[가-힣]/.test(all[end - 1])) end--;
process.stdout.write(all.slice(0, end).join(""));`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func run(program string, args ...string) []byte {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	return must(command.Output())
}

type output struct{ *zip.Writer }

func (to output) file(name string, data []byte) { must(must(to.Create(name)).Write(data)) }

func (to output) table(name string, table any) { to.file(name+".json", must(json.Marshal(table))) }

// sources has the packages' JSON files, by paths such as "main/de/numbers".
type sources map[string]gjson.Result

func (s sources) read(tarball string) {
	files := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(tarball))))))
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		name := strings.TrimSuffix(strings.TrimPrefix(header.Name, "package/"), ".json")
		if path := strings.Split(name, "/"); path[0] != "main" || path[1] == string(worldEnglish) || slices.Contains(cldr.Locales, cldr.Locale(path[1])) {
			s[name] = gjson.ParseBytes(must(io.ReadAll(files)))
		}
	}
}

func (s sources) of(l cldr.Locale, file, path string) gjson.Result {
	return s["main/"+string(l)+"/"+file].Get("main." + string(l) + "." + path)
}

func (s sources) supplemental(file, path string) gjson.Result {
	return s["supplemental/"+file].Get("supplemental." + path)
}

// withPrefix returns the members whose names have the prefix, without it. It
// leaves out those for other grammatical cases and styles.
func withPrefix(o gjson.Result, prefix string) map[string]string {
	found := map[string]string{}
	for name, value := range o.ForEach {
		if rest, ok := strings.CutPrefix(name.Str, prefix); ok && !strings.Contains(rest, "-alt") && !strings.Contains(rest, "-case") && value.Type == gjson.String {
			found[rest] = value.Str
		}
	}
	return found
}
