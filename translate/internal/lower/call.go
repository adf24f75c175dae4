package lower

import (
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
	"github.com/codemode/codemode/translate/internal/scope"
)

// callExpression lowers a call. The index yields the callee's own def when that takes
// just these arguments, so that Starlark calls it with nothing in between:
//
//	f(a)         f[call_1](undefined, a)
//	o.m(a)       o[m_m](o, a)
//	g().m(a)     g[call_0](undefined)[m_m](receiver.v, a)
//	f(...a)      apply(f, undefined, spread(array(), a))
func (l *lowerer) callExpression(n *ast.CallExpression) expr {
	base, at := len(l.operands), n.LeftParenthesis
	l.subjects.note(at, n.Callee)
	if super, ok := n.Callee.(*ast.SuperExpression); ok {
		l.push(l.home(l.info.At(super.Idx)))
		return l.operation(rt.SuperCall, rt.SuperCallSpread, n.ArgumentList, at)
	}
	if needsArray(n.ArgumentList) {
		l.pushCallee(n.Callee)
		l.push(l.array(n.ArgumentList))
		return l.call(l.op(rt.Apply), at, l.popFrom(base)...)
	}
	if len(n.ArgumentList) <= js.MaxIndexedArguments && l.pushInvocation(n.Callee, len(n.ArgumentList)) {
		return l.invoke(n, at)
	}
	l.pushCallable(n.Callee, len(n.ArgumentList))
	l.pushAll(n.ArgumentList)
	operands := l.popFrom(base)
	return l.call(operands[0], at, operands[1:]...)
}

// pushInvocation begins a call by index, if the callee is likely the library's:
//
//	s.slice(a, b)    s[m_slice][a][b]
//	Number(s)        Number[invoke_1][s]
func (l *lowerer) pushInvocation(callee ast.Expression, arguments int) bool {
	if id, ok := callee.(*ast.Identifier); ok && l.info.At(id.Idx) == nil {
		l.push(l.index(l.read(id), constant(l, rt.Invoke{Arguments: arguments}, "invoke_", strconv.Itoa(arguments)), nowhere))
		return true
	}
	object, at := parts(callee)
	key, known := knownKey(callee)
	if !known || isSuper(object) || !l.globals.HasMember(key) {
		return false
	}
	l.subjects.note(at, object)
	l.push(l.index(l.value(object), constant(l, rt.Invoke{Key: key, Arguments: arguments}, "m_", string(key)), at))
	return true
}

func (l *lowerer) invoke(n *ast.CallExpression, at file.Idx) expr {
	if len(n.ArgumentList) == 0 {
		return l.index(l.pop(), l.integer(0), at)
	}
	for i, argument := range n.ArgumentList {
		l.noteCallback(n, i)
		x := l.value(argument)
		l.push(l.index(l.pop(), x, at))
	}
	return l.pop()
}

func needsArray(arguments []ast.Expression) bool {
	return len(arguments) > scope.MaxArguments || slices.ContainsFunc(arguments, isSpread)
}

func isSpread(e ast.Expression) bool {
	_, ok := e.(*ast.SpreadElement)
	return ok
}

func (l *lowerer) pushAll(list []ast.Expression) {
	for _, e := range list {
		l.push(l.value(e))
	}
}

// pushCallable pushes what Starlark is to call with that many arguments, and this.
func (l *lowerer) pushCallable(callee ast.Expression, arguments int) {
	object, at := parts(callee)
	key, known := knownKey(callee)
	if _, isIndex := key.Index(); !known || isIndex || isSuper(object) {
		l.pushCallee(callee)
		pushed := l.popFrom(len(l.operands) - 2)
		f, this := pushed[0], pushed[1]
		l.push(l.index(f, l.callSite(arguments), nowhere))
		l.push(this)
		return
	}
	l.subjects.note(at, object)
	this := l.value(object)
	l.push(l.index(this, constant(l, rt.Method{Key: key, Arguments: arguments}, "m_", string(key)), at))
	if this.kind == computed {
		this = attr(l.op(rt.Receiver), contents, nowhere)
	}
	l.push(this)
}

func (l *lowerer) callSite(arguments int) expr {
	return constant(l, rt.Call(arguments), "call_", strconv.Itoa(arguments))
}

// pushCallee pushes the function and this.
func (l *lowerer) pushCallee(callee ast.Expression) {
	var f, this expr
	switch n := callee.(type) {
	case *ast.DotExpression, *ast.BracketExpression, *ast.PrivateDotExpression:
		method := l.reference(n)
		f = l.get(method)
		this = l.popFrom(method.base)[0]
	case *ast.Optional:
		f, this = l.tested.value, l.tested.this
	case *ast.OptionalChain:
		this = l.copy(l.undefined())
		f = l.optionalChain(n, l.undefined(), func(e ast.Expression) expr {
			l.pushCallee(e)
			l.assign(this, l.pop())
			return l.pop()
		})
	default:
		f, this = l.value(n), l.undefined()
	}
	l.push(f)
	l.push(this)
}

// construct lowers new C(a) to construct(C, a).
func (l *lowerer) construct(n *ast.NewExpression) expr {
	l.subjects.note(n.New, n.Callee)
	l.push(l.value(n.Callee))
	return l.operation(rt.Construct, rt.ConstructSpread, n.ArgumentList, n.New)
}

// operation calls plain with the last operand and the arguments, or withArray
// with an array of them.
func (l *lowerer) operation(plain, withArray *rt.Operation, arguments []ast.Expression, at file.Idx) expr {
	base := len(l.operands) - 1
	if needsArray(arguments) {
		l.push(l.array(arguments))
		return l.call(l.op(withArray), at, l.popFrom(base)...)
	}
	l.pushAll(arguments)
	return l.call(l.op(plain), at, l.popFrom(base)...)
}
