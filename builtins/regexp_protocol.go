package builtins

import (
	"strings"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/regex"
)

// The methods of this file work on any object that has exec, as the standard
// describes. Each takes a shorter way with an untouched regular expression.

// regExpMethod is a method whose first argument is the string to search.
func regExpMethod(name js.Key, length int, method func(r *js.Run, o *js.Object, s *js.String, second js.Value) js.Value) js.Row {
	return js.Method(name, length, func(r *js.Run, this js.Value, args js.Args) js.Value {
		return method(r, regExpObject(r, this, name), r.ToString(args.At(0)), args.At(1))
	})
}

// indexAfter is AdvanceStringIndex.
func indexAfter(s *js.String, i int, fullUnicode bool) int {
	if fullUnicode && i < s.Len() && codePointAt(s, i) > 0xFFFF {
		return i + 2
	}
	return i + 1
}

// eachMatch visits the first match or, with the flag g, all of them.
func (re regExp) eachMatch(r *js.Run, o *js.Object, s *js.String, visit func(regExpGroups)) {
	flags := re.program.Flags
	if !flags.Has(regex.Global) {
		if groups := re.next(r, o, s); groups != nil {
			visit(groups)
		}
		return
	}
	r.Set(o, "lastIndex", js.Integer(0))
	for from := 0; ; {
		groups := searchRegExp(r, re.program, s, from, flags.Has(regex.Sticky))
		if groups == nil {
			return
		}
		if from = int(groups[1]); groups[0] == groups[1] {
			from = indexAfter(s, from, flags.FullUnicode())
		}
		visit(groups)
	}
}

// A regExpIterator gives the matches of any object.
type regExpIterator struct {
	o                   *js.Object // nil at the end
	s                   *js.String
	global, fullUnicode bool
	// text is the latest match, if global is set.
	text *js.String
}

func newRegExpIterator(o *js.Object, s *js.String, flags string) *regExpIterator {
	return &regExpIterator{o: o, s: s, global: strings.Contains(flags, "g"), fullUnicode: hasUnicodeFlag(flags)}
}

func hasUnicodeFlag(flags string) bool {
	return strings.Contains(flags, "u") || strings.Contains(flags, "v")
}

func (*regExpIterator) Class() js.Class { return js.ClassIterator }

func (it *regExpIterator) Step(r *js.Run) (js.Value, bool) {
	o := it.o
	if o == nil {
		return nil, false
	}
	match := execAny(r, o, it.s)
	if match == nil || !it.global {
		it.o = nil
	} else if it.text = r.ToString(match.GetIndex(0)); it.text.Len() == 0 {
		r.Set(o, "lastIndex", js.Integer(indexAfter(it.s, r.ToLength(r.Get(o, "lastIndex")), it.fullUnicode)))
	}
	return match, match != nil
}

// matchesFromStart iterates as match and replace do.
func matchesFromStart(r *js.Run, o *js.Object, s *js.String) *regExpIterator {
	it := newRegExpIterator(o, s, regExpFlagsOf(r, o))
	if it.global {
		r.Set(o, "lastIndex", js.Integer(0))
	}
	return it
}

func regExpTest(r *js.Run, o *js.Object, s *js.String, _ js.Value) js.Value {
	if re := untouchedRegExp(r, o); re != nil {
		return js.Bool(re.next(r, o, s) != nil)
	}
	return js.Bool(execAny(r, o, s) != nil)
}

func regExpMatch(r *js.Run, o *js.Object, s *js.String, _ js.Value) js.Value {
	var texts []js.Value
	if re := untouchedRegExp(r, o); re == nil {
		it := matchesFromStart(r, o, s)
		for match, ok := it.Step(r); ok; match, ok = it.Step(r) {
			if !it.global {
				return match
			}
			texts = js.Append[js.Value](r, texts, it.text)
		}
	} else if re.program.Flags.Has(regex.Global) {
		re.eachMatch(r, o, s, func(groups regExpGroups) { texts = js.Append(r, texts, groups.capture(s, 0)) })
	} else {
		return matchArray(r, re.program, s, re.next(r, o, s))
	}
	if texts == nil {
		return js.Null
	}
	return r.NewArray(texts)
}

func regExpMatchAll(r *js.Run, o *js.Object, s *js.String, _ js.Value) js.Value {
	if re, ok := o.Internal().(*regExp); ok {
		checkRegExpInput(r, re.program, s)
	}
	class, flags := o.SpeciesConstructor(regExpConstructor), regExpFlagsOf(r, o)
	matcher := r.Construct(class, js.Args{o, r.Shared(flags)}, nil)
	r.Set(matcher, "lastIndex", js.Integer(r.ToLength(r.Get(o, "lastIndex"))))
	r.Alloc(32)
	return r.NewInstance(r.Intrinsic(regExpIteratorPrototype), newRegExpIterator(matcher, s, flags))
}

func regExpSearch(r *js.Run, o *js.Object, s *js.String, _ js.Value) js.Value {
	moveTo := func(index js.Value) (before js.Value) {
		if before = r.Get(o, "lastIndex"); !js.SameValue(before, index) {
			r.Set(o, "lastIndex", index)
		}
		return before
	}
	before := moveTo(js.Integer(0))
	match := execAny(r, o, s)
	if moveTo(before); match == nil {
		return js.Integer(-1)
	}
	return r.Get(match, "index")
}

func regExpReplace(r *js.Run, o *js.Object, s *js.String, with js.Value) js.Value {
	p := newReplacement(r, s, with)
	re := untouchedRegExp(r, o)
	if re == nil {
		replaceAny(r, o, &p)
		return p.result()
	}
	program, captures := re.program, make([]js.Value, 0, 12)
	re.eachMatch(r, o, s, func(groups regExpGroups) {
		if p.fixed {
			p.skip(max(int(groups[0]), p.done), int(groups[1]))
			p.out.Add(p.template)
			return
		}
		captures = groups.appendCaptures(r, captures[:0], s, 0)
		p.replace(int(groups[0]), captures, namedGroups(r, program, captures))
	})
	return p.result()
}

func replaceAny(r *js.Run, o *js.Object, p *replacement) {
	var matches []*js.Object
	it := matchesFromStart(r, o, p.input)
	for match, ok := it.Step(r); ok; match, ok = it.Step(r) {
		matches = js.Append(r, matches, match.(*js.Object))
	}
	for _, match := range matches {
		count := match.Length()
		captures := []js.Value{r.ToString(match.GetIndex(0))}
		at := stringPosition(r, r.Get(match, "index"), p.input.Len(), 0)
		for i := 1; i < count; i++ {
			r.Work(1)
			capture := match.GetIndex(i)
			if !js.IsUndefined(capture) {
				capture = r.ToString(capture)
			}
			captures = js.Append(r, captures, capture)
		}
		p.replace(at, captures, r.Get(match, "groups"))
	}
}

// A separatorFinder looks for a match that begins at from or later, and before
// the end of the input. It returns -1 if there is none; else it appends the
// match's captures to list.
type separatorFinder func(from int, list []js.Value) (start, end int, captures []js.Value)

func regExpSplit(r *js.Run, o *js.Object, s *js.String, limitArgument js.Value) js.Value {
	find, fullUnicode := newSeparatorFinder(r, o, s)
	limit := splitLimit(r, limitArgument)
	var parts, captures []js.Value
	done := 0
	for from := 0; len(parts) < limit && from < max(s.Len(), 1); {
		var start, end int
		start, end, captures = find(from, captures[:0])
		switch {
		case start < 0:
			from = max(s.Len(), 1)
		case s.Len() == 0:
			return r.NewArray(nil)
		case end == done:
			from = indexAfter(s, max(start, from), fullUnicode)
		default:
			parts = append(append(js.Grow(r, parts, 1+len(captures)), s.Slice(done, start)), captures...)
			done, from = end, end
		}
	}
	parts = js.Append[js.Value](r, parts, s.Slice(done, s.Len()))
	return r.NewArray(parts[:min(len(parts), limit)])
}

func newSeparatorFinder(r *js.Run, o *js.Object, s *js.String) (find separatorFinder, fullUnicode bool) {
	stop := max(s.Len(), 1)
	if re := untouchedRegExp(r, o); re != nil {
		program := re.program
		return func(from int, list []js.Value) (int, int, []js.Value) {
			groups := searchRegExp(r, program, s, from, false)
			if groups == nil || int(groups[0]) >= stop {
				return -1, 0, nil
			}
			return int(groups[0]), int(groups[1]), groups.appendCaptures(r, list, s, 1)
		}, program.Flags.FullUnicode()
	}
	class, flags := o.SpeciesConstructor(regExpConstructor), regExpFlagsOf(r, o)
	if fullUnicode = hasUnicodeFlag(flags); !strings.Contains(flags, "y") {
		flags += "y"
	}
	splitter := r.Construct(class, js.Args{o, r.Str(flags)}, nil)
	return func(from int, list []js.Value) (int, int, []js.Value) {
		for ; from < stop; from = indexAfter(s, from, fullUnicode) {
			if s.Len() > 0 {
				r.Set(splitter, "lastIndex", js.Integer(from))
			}
			if match := execAny(r, splitter, s); match != nil {
				end := min(r.ToLength(r.Get(splitter, "lastIndex")), s.Len())
				for i, count := 1, match.Length(); i < count; i++ {
					r.Work(1)
					list = js.Append(r, list, match.GetIndex(i))
				}
				return from, end, list
			}
		}
		return -1, 0, nil
	}, fullUnicode
}
