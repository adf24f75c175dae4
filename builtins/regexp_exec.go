package builtins

import (
	"strconv"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/regex"
)

// untouchedRegExp returns the state of o if a program can see nothing of how a
// method uses it, so that the method may take the shortest way.
func untouchedRegExp(r *js.Run, o *js.Object) *regExp {
	re, ok := o.Internal().(*regExp)
	if !ok || o.NamedCount() != 1 || o.Prototype() != r.Intrinsic(regExpPrototype) {
		return nil
	}
	p, _ := o.Own("lastIndex")
	if _, isInt := p.Value.(js.Int); !isInt || p.Flags&js.Writable == 0 {
		return nil
	}
	return re
}

// A regExpGroups holds the start and end of each group of a match, until the
// next search. It is nil for no match.
type regExpGroups []int32

// searchRegExp finds the first match at from or, unless sticky is set, later.
func searchRegExp(r *js.Run, program *regex.Program, s *js.String, from int, sticky bool) (groups regExpGroups) {
	checkRegExpInput(r, program, s)
	w := runRegExps.Of(r)
	if s.IsASCII() {
		groups = w.matcher.FindASCII(program, s.Text(), from, sticky)
	} else {
		groups = w.matcher.FindUTF16(program, s.Units(), from, sticky)
	}
	if groups != nil {
		w.lastInput, w.lastGroups = s, append(w.lastGroups[:0], groups...)
	}
	return groups
}

// checkRegExpInput applies the confined dialect's cap.
func checkRegExpInput(r *js.Run, program *regex.Program, s *js.String) {
	if tooLong := program.CheckInput(s.Len()); tooLong != nil {
		panic(r.Refuse(js.RangeErrorPrototype, tooLong))
	}
}

// next is RegExpBuiltinExec, without the making of its result.
func (re *regExp) next(r *js.Run, o *js.Object, s *js.String) regExpGroups {
	from, flags := r.ToLength(r.Get(o, "lastIndex")), re.program.Flags
	if !flags.Has(regex.Global | regex.Sticky) {
		return searchRegExp(r, re.program, s, 0, false)
	}
	groups, end := searchRegExp(r, re.program, s, from, flags.Has(regex.Sticky)), 0
	if groups != nil {
		end = int(groups[1])
	}
	r.Set(o, "lastIndex", js.Integer(end))
	return groups
}

func (g regExpGroups) capture(s *js.String, group int) js.Value {
	if g[2*group] < 0 {
		return js.Undefined
	}
	return s.Slice(int(g[2*group]), int(g[2*group+1]))
}

// appendCaptures adds the groups from first on to list.
func (g regExpGroups) appendCaptures(r *js.Run, list []js.Value, s *js.String, first int) []js.Value {
	list = js.Grow(r, list, len(g)/2-first)
	for group := first; group < len(g)/2; group++ {
		r.Work(2)
		list = append(list, g.capture(s, group))
	}
	return list
}

// namedGroups returns a match's groups object, given a value for each group.
func namedGroups(r *js.Run, program *regex.Program, values []js.Value) js.Value {
	if len(program.Names) == 0 {
		return js.Undefined
	}
	named := r.NewObjectOf(nil)
	for _, name := range program.Names {
		value := js.Undefined
		for _, group := range name.Groups {
			if r.Work(1); !js.IsUndefined(values[group]) {
				value = values[group]
			}
		}
		named.Put(js.Key(name.Text), value)
	}
	return named
}

// matchArray returns what exec gives.
func matchArray(r *js.Run, program *regex.Program, s *js.String, groups regExpGroups) js.Value {
	if groups == nil {
		return js.Null
	}
	captures := groups.appendCaptures(r, nil, s, 0)
	match := js.Record{"index", "input", "groups"}.Give(r.NewArray(captures), js.Plain,
		js.Integer(int(groups[0])), s, namedGroups(r, program, captures))
	if program.Flags.Has(regex.HasIndices) {
		pairs := js.Make[js.Value](r, len(captures))
		for i := range pairs {
			if pairs[i] = js.Undefined; groups[2*i] >= 0 {
				pairs[i] = r.ArrayOf(js.Integer(int(groups[2*i])), js.Integer(int(groups[2*i+1])))
			}
		}
		indices := r.NewArray(pairs)
		indices.Put("groups", namedGroups(r, program, pairs))
		match.Put("indices", indices)
	}
	return match
}

func regExpExec(r *js.Run, this js.Value, args js.Args) js.Value {
	re, s := receiver[*regExp](r, this, "RegExp.prototype.exec"), r.ToString(args.At(0))
	groups := re.next(r, this.(*js.Object), s)
	return matchArray(r, re.program, s, groups)
}

// execAny is RegExpExec: it calls whatever exec method o has, and gives nil for null.
func execAny(r *js.Run, o *js.Object, s *js.String) *js.Object {
	var result js.Value
	if re := untouchedRegExp(r, o); re != nil {
		result = matchArray(r, re.program, s, re.next(r, o, s))
	} else if exec := r.Get(o, "exec"); js.IsCallable(exec) {
		result = r.Call(exec, o, s)
	} else {
		result = regExpExec(r, o, js.Args{s})
	}
	match, ok := result.(*js.Object)
	if !ok && result != js.Null {
		panic(r.TypeError("%s is not an object or null", r.Show(result)))
	}
	return match
}

// lastMatchRows returns RegExp.$1 and its kin.
func lastMatchRows() (rows []js.Row) {
	add := func(part func(s *js.String, groups regExpGroups) js.Value, names ...js.Key) {
		for _, name := range names {
			rows = append(rows, js.Getter(name, func(r *js.Run, _ js.Value, _ js.Args) js.Value {
				if w := runRegExps.Of(r); w.lastInput != nil {
					return stringOrEmpty(r, part(w.lastInput, w.lastGroups))
				}
				return r.Shared("")
			}))
		}
	}
	group := func(s *js.String, g regExpGroups, n int) js.Value {
		if n < 1 || n >= len(g)/2 {
			return js.Undefined
		}
		return g.capture(s, n)
	}
	add(func(s *js.String, _ regExpGroups) js.Value { return s }, "input", "$_")
	add(func(s *js.String, g regExpGroups) js.Value { return g.capture(s, 0) }, "lastMatch", "$&")
	add(func(s *js.String, g regExpGroups) js.Value { return group(s, g, len(g)/2-1) }, "lastParen", "$+")
	add(func(s *js.String, g regExpGroups) js.Value { return s.Slice(0, int(g[0])) }, "leftContext", "$`")
	add(func(s *js.String, g regExpGroups) js.Value { return s.Slice(int(g[1]), s.Len()) }, "rightContext", "$'")
	for n := 1; n <= 9; n++ {
		add(func(s *js.String, g regExpGroups) js.Value { return group(s, g, n) }, js.Key("$"+strconv.Itoa(n)))
	}
	return rows
}
