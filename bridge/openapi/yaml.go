package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

const (
	maxYAMLDepth = 500
	// aliasFactor is how many times its own size aliases may make a text.
	aliasFactor = 100
)

// versionLine is a directive that the parser refuses, though it reads that version.
var versionLine = regexp.MustCompile(`\A((?:\s*#.*\n)*\s*)%YAML +1\.2`)

// yamlToJSON keeps the order of keys, and takes a date for the text that it is.
func yamlToJSON(text []byte) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(versionLine.ReplaceAll(text, []byte("$1")), &document); err != nil {
		return nil, fmt.Errorf("it is neither JSON nor YAML (%w)", err)
	}
	if len(document.Content) == 0 {
		return nil, errors.New("it is empty")
	}
	w := yamlWriter{limit: min(aliasFactor*len(text)+1<<20, maxDescriptionBytes)}
	w.value(document.Content[0], 0)
	if w.overrun {
		return nil, errors.New("its aliases or its nesting make it too large")
	}
	return w.out, nil
}

type yamlWriter struct {
	out     []byte
	merged  int // keys looked at, which count toward the limit as bytes do
	limit   int
	overrun bool
}

func (w *yamlWriter) mayGoOn(depth int) bool {
	w.overrun = w.overrun || depth > maxYAMLDepth || len(w.out)+w.merged > w.limit
	return !w.overrun
}

func (w *yamlWriter) value(n *yaml.Node, depth int) {
	if !w.mayGoOn(depth) {
		return
	}
	switch n.Kind {
	case yaml.AliasNode:
		w.value(n.Alias, depth+1)
	case yaml.MappingNode:
		w.out = append(w.out, '{')
		w.members(n, map[string]bool{}, depth)
		w.out = append(w.out, '}')
	case yaml.SequenceNode:
		w.out = append(w.out, '[')
		for i, element := range n.Content {
			if i > 0 {
				w.out = append(w.out, ',')
			}
			w.value(element, depth+1)
		}
		w.out = append(w.out, ']')
	default:
		w.out = append(w.out, scalarJSON(n)...)
	}
}

// members writes a mapping's own keys, and then those that << merges into it.
func (w *yamlWriter) members(n *yaml.Node, written map[string]bool, depth int) {
	w.merged += 1 + len(n.Content)
	if !w.mayGoOn(depth) {
		return
	}
	var merges []*yaml.Node
	switch n.Kind {
	case yaml.AliasNode:
		merges = []*yaml.Node{n.Alias}
	case yaml.SequenceNode:
		merges = n.Content
	default:
		for pair := range slices.Chunk(n.Content, 2) {
			if key := pair[0]; key.Tag == "!!merge" {
				merges = append(merges, pair[1])
			} else if !written[key.Value] {
				if len(written) > 0 {
					w.out = append(w.out, ',')
				}
				written[key.Value] = true
				w.out = append(append(w.out, jsontext.Quote(key.Value)...), ':')
				w.value(pair[1], depth+1)
			}
		}
	}
	for _, merge := range merges {
		w.members(merge, written, depth+1)
	}
}

func scalarJSON(n *yaml.Node) string {
	var number float64
	switch n.Tag {
	case "!!null":
		return "null"
	case "!!bool":
		return strconv.FormatBool(strings.EqualFold(n.Value, "true"))
	case "!!int", "!!float":
		if json.Valid([]byte(n.Value)) {
			return n.Value
		}
		if n.Decode(&number) == nil { // such as 0x1F or .5
			if text, err := json.Marshal(number); err == nil {
				return string(text)
			}
		}
	}
	return jsontext.Quote(n.Value)
}
