package lower

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
)

// parts returns the object of a property access, and the access's place.
func parts(member ast.Expression) (object ast.Expression, at file.Idx) {
	switch n := member.(type) {
	case *ast.DotExpression:
		return n.Left, n.Identifier.Idx
	case *ast.PrivateDotExpression:
		return n.Left, n.Identifier.Idx
	case *ast.BracketExpression:
		return n.Left, n.LeftBracket
	}
	return nil, nowhere
}

// knownKey returns the key of a property access, if the text gives it.
func knownKey(member ast.Expression) (js.Key, bool) {
	switch n := member.(type) {
	case *ast.DotExpression:
		return js.Key(wtf8(n.Identifier.Name)), true
	case *ast.BracketExpression:
		if literal, ok := n.Member.(*ast.StringLiteral); ok {
			return js.Key(wtf8(literal.Value)), true
		}
	}
	return "", false
}

func isSuper(e ast.Expression) bool {
	_, ok := e.(*ast.SuperExpression)
	return ok
}

// key lowers the key of a property access.
func (l *lowerer) key(member ast.Expression, ofSuper bool) expr {
	switch key, known := knownKey(member); {
	case known && ofSuper:
		return l.text(string(key))
	case known:
		return l.property(key)
	}
	if private, ok := member.(*ast.PrivateDotExpression); ok {
		return l.value(&private.Identifier)
	}
	return l.value(member.(*ast.BracketExpression).Member)
}

// member lowers the read of a property: o.name is o[p_name].
func (l *lowerer) member(n ast.Expression) expr {
	object, at := parts(n)
	if isSuper(object) {
		source := l.reference(n)
		defer l.popFrom(source.base)
		return l.get(source)
	}
	l.subjects.note(at, object)
	l.push(l.value(object))
	key := l.key(n, false)
	return l.index(l.pop(), key, at)
}

// A reference is what an assignment writes to: a name, or an object and a key
// that wait among the operands, from base on, until it is set.
type reference struct {
	name  *ast.Identifier
	base  int
	super *ast.SuperExpression
	at    file.Idx
}

// reference evaluates a target's parts. Starlark would do that only after the
// value, so those with effects go into temporaries.
func (l *lowerer) reference(target ast.Expression) reference {
	r := reference{base: len(l.operands)}
	object, at := parts(target)
	r.at = at
	if object == nil {
		r.name = target.(*ast.Identifier)
		r.at = r.name.Idx
		return r
	}
	l.subjects.note(at, object)
	r.super, _ = object.(*ast.SuperExpression)
	if r.super != nil {
		l.push(l.atLeast(repeatable, l.load(l.info.At(r.super.Idx), r.super.Idx)))
	} else {
		l.push(l.atLeast(repeatable, l.value(object)))
	}
	l.push(l.atLeast(repeatable, l.key(target, r.super != nil)))
	return r
}

func (l *lowerer) get(r reference) expr {
	if r.name != nil {
		return l.read(r.name)
	}
	object, key := l.operands[r.base], l.operands[r.base+1]
	if r.super != nil {
		return l.call(l.op(rt.SuperGet), r.at, object, key, l.load(l.info.Home(r.super.Idx), nowhere))
	}
	return l.index(object, key, r.at)
}

// set writes the value, and ends the reference.
func (l *lowerer) set(r reference, value expr) {
	if r.name != nil {
		l.write(r.name, value)
		return
	}
	operands := l.popFrom(r.base)
	if object, key := operands[0], operands[1]; r.super != nil {
		l.discard(l.call(l.op(rt.SuperSet), r.at, object, key, l.load(l.info.Home(r.super.Idx), nowhere), value))
	} else {
		l.assign(l.index(object, key, r.at), value)
	}
}

// assignExpression lowers = and its compounds. The result is valid only if used.
func (l *lowerer) assignExpression(n *ast.AssignExpression, used bool) expr {
	if _, ok := n.Left.(ast.Pattern); ok {
		value := l.atLeast(fixed, l.value(n.Right))
		l.destructure(n.Left, value, assigning, n.Right)
		return value
	}
	target := l.reference(n.Left)
	right := func() expr {
		if n.ParenthesizedLeft {
			return l.value(n.Right)
		}
		return l.namedAfter(n.Left, n.Right)
	}
	var value expr
	switch n.Operator {
	case token.ASSIGN:
		value = right()
	case token.LOGICAL_AND, token.LOGICAL_OR, token.COALESCE:
		return l.logicalAssignment(target, n.Operator, l.spans(n.Right), right)
	default:
		l.push(l.get(target))
		y := l.value(n.Right)
		value = l.operate(l.pop(), n.Operator, y, target.at)
	}
	if used {
		value = l.atLeast(fixed, value)
	}
	l.set(target, value)
	return value
}

// logicalAssignment lowers &&=, ||= and ??=:
//
//	o.a ??= b    _1 = o[p_a]
//	             if nullish[_1]:
//	                 _1 = b
//	                 o[p_a] = _1
func (l *lowerer) logicalAssignment(target reference, op token.Token, spans bool, right func() expr) expr {
	result := l.copy(l.get(target))
	l.branch(l.goesOn(result, op), spans, func() {
		l.assign(result, right())
		l.set(target, result)
	}, nil)
	return result
}

// update lowers ++ and --: i++ is i = i + one.
func (l *lowerer) update(n *ast.UnaryExpression, used bool) expr {
	op := js.Add
	if n.Operator == token.DECREMENT {
		op = js.Subtract
	}
	target := l.reference(n.Operand)
	before := l.get(target)
	if name, ok := before.node.(*syntax.Ident); ok && used && l.onlyOtherNamesWait(name) {
		// They cannot change, so s += text[i++] need not copy s and text.
		defer func(saved int) { l.saved = saved }(l.saved)
		l.saved = len(l.operands)
	}
	if used && n.Postfix {
		before = l.copy(l.apply(rt.ToNumeric, before, target.at))
	}
	after := l.binary(before, op, l.op(rt.One), target.at)
	if used && !n.Postfix {
		after = l.copy(after)
	}
	l.set(target, after)
	if n.Postfix {
		return before
	}
	return after
}

// onlyOtherNamesWait reports whether the operands that wait are a few names, and not that one.
func (l *lowerer) onlyOtherNamesWait(name *syntax.Ident) bool {
	const few = 4
	waiting := l.operands[l.saved:]
	return len(waiting) <= few && !slices.ContainsFunc(waiting, func(x expr) bool {
		other, ok := x.node.(*syntax.Ident)
		return !ok || other.Name == name.Name
	})
}
