package lower

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/rt"
	"github.com/codemode/codemode/translate/internal/scope"
)

func (l *lowerer) label(v *scope.Variable) string {
	if v.Label == "" {
		v.Label = l.unique(l.nameOf(v))
	}
	return v.Label
}

// labels returns the names of the variables of a scope, which may be nil.
func (l *lowerer) labels(s *scope.Scope) (names []string) {
	if s != nil {
		for _, v := range s.Variables {
			names = append(names, l.label(v))
		}
	}
	return names
}

// nameOf returns the variable's name as the user wrote it.
func (l *lowerer) nameOf(v *scope.Variable) string {
	if v.Declared != nil {
		return l.program.Name(v.Declared)
	}
	if v.Name[0] == '%' {
		return string(v.Name[1:])
	}
	return v.Name.String()
}

// home returns the local or the slot that holds the variable or its box.
func (l *lowerer) home(v *scope.Variable) expr {
	kind := fixed
	if v.IsAssigned() {
		kind = repeatable
	}
	if v.Slot >= 0 && v.Owner == l.scope {
		return l.slot(v.Slot, kind)
	}
	return l.local(l.label(v), kind)
}

// load is x, frame[3], or x.v for a box.
func (l *lowerer) load(v *scope.Variable, at file.Idx) expr {
	if v.Boxed != "" || v == v.Owner.This && v.Owner.Derived {
		return attr(l.home(v), contents, at)
	}
	return l.home(v)
}

// initialize sets a variable with no check.
func (l *lowerer) initialize(v *scope.Variable, value expr) { l.assign(l.load(v, nowhere), value) }

// read lowers the use of a name.
func (l *lowerer) read(id *ast.Identifier) expr {
	if v := l.info.At(id.Idx); v != nil {
		return l.load(v, id.Idx)
	}
	switch name := id.Name.String(); {
	case name == "undefined":
		return l.undefined()
	case name == "globalThis" && l.globals.Has(name):
		return constant(l, rt.GlobalObject(strings.Join(l.globals.Names(), " ")), "", name)
	case l.globals.Has(name):
		return constant(l, rt.Global(name), "", name)
	default:
		info, globals := l.info, l.globals
		hint := func() string { return globals.Explain(diag.Clip(name, 100), info.Names()) }
		return l.index(l.newConstant(&rt.Unknown{Name: name, Hint: hint}, "unknown_"+name), l.integer(0), id.Idx)
	}
}

// write lowers an assignment to a name.
func (l *lowerer) write(id *ast.Identifier, value expr) {
	v := l.info.At(id.Idx)
	if v == nil || v.CanBeDead {
		value = l.atLeast(fixed, value)
		l.discard(l.read(id))
	}
	switch {
	case v == nil:
		l.discard(l.apply(rt.AssignGlobal, word(id.Name.String()), id.Idx))
	case v.Kind == scope.Const:
		l.discard(value)
		l.discard(l.apply(rt.AssignConstant, l.integer(0), id.Idx))
	default:
		l.initialize(v, value)
	}
}

// box makes a box for the variable: box_x[value].
func (l *lowerer) box(v *scope.Variable, value expr) expr {
	return l.index(l.boxMaker(v), value, nowhere)
}

func (l *lowerer) boxMaker(v *scope.Variable) expr {
	name := l.nameOf(v)
	return constant(l, rt.Box(name), "box_", name)
}

// create gives a variable its empty box, if it needs one.
func (l *lowerer) create(v *scope.Variable) {
	if v.Boxed != "" {
		l.assign(l.home(v), l.box(v, l.boxMaker(v)))
	}
}

// enter begins a scope, which may be nil: it makes the boxes, sets each var to
// undefined and makes the functions that are declared there.
func (l *lowerer) enter(s *scope.Scope) {
	if s == nil {
		return
	}
	for _, v := range s.Variables {
		if v.Kind != scope.Parameter {
			l.create(v)
		}
		if v.Kind == scope.Var {
			l.initialize(v, l.initialVar(v))
		}
	}
	for _, declaration := range s.Functions {
		name := declaration.Function.Name
		l.atStatement(declaration, false, func() {
			l.initialize(l.info.At(name.Idx), l.functionLiteral(declaration.Function, l.program.Name(name), false))
		})
	}
}

// initialVar is undefined, or the parameter that a var repeats.
func (l *lowerer) initialVar(v *scope.Variable) expr {
	if parameter := l.scope.Parameters.Find(v.Name); parameter != nil && parameter != v {
		return l.load(parameter, nowhere)
	}
	return l.undefined()
}

// renew gives each variable of a for loop's head a new box for the next turn,
// if a closure may have kept the old one.
func (l *lowerer) renew(s *scope.Scope) {
	if s == nil {
		return
	}
	for _, v := range s.Variables {
		if v.Boxed != "" && v.Captured && v.Kind == scope.Let {
			l.assign(l.home(v), l.box(v, l.load(v, nowhere)))
		}
	}
}
