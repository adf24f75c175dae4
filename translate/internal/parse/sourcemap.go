package parse

import (
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"
)

// typeScript leads from esbuild's output back to its input. A source map is
// dear, so it is made and decoded only when something needs it.
type typeScript struct {
	input, output lines
	tokens        []token // of the source's code
	compact       bool
	encodedMap    []byte
	decodedMap    *sourcemap.Consumer
	words         map[string]bool
	droppedFields map[int]bool // by offset in the output
}

// origin returns the input's offset for one of the output, and the name there
// if esbuild changed it.
func (t *typeScript) origin(offset int) (int, string) {
	if t.decodedMap == nil {
		if len(t.encodedMap) == 0 {
			t.encodedMap = transform(t.input.text, api.SourceMapExternal, t.compact).Map
		}
		decoded, err := sourcemap.Parse("", t.encodedMap)
		if err != nil {
			return 0, ""
		}
		t.decodedMap = decoded
	}
	line, before := t.output.locate(offset)
	column := t.output.unitsBefore(offset) - t.output.unitsBefore(offset-len(before))
	_, name, line, column, _ := t.decodedMap.Source(line, column)
	return t.input.offsetOf(line, column), name
}

// originalName undoes esbuild's renaming, which appends a number. Mostly just
// one word of the source can have become the name, and no map is needed.
func (t *typeScript) originalName(name string, offset int) string {
	stem := strings.TrimRight(name, "0123456789")
	if stem == name {
		return name
	}
	if t.words == nil {
		t.words = make(map[string]bool, len(t.tokens)/4)
		for _, token := range t.tokens {
			if token.kind == word || token.kind == property {
				t.words[strings.TrimPrefix(token.text, "#")] = true
			}
		}
	}
	original, candidates := name, 0
	for n := len(stem); n <= len(name); n++ {
		if t.words[strings.TrimPrefix(name[:n], "#")] {
			original = name[:n]
			candidates++
		}
	}
	if candidates == 1 {
		return original
	}
	if _, mapped := t.origin(offset); mapped != "" && strings.HasPrefix(name, mapped) {
		return mapped
	}
	return name
}
