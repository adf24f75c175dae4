package scope

import "github.com/dop251/goja/ast"

// MaxArguments is the most arguments that a def takes or is called with one by
// one. Starlark allows 255, this included.
const MaxArguments = 128

// within walks a function: its parameters, if it has any, and then body.
func (a *analyzer) within(f *Function, parameters *ast.ParameterList, body func()) {
	f.parent, a.function = a.function, f
	a.All = append(a.All, f)
	if f.Node != nil {
		put(&a.Functions, f.Node, f)
	}
	f.Parameters = a.enter()
	f.Body, f.Slots = f.Parameters, 2
	if parameters != nil {
		f.Slots = 1 + max(len(parameters.List), 1)
		if parameters.Rest != nil {
			f.Slots = 2 + len(parameters.List)
		}
		if !a.parameters(parameters) {
			f.Body = a.enter()
		}
	}
	body()
	f.Resumable = f.Resumable || f.cuts > 0
	f.Gathers = parameters != nil && (f.Arguments != nil || len(parameters.List) > MaxArguments)
	a.placeArguments(f, parameters)
	if f.Body != f.Parameters {
		a.leave(nil)
	}
	a.leave(nil)
	a.function = f.parent
}

// parameters walks a parameter list, and reports whether it has only names.
func (a *analyzer) parameters(list *ast.ParameterList) (simple bool) {
	simple = true
	for _, binding := range list.List {
		_, isName := binding.Target.(*ast.Identifier)
		simple = simple && isName && binding.Initializer == nil
		a.declare(binding.Target, Parameter)
	}
	a.declare(list.Rest, Parameter)
	for _, binding := range list.List {
		if binding.Initializer != nil {
			a.node(binding.Initializer)
		}
		a.pattern(binding.Target, true)
	}
	if list.Rest != nil {
		_, isName := list.Rest.(*ast.Identifier)
		simple = simple && isName
		a.pattern(list.Rest, true)
	}
	return simple
}

// placeArguments lets this and each plain parameter stay where its argument
// arrives.
func (a *analyzer) placeArguments(f *Function, parameters *ast.ParameterList) {
	stay := func(v *Variable, slot int) {
		v.InPlace = true
		if f.Resumable {
			v.Slot = slot
		}
	}
	if f.This != nil {
		stay(f.This, 0)
	}
	if f.Gathers || parameters == nil {
		return
	}
	for i, binding := range parameters.List {
		if id, ok := binding.Target.(*ast.Identifier); ok && !a.At(id.Idx).CanBeDead {
			stay(a.At(id.Idx), 1+i)
		}
	}
}

func (a *analyzer) body(statements []ast.Statement) {
	for _, statement := range statements {
		a.hoistVars(statement)
	}
	a.declareLexical(statements)
	if f := a.function; f.Body != f.Parameters {
		a.refuseShadowing(false)
	}
	a.statements(statements)
}

func (a *analyzer) functionBody(f *Function, parameters *ast.ParameterList, body ast.Node) {
	a.within(f, parameters, func() {
		if block, ok := body.(*ast.BlockStatement); ok {
			a.body(block.List)
		} else {
			a.node(body)
		}
	})
}

func (a *analyzer) plainFunction(f *Function, n *ast.FunctionLiteral) {
	f.Node, f.Resumable = n, n.Generator
	a.functionBody(f, n.ParameterList, n.Body)
}

// functionExpression gives a named function a scope for its own name.
func (a *analyzer) functionExpression(n *ast.FunctionLiteral) {
	if n.Name == nil {
		a.plainFunction(&Function{}, n)
		return
	}
	a.enter()
	a.declare(n.Name, Const)
	a.At(n.Name.Idx).state = pending
	a.plainFunction(&Function{}, n)
	a.leave(n)
}
