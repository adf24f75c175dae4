package lower

import (
	"strconv"

	"github.com/dop251/goja/ast"

	"github.com/codemode/codemode/internal/rt"
)

// A mode says what a pattern does to its names.
type mode bool

const (
	assigning mode = false
	declaring mode = true
)

// bind gives a target its value, or the fallback if there is one and the value
// is undefined. The target's own parts are evaluated before value is.
func (l *lowerer) bind(target, fallback ast.Expression, how mode, value func() expr) {
	_, isPattern := target.(ast.Pattern)
	var place reference
	if !isPattern {
		place = l.reference(target)
	}
	v := value()
	if fallback != nil {
		v = l.copy(v)
		l.fallBack(v, target, fallback)
	}
	switch {
	case isPattern:
		l.destructure(target, v, how, nil)
	case how == declaring:
		l.initialize(l.info.At(place.name.Idx), v)
	default:
		l.set(place, v)
	}
}

// fallBack is if v == undefined: v = fallback.
func (l *lowerer) fallBack(v expr, target, fallback ast.Expression) {
	l.branch(l.equal(v, l.undefined()), l.spans(fallback), func() { l.assign(v, l.namedAfter(target, fallback)) }, nil)
}

// bindElement is bind for a part of a pattern, which holds its own fallback.
func (l *lowerer) bindElement(element ast.Expression, how mode, value func() expr) {
	if withFallback, ok := element.(*ast.AssignExpression); ok {
		l.bind(withFallback.Left, withFallback.Right, how, value)
	} else {
		l.bind(element, nil, how, value)
	}
}

// destructure takes a value apart. Source, which may be nil, is what an error
// calls the value.
func (l *lowerer) destructure(pattern ast.Expression, value expr, how mode, source ast.Expression) {
	if source != nil {
		l.subjects.note(pattern.Idx0(), source)
	}
	switch n := pattern.(type) {
	case *ast.ObjectPattern:
		l.objectPattern(n, l.atLeast(fixed, value), how)
	case *ast.ArrayPattern:
		l.arrayPattern(n, value, how)
	}
}

// objectPattern lowers {a, [k]: b, ...c} = o:
//
//	if nullish[o]: cannot_destructure(o, "a")
//	a = o[p_a]
//	_1 = to_key[k]
//	b = o[_1]
//	c = rest_properties(o, array(s_a, _1))
func (l *lowerer) objectPattern(n *ast.ObjectPattern, object expr, how mode) {
	first := ""
	if len(n.Properties) > 0 {
		key, _ := l.plainKey(n.Properties[0])
		first = string(key)
	}
	l.branch(l.nullish(object), false, func() { l.discard(l.call(l.op(rt.CannotDestructure), n.LeftBrace, object, word(first))) }, nil)
	var taken expr
	if n.Rest != nil {
		taken = l.copy(l.call(l.op(rt.Array), nowhere))
	}
	for _, property := range n.Properties {
		key, name := l.patternKey(property, n.Rest != nil)
		if n.Rest != nil {
			l.discard(l.call(l.op(rt.Extend), nowhere, taken, name))
		}
		read := func() expr { return l.index(object, key, property.Idx0()) }
		if short, ok := property.(*ast.PropertyShort); ok {
			l.bind(&short.Name, short.Initializer, how, read)
		} else {
			l.bindElement(property.(*ast.PropertyKeyed).Value, how, read)
		}
	}
	if n.Rest != nil {
		l.bind(n.Rest, nil, how, func() expr { return l.call(l.op(rt.RestProperties), n.LeftBrace, object, taken) })
	}
}

// patternKey returns the index that reads a property and, if asked, its name.
func (l *lowerer) patternKey(property ast.Property, withName bool) (key, name expr) {
	if keyed, ok := property.(*ast.PropertyKeyed); ok && keyed.Computed {
		key = l.computedKey(keyed.Key)
		return key, key
	}
	known, _ := l.plainKey(property)
	if withName {
		name = l.text(string(known))
	}
	return l.property(known), name
}

// arrayPattern lowers [a = 1, , ...b] = v:
//
//	_1 = iterate[v]
//	_2 = step[_1]
//	if _2 == undefined: _2 = n_1
//	a = _2
//	skip[_1]
//	b = remaining[_1]
//	close[_1]
func (l *lowerer) arrayPattern(n *ast.ArrayPattern, value expr, how mode) {
	at := n.LeftBracket
	if how == declaring && hasOnlyNames(n) {
		take := rt.Take{Count: len(n.Elements)}
		for i, element := range n.Elements {
			if element == nil {
				take.Skipped |= 1 << i
			}
		}
		values := l.copy(l.index(constant(l, take, "take_", strconv.Itoa(take.Count)), value, at))
		for i, element := range n.Elements {
			if element != nil {
				l.initialize(l.info.At(element.Idx0()), l.index(values, l.number(float64(i)), at))
			}
		}
		return
	}
	bindAll := func(it expr) {
		for _, element := range n.Elements {
			if element == nil {
				l.discard(l.apply(rt.Skip, it, at))
			} else {
				l.bindElement(element, how, func() expr { return l.apply(rt.Step, it, at) })
			}
		}
		if n.Rest != nil {
			l.bind(n.Rest, nil, how, func() expr { return l.apply(rt.Remaining, it, at) })
		}
	}
	if l.spans(n) {
		l.iterateAcross(value, at, bindAll)
		return
	}
	it := l.copy(l.apply(rt.Iterate, value, at))
	bindAll(it)
	l.discard(l.apply(rt.Close, it, at))
}

// hasOnlyNames allows holes too, among as many elements as [rt.Take] has bits for.
func hasOnlyNames(n *ast.ArrayPattern) bool {
	for i, element := range n.Elements {
		if _, ok := element.(*ast.Identifier); !ok && (element != nil || i >= 64) {
			return false
		}
	}
	return n.Rest == nil
}
