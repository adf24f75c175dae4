package builtins

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

// syntaxError returns V8's error that ends with a position.
func (p *jsonParser) syntaxError(at int, what string) *js.Thrown {
	r, line, lineStart := p.run, 1, 0
	for i := range at {
		if c := p.text[i]; c == '\n' || c == '\r' && p.peek(i+1) != '\n' {
			line, lineStart = line+1, i+1
		}
		if i%16 == 0 {
			r.Work(1)
		}
	}
	return p.fail(at, fmt.Sprintf("%s at position %d (line %d column %d)", what, r.CountUnits(p.text[:at]), line, 1+r.CountUnits(p.text[lineStart:at])))
}

// unexpected returns V8's error for a character that no value can have there.
func (p *jsonParser) unexpected(at int) *js.Thrown {
	switch c := p.peek(at); {
	case at == len(p.text):
		return p.fail(at, "Unexpected end of JSON input")
	case c == '"':
		return p.syntaxError(at, "Unexpected string in JSON")
	case c == '-' || c-'0' <= 9:
		return p.syntaxError(at, "Unexpected number in JSON")
	}
	switch p.text {
	case "undefined", "NaN", "Infinity", "[object Object]":
		return p.fail(at, `"`+p.text+`" is not valid JSON`)
	}
	const context = 10
	s := p.run.Shared(p.text)
	index := s.Index(at)
	from, to, lead, trail := 0, s.Len(), "", ""
	if s.Len() > 2*context {
		if index >= context {
			from, lead = index-context, "..."
		}
		if index < s.Len()-context {
			to, trail = index+context, "..."
		}
	}
	return p.fail(at, fmt.Sprintf(`Unexpected token '%s', %s"%s"%s is not valid JSON`,
		s.Slice(index, index+1).Text(), lead, s.Slice(from, to).Text(), trail))
}

func (p *jsonParser) fail(at int, message string) *js.Thrown {
	r := p.run
	e, _ := r.NewError(r.Intrinsic(js.SyntaxErrorPrototype), r.Str(message))
	return r.Throw(e).WithHint(p.hint(at))
}

func (p *jsonParser) hint(at int) string {
	o, isObject := p.given.(*js.Object)
	switch {
	case isObject && o.Class() == js.ClassPromise:
		return "JSON.parse was given a promise, so an await is missing: write JSON.parse((await tools.name(input)).output)."
	case isObject && o.Has("output"):
		return "JSON.parse was given a tool's whole result. Its text is in .output: write JSON.parse(result.output)."
	case isObject || p.text == "[object Object]":
		return "JSON.parse takes text, and was given an object. Use the object as it is or, if it is a tool's result, parse its .output."
	case js.IsUndefined(p.given):
		return "JSON.parse was given undefined. A tool's text is in (await tools.name(input)).output."
	case p.text == "":
		return "The text is empty. Check for that before parsing."
	}
	p.run.Work(40)
	hint := "The text begins " + strconv.Quote(diag.Clip(p.text, 80)) + "."
	switch {
	case strings.HasPrefix(p.text, "\uFEFF"):
		return hint + " Remove the byte-order mark with .trim()."
	case at == len(p.text):
		return hint + " It ends too early: the tool may have cut it."
	case at > 0 && p.depth == 0 && (p.text[at] == '{' || p.text[at] == '['):
		return hint + ` If it has a value on each line, parse the lines of split("\n") one by one.`
	}
	return hint + " If it is not JSON, read it as text."
}
