package builtins

import (
	"strings"

	"github.com/codemode/codemode/internal/js"
)

// A replacement builds a copy of a string with some of its parts replaced.
type replacement struct {
	r        *js.Run
	input    *js.String
	callback js.Value // nil if there is a template
	template string
	// fixed says that the template needs nothing of the match.
	fixed bool
	out   js.Builder
	done  int // how much of the input is dealt with
}

func newReplacement(r *js.Run, input *js.String, with js.Value) replacement {
	p := replacement{r: r, input: input, callback: with, out: r.NewBuilder(0)}
	if !js.IsCallable(with) {
		p.callback, p.template = nil, r.ToString(with).Text()
		r.Scan(len(p.template))
		p.fixed = !strings.Contains(p.template, "$")
	}
	return p
}

// skip copies the input up to from, and drops it from there up to to.
func (p *replacement) skip(from, to int) {
	if from > p.done {
		if p.out.Len() == 0 {
			p.out.Grow(p.input.Len() - p.done)
		}
		p.copyInput(p.done, from)
	}
	p.done = to
}

func (p *replacement) copyInput(from, to int) {
	if p.input.IsASCII() {
		p.out.Add(p.input.Text()[from:to])
	} else {
		p.out.Add(p.input.Slice(from, to).Text())
	}
}

// replace deals with one match. Its captures begin with the whole of it, and
// named is its groups object or undefined.
func (p *replacement) replace(at int, captures []js.Value, named js.Value) {
	r := p.r
	var result *js.String
	if p.callback != nil {
		args := append(captures, js.Integer(at), p.input) //nolint:gocritic // The spare room is meant for this.
		if !js.IsUndefined(named) {
			args = append(args, named)
		}
		result = r.ToString(r.Call(p.callback, js.Undefined, args...))
	} else if !js.IsUndefined(named) {
		named = r.ToObject(named)
	}
	if at < p.done {
		return // Only a program's own exec can go backward.
	}
	p.skip(at, min(at+captures[0].(*js.String).Len(), p.input.Len()))
	if result != nil {
		p.out.Add(result.Text())
		return
	}
	for rest, more := p.template, true; more; {
		var plain string
		plain, rest, more = strings.Cut(rest, "$")
		if p.out.Add(plain); more {
			rest = rest[p.expand(rest, at, captures, named):]
		}
	}
}

// expand adds what a dollar sign and the start of rest stand for, and returns
// how much of rest that took.
func (p *replacement) expand(rest string, at int, captures []js.Value, named js.Value) int {
	digit := func(i int) bool { return i < len(rest) && rest[i]-'0' < 10 }
	capture := func(v js.Value) {
		if !js.IsUndefined(v) {
			p.out.AddValue(v)
		}
	}
	switch {
	case rest == "":
	case rest[0] == '$':
		p.out.Byte('$')
		return 1
	case rest[0] == '&':
		capture(captures[0])
		return 1
	case rest[0] == '`':
		p.copyInput(0, at)
		return 1
	case rest[0] == '\'':
		p.copyInput(p.done, p.input.Len())
		return 1
	case rest[0] == '<' && !js.IsUndefined(named):
		if end := findBytes(p.r, rest, ">", 0); end >= 0 {
			capture(p.r.Get(named, js.Key(rest[1:end])))
			return end + 1
		}
	case digit(0):
		n, length := int(rest[0]-'0'), 1
		if digit(1) && n*10+int(rest[1]-'0') < len(captures) {
			n, length = n*10+int(rest[1]-'0'), 2
		}
		if 0 < n && n < len(captures) {
			capture(captures[n])
			return length
		}
	}
	p.out.Byte('$')
	return 0
}

func (p *replacement) result() *js.String {
	if p.out.Len() == 0 { // So a loop that drops a text's start stays linear.
		return p.input.Slice(p.done, p.input.Len())
	}
	p.copyInput(p.done, p.input.Len())
	return p.out.Done()
}

// stringReplacer returns replace or replaceAll, for a needle that is a string.
func stringReplacer(all bool) stringNative {
	return func(r *js.Run, s *js.String, args js.Args) js.Value {
		needle := r.ToString(args.At(0))
		p := newReplacement(r, s, args.At(1))
		for at := findString(r, s, needle, 0); at >= 0; at = findString(r, s, needle, at+max(needle.Len(), 1)) {
			if p.fixed {
				p.skip(at, at+needle.Len())
				p.out.Add(p.template)
			} else {
				p.replace(at, append(make([]js.Value, 0, 3), needle), js.Undefined)
			}
			if !all {
				break
			}
		}
		return p.result()
	}
}
