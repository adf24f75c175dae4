package builtins

import (
	"math"
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/js"
)

const (
	// searchWindow is how many bytes are searched between two charges.
	searchWindow = 1 << 16
	// searchHead is how much of a needle strings.Index is given. With a long
	// one it can take quadratic time, which nothing would charge.
	searchHead = 32
)

// findString returns the index of the first needle in s at from or later, or -1.
func findString(r *js.Run, s, needle *js.String, from int) int {
	switch {
	case from+needle.Len() > s.Len():
		return -1
	case needle.Len() == 0:
		return from
	case !s.IsASCII() && mayCutPair(needle):
		return findUnits(r, s, needle, from, 1)
	}
	first, middle, _ := s.Pieces()
	offset, inPair := middle.Offset(max(from-first.Len(), 0))
	if inPair {
		offset += 4
	}
	offset = findBytes(r, middle.Text(), needle.Text(), offset)
	if offset < 0 {
		return -1
	}
	return first.Len() + middle.Index(offset)
}

func findBytes(r *js.Run, text, needle string, from int) int {
	head := needle[:min(len(needle), searchHead)]
	for from+len(needle) <= len(text) {
		i := strings.Index(text[from:min(from+searchWindow+len(head), len(text))], head)
		if i < 0 {
			r.Scan(min(searchWindow, len(text)-from))
			from += searchWindow
			continue
		}
		r.Scan(i + len(needle))
		if from += i; strings.HasPrefix(text[from:], needle) {
			return from
		}
		from++
	}
	return -1
}

// mayCutPair reports whether needle can match half of a surrogate pair, which
// a search among bytes would miss.
func mayCutPair(needle *js.String) bool {
	text := needle.Text()
	first, _ := js.DecodeRune(text)
	last, _ := js.DecodeRune(text[max(len(text)-3, 0):])
	return js.IsSurrogate(first) || js.IsSurrogate(last)
}

// findUnits searches in either direction.
func findUnits(r *js.Run, s, needle *js.String, from, direction int) int {
	units, want := s.Units(), needle.Units()
	for i := from; i >= 0 && i+len(want) <= len(units); i += direction {
		if i%16 == 0 {
			r.Work(1)
		}
		if units[i] == want[0] {
			if r.Work(1 + len(want)/16); slices.Equal(units[i:i+len(want)], want) {
				return i
			}
		}
	}
	return -1
}

func stringIndexOf(r *js.Run, s *js.String, args js.Args) js.Value {
	return js.Integer(findString(r, s, r.ToString(args.At(0)), stringPosition(r, args.At(1), s.Len(), 0)))
}

func stringLastIndexOf(r *js.Run, s *js.String, args js.Args) js.Value {
	needle := r.ToString(args.At(0))
	from := s.Len() - needle.Len()
	if limit := r.ToNumber(args.At(1)); limit < float64(from) {
		from = min(from, int(max(limit, 0)))
	}
	switch {
	case from < 0 || needle.Len() == 0:
		return js.Integer(max(from, -1))
	case !s.IsASCII() && mayCutPair(needle):
		return js.Integer(findUnits(r, s, needle, from, -1))
	}
	first, middle, _ := s.Pieces()
	if from < first.Len() {
		return js.Integer(-1)
	}
	text, want := middle.Text(), needle.Text()
	at, _ := middle.Offset(from - first.Len())
	for at = min(at, len(text)-1); at >= 0; at-- {
		if at%16 == 0 {
			r.Work(1)
		}
		if text[at] == want[0] {
			if r.Scan(len(want)); strings.HasPrefix(text[at:], want) {
				return js.Integer(first.Len() + middle.Index(at))
			}
		}
	}
	return js.Integer(-1)
}

// plainNeedle converts the first argument of a method that takes no pattern.
func plainNeedle(r *js.Run, args js.Args, method string) *js.String {
	if isRegExp(r, args.At(0)) {
		panic(r.TypeError("First argument to String.prototype.%s must not be a regular expression", method))
	}
	return r.ToString(args.At(0))
}

func stringIncludes(r *js.Run, s *js.String, args js.Args) js.Value {
	return js.Bool(findString(r, s, plainNeedle(r, args, "includes"), stringPosition(r, args.At(1), s.Len(), 0)) >= 0)
}

func stringStartsWith(r *js.Run, s *js.String, args js.Args) js.Value {
	return js.Bool(standsAt(r, s, plainNeedle(r, args, "startsWith"), stringPosition(r, args.At(1), s.Len(), 0)))
}

func stringEndsWith(r *js.Run, s *js.String, args js.Args) js.Value {
	needle := plainNeedle(r, args, "endsWith")
	return js.Bool(standsAt(r, s, needle, stringPosition(r, args.At(1), s.Len(), s.Len())-needle.Len()))
}

func standsAt(r *js.Run, s, needle *js.String, at int) bool {
	if at < 0 || at+needle.Len() > s.Len() {
		return false
	}
	if !s.IsASCII() && mayCutPair(needle) {
		return s.Slice(at, at+needle.Len()).Equal(needle)
	}
	r.Scan(needle.Len())
	first, middle, _ := s.Pieces()
	if needle.Len() == 0 || at < first.Len() {
		return needle.Len() == 0
	}
	offset, inPair := middle.Offset(at - first.Len())
	return !inPair && strings.HasPrefix(middle.Text()[offset:], needle.Text())
}

// patternMethod is a method that hands its work to the method of its first
// argument that the symbol names, if there is one.
func patternMethod(name js.Key, length int, symbol js.Key, otherwise stringNative) js.Row {
	needsGlobal := strings.HasSuffix(string(name), "All")
	return js.Method(name, length, func(r *js.Run, this js.Value, args js.Args) js.Value {
		requireStringReceiver(r, this, name)
		if pattern, ok := args.At(0).(*js.Object); ok {
			if needsGlobal && isRegExp(r, pattern) && !strings.Contains(regExpFlagsOf(r, pattern), "g") {
				panic(r.TypeError("String.prototype.%s called with a non-global RegExp argument", string(name)).
					WithHint("Add the flag g to the regular expression."))
			}
			if method := r.GetMethod(pattern, symbol); method != nil {
				return r.Call(method, pattern, []js.Value{this, args.At(1)}[:length]...)
			}
		}
		return otherwise(r, r.ToString(this), args)
	})
}

// viaRegExp makes a regular expression of the argument, and calls its method.
func viaRegExp(symbol js.Key, flags string) stringNative {
	return func(r *js.Run, s *js.String, args js.Args) js.Value {
		re := newRegExp(r, stringOrEmpty(r, args.At(0)), r.Shared(flags))
		return r.Call(r.Get(re, symbol), re, s)
	}
}

func stringOrEmpty(r *js.Run, v js.Value) *js.String {
	if js.IsUndefined(v) {
		return r.Shared("")
	}
	return r.ToString(v)
}

func splitLimit(r *js.Run, v js.Value) int {
	if js.IsUndefined(v) {
		return math.MaxUint32
	}
	return int(uint32(r.ToInt32(v)))
}

func stringSplit(r *js.Run, s *js.String, args js.Args) js.Value {
	limit, separator := splitLimit(r, args.At(1)), r.ToString(args.At(0))
	switch {
	case limit == 0:
		return r.NewArray(nil)
	case js.IsUndefined(args.At(0)):
		return r.ArrayOf(s)
	case separator.Len() == 0:
		parts := js.Make[js.Value](r, min(limit, s.Len()))
		for i := range parts {
			r.Work(1)
			parts[i] = s.CharAt(i)
		}
		return r.NewArray(parts)
	}
	if separator.Len() == 1 && separator.IsASCII() && limit > s.Len() {
		return r.NewArray(splitAtByte(r, s, separator.Text()))
	}
	var parts []js.Value
	for from := 0; from <= s.Len() && len(parts) < limit; {
		to := findString(r, s, separator, from)
		if to < 0 {
			to = s.Len()
		}
		r.Work(2)
		parts, from = js.Append[js.Value](r, parts, s.Slice(from, to)), to+separator.Len()
	}
	return r.NewArray(parts)
}

// splitAtByte is split for the usual case: at each of one ASCII character.
func splitAtByte(r *js.Run, s *js.String, separator string) []js.Value {
	text, count := s.Text(), 1
	for from := 0; from < len(text); from += searchWindow {
		window := text[from:min(from+searchWindow, len(text))]
		r.Scan(len(window))
		count += strings.Count(window, separator)
	}
	parts, rest, isASCII := js.Make[js.Value](r, count), text, s.IsASCII()
	for i := range parts {
		part := rest
		if i < count-1 {
			part = rest[:strings.IndexByte(rest, separator[0])]
			rest = rest[len(part)+1:]
		}
		r.Work(2)
		if isASCII {
			parts[i] = r.ASCII(r.Part(text, part))
		} else {
			parts[i] = r.Shared(r.Part(text, part))
		}
	}
	return parts
}
