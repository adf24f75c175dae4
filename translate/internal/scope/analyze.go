package scope

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/translate/internal/parse"
)

// Globals is what a program may name without declaring it.
type Globals interface {
	// Has reports whether there is such a global.
	Has(name string) bool
	// Explain returns the hint for a name that is unknown. The program's own
	// variables are given for suggestions.
	Explain(name string, variables []string) string
}

type analyzer struct {
	Info
	program  *parse.Program
	globals  Globals
	scope    *Scope
	function *Function
	visit    func(ast.Node) // a.node, bound once
	clock    int            // counts initializations
	inTry    int            // try blocks around this place, of any function
	unknown  []*ast.Identifier
	tested   map[unistring.String]bool // by typeof
	failure  *diag.Error
}

// Analyze resolves a program that has passed package early.
func Analyze(p *parse.Program, globals Globals) (*Info, *diag.Error) {
	a := &analyzer{program: p, globals: globals}
	a.visit = a.node
	a.uses = make([]int32, len(p.Text)+2)
	a.Main = &Function{}
	a.within(a.Main, nil, func() { a.body(p.Body) })
	for _, declaration := range a.Main.Body.Functions {
		if name := declaration.Function.Name; a.At(name.Idx).reachedAt == never && (a.Unused == nil || !a.At(name.Idx).Used) {
			a.Unused = name
		}
	}
	a.findUnusedClosure()
	a.refuseUnknown()
	return &a.Info, a.failure
}

// findUnusedClosure looks for const main = async () => {…}, never called.
func (a *analyzer) findUnusedClosure() {
	for _, statement := range a.program.Body {
		if declaration, ok := statement.(*ast.LexicalDeclaration); ok {
			binding := declaration.List[0]
			if name, ok := binding.Target.(*ast.Identifier); ok && isFunction(binding.Initializer) && !a.At(name.Idx).Used {
				a.Unused = name
			}
		}
	}
}

func (a *analyzer) refuseUnknown() {
	for _, id := range a.unknown {
		if a.failure != nil || a.tested[id.Name] {
			continue
		}
		name := diag.Clip(id.Name.String(), 100)
		a.failure = a.program.ErrorAt(id.Idx, diag.UnknownGlobal, "%s is not defined", name).WithHint(a.globals.Explain(name, a.Names()))
	}
}

func (a *analyzer) redeclared(id *ast.Identifier) {
	if a.failure == nil {
		a.failure = a.program.ErrorAt(id.Idx, diag.ParseError, "Identifier '%s' has already been declared", a.program.Name(id)).
			WithHint("Give one of the two another name, or assign to the first without declaring it again.")
	}
}

// record notes which variable a place in the text names.
func (a *analyzer) record(place file.Idx, v *Variable) {
	a.variables = append(a.variables, v)
	a.uses[place] = int32(len(a.variables))
}

func (a *analyzer) enter() *Scope {
	f := a.function
	a.scope = &Scope{parent: a.scope, function: f, try: f.tries, inLoop: f.loops > 0, cutsBefore: f.cuts}
	return a.scope
}

// leave settles the current scope, which node opened.
func (a *analyzer) leave(node ast.Node) {
	s := a.scope
	a.scope = s.parent
	s.settle()
	if node != nil && len(s.Variables) > 0 {
		put(&a.Scopes, node, s)
	}
}

func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

func (a *analyzer) lookup(name unistring.String) *Variable {
	for s := a.scope; s != nil; s = s.parent {
		if v := s.Find(name); v != nil {
			return v
		}
		if f := s.function; name == "arguments" && s == f.Parameters && !f.isArrow {
			f.Arguments = a.implicit(f, name)
			return f.Arguments
		}
	}
	return nil
}

// implicit declares this, arguments or new.target on its first use.
func (a *analyzer) implicit(f *Function, name unistring.String) *Variable {
	v := f.Parameters.Find(name)
	if v == nil {
		v = f.Parameters.add(name, Parameter)
		v.state = ready
	}
	return v
}

// thisFunction returns the nearest function that is not an arrow.
func (a *analyzer) thisFunction() *Function {
	f := a.function
	for f.isArrow {
		f = f.parent
	}
	return f
}

// name resolves a use of an identifier.
func (a *analyzer) name(id *ast.Identifier, write bool) {
	if v := a.lookup(id.Name); v != nil {
		a.use(id.Idx, v, write)
	} else if id.Name == "tools" {
		a.NamesTools = true
	} else if a.inTry == 0 && !a.globals.Has(id.Name.String()) {
		a.unknown = append(a.unknown, id)
	}
}

// use notes what one reference means for where its variable can live.
func (a *analyzer) use(place file.Idx, v *Variable, write bool) {
	a.record(place, v)
	a.touch(v, write && v.Kind != Const)
}

func (a *analyzer) touch(v *Variable, write bool) {
	v.Used, v.written = true, v.written || write
	closure := a.function
	if closure == v.Owner {
		v.writtenInTry = v.writtenInTry || write && closure.tries > v.scope.try
		v.CanBeDead = v.CanBeDead || v.state != ready
		v.reachedAt = min(v.reachedAt, a.clock)
		return
	}
	for closure.parent != v.Owner {
		closure = closure.parent
	}
	v.Captured, v.writtenInClosure = true, v.writtenInClosure || write
	if n := len(v.capturers); n == 0 || v.capturers[n-1] != closure {
		v.capturers = append(v.capturers, closure)
	}
	if sibling := closure.declared; sibling != nil && sibling.scope == v.scope {
		// A hoisted function is made on entry; whether it can run before v is
		// set is known only when the scope is left.
		v.capturedEarly = v.capturedEarly || v.Kind != Parameter
		sibling.reaches = append(sibling.reaches, v)
		return
	}
	v.capturedEarly = v.capturedEarly || v.state != ready
	v.CanBeDead = v.CanBeDead || v.state == dead
	v.reachedAt = min(v.reachedAt, a.clock)
}

func (a *analyzer) initialize(v *Variable) {
	a.clock++
	v.state, v.readyAt = ready, a.clock
}

// cut notes a yield, or an await anywhere but at the top level, which blocks.
func (a *analyzer) cut() {
	if a.function != a.Main {
		a.function.cuts++
	}
}
