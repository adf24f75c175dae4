package builtins

import (
	"math"
	"strconv"
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/numtext"
)

// roundedIntegers counts those of one JSON text, and has the bounds of the first.
type roundedIntegers struct{ count, start, end int }

func (n *roundedIntegers) note(start, end int) {
	if n.count == 0 {
		n.start, n.end = start, end
	}
	n.count++
}

// isRoundedInteger reports whether the numeral is an integer, and f would be
// written with other digits. An ID that went through it then names something else.
func isRoundedInteger(numeral string, f float64) bool {
	if math.Abs(f) <= js.MaxSafeInteger || strings.ContainsAny(numeral, ".eE") {
		return false
	}
	var room [32]byte
	return string(strconv.AppendFloat(room[:0], f, 'f', -1, 64)) != numeral
}

// reportRounded tells the run of the integers that were rounded in the text, which
// is the last that was parsed. It came from the tool, or else from JSON.parse.
func reportRounded(r *js.Run, text, tool string) {
	rounded := jsonParsers.Of(r).rounded
	if rounded.count > 0 && r.Rounded.Count == 0 {
		root, numeral := "JSON.parse(…)", text[rounded.start:rounded.end]
		if tool != "" {
			root = "data"
		}
		r.Rounded = js.Rounded{
			Tool: tool, Path: pathAfter(r, root, text[:rounded.start]),
			Digits: strings.Clone(diag.Clip(numeral, 40)), Became: numtext.Format(numtext.Parse(numeral)),
		}
	}
	r.Rounded.Count += rounded.count
}

// pathAfter spells the path of the value that comes after the start of a legal
// JSON text: items[2].id after {"items":[1,2,{"id":.
func pathAfter(r *js.Run, root, start string) string {
	w := jsonWriter{run: r, root: root, path: make([]pathStep, 1)}
	p := jsonParser{run: r, text: start}
	var lastString string
	for at := 0; at < len(start); at++ {
		if at%8 == 0 {
			r.Work(1)
		}
		switch step := w.here(); start[at] {
		case '"':
			lastString, _, at = p.string(at + 1)
			at--
		case '{':
			w.path = js.Append(r, w.path, pathStep{index: -1})
		case '[':
			w.path = js.Append(r, w.path, pathStep{})
		case '}', ']':
			w.path = w.path[:len(w.path)-1]
		case ':':
			step.key = js.Key(lastString)
		case ',':
			if step.index >= 0 {
				step.index++
			}
		}
	}
	return w.pathText(len(w.path))
}
