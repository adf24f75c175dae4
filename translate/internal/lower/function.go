package lower

import (
	"cmp"
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
	"github.com/codemode/codemode/translate/internal/scope"
)

// function is the state of the lowering of one function.
type function struct {
	emitter
	coroutine
	scope    *scope.Function
	kind     js.FunctionKind
	start    stateCode
	controls []*control
	// beforeLoop is the block that will hold the outermost loop of this def.
	beforeLoop *[]syntax.Stmt
	tested     tested
	// unplaced has the defs that stand for lambdas, by their names: see placeDefs.
	unplaced map[syntax.Expr]*syntax.DefStmt
}

func newFunction(s *scope.Function) *function {
	f := &function{scope: s}
	f.current, f.out = &f.start, &f.start.statements
	if s.Resumable {
		f.states = []*stateCode{f.current}
	}
	return f
}

// functionExpression lowers a function that may have a name of its own.
func (l *lowerer) functionExpression(n *ast.FunctionLiteral, name string) expr {
	if n.Name == nil {
		return l.functionLiteral(n, name, false)
	}
	self := l.info.At(n.Name.Idx)
	if !self.Used {
		return l.functionLiteral(n, l.program.Name(n.Name), false)
	}
	l.create(self)
	f := l.copy(l.functionLiteral(n, l.program.Name(n.Name), false))
	l.initialize(self, f)
	return f
}

func (l *lowerer) functionLiteral(n *ast.FunctionLiteral, name string, isMethod bool) expr {
	kind := js.PlainFunction
	switch {
	case n.Async && n.Generator:
		kind = js.AsyncGeneratorFunction
	case n.Async:
		kind = js.AsyncFunction
	case n.Generator:
		kind = js.GeneratorFunction
	case isMethod:
		kind = js.MethodFunction
	}
	return l.functionOf(n, js.Code{Name: name, Kind: kind, Text: n.Source})
}

func (l *lowerer) functionOf(n *ast.FunctionLiteral, code js.Code) expr {
	return l.closure(l.info.Functions[n], code, n.ParameterList, n.Function, func() { l.statements(n.Body.List) })
}

func (l *lowerer) arrow(n *ast.ArrowFunctionLiteral, name string) expr {
	code := js.Code{Name: name, Text: n.Source}
	if n.Async {
		code.Kind = js.AsyncFunction
	}
	return l.closure(l.info.Functions[n], code, n.ParameterList, n.Start, func() {
		if block, ok := n.Body.(*ast.BlockStatement); ok {
			l.statements(block.List)
			return
		}
		body := n.Body.(*ast.ExpressionBody).Expression
		l.atStatement(body, l.spans(body), func() { l.emit(returnStatement(l.value(body))) })
	})
}

// closure lowers a function to a def or a lambda, and returns what makes a
// function object of it. A variable that it takes by value is a default:
//
//	(a) => a + i    f_add[lambda _, a, i=i: a + i]
func (l *lowerer) closure(s *scope.Function, code js.Code, parameters *ast.ParameterList, at file.Idx, body func()) expr {
	outer, use, defs := l.function, l.callback, len(l.defs)
	l.callback = callback{}
	l.function = newFunction(s)
	l.kind = code.Kind
	l.nesting.beginDef()
	params := l.receive(parameters)
	bindsFirst := code.Kind >= js.GeneratorFunction && len(l.start.statements) > 0
	if bindsFirst {
		l.suspend(rt.Yielding, l.undefined(), nowhere) // a generator's body waits for the first next
	}
	l.enter(s.Body)
	body()
	f := describe(s, code, parameters)
	made := &def{code: f, entry: &f.Entry}
	statements, inner := l.finish(made), l.function
	l.function = outer
	l.nesting.endDef()
	if use.arrow != nil {
		use.hasDefs = len(l.defs) > defs+1
		params, statements = l.shortenCallback(use, &f.Code, params, statements)
	}

	if s.Resumable {
		f.Slots = s.Slots + inner.mostSlots
		f.BindsFirst = bindsFirst
		params = coroutineParameters(f.Slots)
		made.placed += len(params) - 3 // copying the slots costs less than reading them from the frame would
	} else if f.Loop == js.NoLoop {
		l.makeOptional(params[1:], &f.Code)
	}
	for _, v := range s.ByValue {
		params = append(params, &syntax.BinaryExpr{X: ident(l.label(v)), Op: syntax.EQ, Y: l.home(v).node})
	}
	name := cmp.Or(code.Name, "anonymous")
	maker := l.newConstant(f, "f_"+name)
	if only, ok := statements[0].(*syntax.ReturnStmt); ok && len(statements) == 1 {
		lambda := &syntax.LambdaExpr{Lambda: position(at), Params: params, Body: only.Result}
		made.resolved = &lambda.Function
		return l.index(maker, expr{node: lambda}, nowhere)
	}
	d := &syntax.DefStmt{Def: position(at), Name: ident(l.unique(name + "_def")), Params: params, Body: statements}
	made.resolved = &d.Function
	if !made.isExpression {
		l.add(d)
		return l.index(maker, expr{node: d.Name}, nowhere)
	}
	if l.unplaced == nil {
		l.unplaced = map[syntax.Expr]*syntax.DefStmt{}
	}
	l.unplaced[d.Name] = d
	if l.Origins != nil {
		l.Origins[d] = l.origin
	}
	return l.index(maker, expr{node: d.Name}, nowhere)
}

// makeOptional lets a def be called with fewer arguments, and with more if it uses them:
//
//	function f(a, ...b)    def f_def(_, a=undefined, *_rest)
func (l *lowerer) makeOptional(params []syntax.Expr, code *js.Code) {
	for i := range code.Params {
		params[i] = &syntax.BinaryExpr{X: params[i], Op: syntax.EQ, Y: l.undefined().node}
	}
	if code.Variadic {
		params[code.Params] = &syntax.UnaryExpr{Op: syntax.STAR, X: params[code.Params]}
	}
}

// describe completes what the runtime knows of a function.
func describe(s *scope.Function, code js.Code, parameters *ast.ParameterList) *rt.Function {
	code.UsesNewTarget = s.NewTarget != nil
	if parameters != nil {
		code.Variadic = s.Gathers || parameters.Rest != nil
		code.Params = len(parameters.List)
		for code.Length < code.Params && parameters.List[code.Length].Initializer == nil {
			code.Length++
		}
	}
	if s.Gathers {
		code.Params = 0
	}
	return &rt.Function{Code: code}
}

// finish returns the body of the function's def, with its charges.
func (l *lowerer) finish(d *def) []syntax.Stmt {
	if !l.hasEnded() {
		l.add(returnStatement(l.undefined()))
	}
	d.operands = l.deepest
	l.defs = append(l.defs, d)
	if !l.scope.Resumable {
		body := l.chargeFunction(d, l.start.statements)
		_, returns := body[0].(*syntax.ReturnStmt)
		d.isExpression = returns && len(body) == 1
		return l.polish(d, body)
	}
	for _, s := range l.states {
		l.chargeState(d, s)
		s.statements = l.polish(d, s.statements)
	}
	d.entry.Operations = dispatchCost
	return l.dispatch()
}

// polish does what comes after the charges, to statements of the def.
func (l *lowerer) polish(d *def, statements []syntax.Stmt) []syntax.Stmt {
	repeated, unplaced := !d.once, len(l.unplaced)
	if l.subjects.unspent != nil {
		l.noteUnspent(statements, 0, repeated)
	}
	statements = l.placeDefs(statements)
	d.placed += unplaced - len(l.unplaced)
	if l.scope.Resumable {
		l.keepSlots(statements)
	}
	if !l.options.Plain {
		l.shorten(statements, repeated)
	}
	return statements
}

// receive binds this and the parameters, and returns the def's own.
func (l *lowerer) receive(parameters *ast.ParameterList) (params []syntax.Expr) {
	s := l.scope
	// next declares the def's next parameter. A coroutine finds them in its frame.
	next := func(name string) expr {
		params = append(params, ident(name))
		if s.Resumable {
			return l.slot(len(params)-1, fixed)
		}
		return l.local(name, fixed)
	}
	if s.This != nil {
		next(l.label(s.This))
	} else {
		next("_")
	}
	if s.NewTarget != nil {
		l.initialize(s.NewTarget, l.apply(rt.NewTarget, l.integer(0), nowhere))
	}
	switch {
	case parameters != nil:
		l.bindParameters(parameters, next)
	case s.Arguments != nil:
		l.initialize(s.Arguments, l.apply(rt.Arguments, expr{node: &syntax.TupleExpr{}}, nowhere))
	}
	return params
}

func (l *lowerer) bindParameters(parameters *ast.ParameterList, next func(name string) expr) {
	s := l.scope
	var all expr
	if s.Gathers {
		all = next("_arguments")
		if s.Arguments != nil {
			l.initialize(s.Arguments, l.apply(rt.Arguments, all, nowhere))
		}
		if len(parameters.List) > 0 || parameters.Rest != nil {
			l.assign(all, l.apply(rt.RestArray, all, nowhere))
		}
	}
	for _, v := range s.Parameters.Variables {
		if v.Kind == scope.Parameter && !v.InPlace {
			l.create(v)
		}
	}
	for i, binding := range parameters.List {
		var argument expr
		switch id, isName := binding.Target.(*ast.Identifier); {
		case isName && l.info.At(id.Idx).InPlace:
			l.bindInPlace(l.info.At(id.Idx), next(l.label(l.info.At(id.Idx))), binding)
			continue
		case s.Gathers:
			argument = l.index(all, l.number(float64(i)), nowhere)
		default:
			argument = next("_argument" + strconv.Itoa(i+1))
		}
		l.bind(binding.Target, binding.Initializer, declaring, func() expr { return argument })
	}
	if parameters.Rest != nil {
		var rest expr
		if s.Gathers {
			rest = l.index(constant(l, rt.Rest(len(parameters.List)), "rest_", strconv.Itoa(len(parameters.List))), all, nowhere)
		} else {
			rest = l.apply(rt.RestArray, next("_rest"), nowhere)
		}
		l.bind(parameters.Rest, nil, declaring, func() expr { return rest })
	}
}

// bindInPlace binds a parameter that lives where its argument arrives.
func (l *lowerer) bindInPlace(v *scope.Variable, argument expr, binding *ast.Binding) {
	if binding.Initializer != nil {
		l.fallBack(argument, binding.Target, binding.Initializer)
	}
	if v.Boxed != "" {
		l.assign(argument, l.box(v, argument))
	}
}
