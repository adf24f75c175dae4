// Package scope resolves each name of a program, refuses redeclarations and
// unknown globals, and decides where each variable lives.
//
// A variable is a Starlark local unless something rules that out:
//
//   - Starlark has no nonlocal, so a variable that a closure or a try block's
//     def writes is kept in a box. So is one that can be reached in its dead
//     zone, which a box can tell.
//   - A resumable def loses its locals at each cut (a yield or an await), so a
//     variable whose scope holds a cut is a slot of the coroutine's frame.
//   - Starlark's closures share one cell for all turns of a loop, and cannot
//     see a slot. So they get such a variable by value, as a default parameter;
//     if it can still change after that, the value is its box.
//
// The pass walks the tree once, in the order of evaluation, and settles a
// scope's variables as it leaves the scope.
package scope

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"
)

// A Kind is how a variable was declared.
type Kind uint8

// The kinds of variable.
const (
	Var Kind = iota
	Parameter
	Let
	Const
	Hoisted // a function declaration
	Caught  // the lone name of a catch clause
	Hidden  // this, a home object, a #name: set once, by generated code
)

// A Variable is one declared name.
type Variable struct {
	Name unistring.String
	Kind Kind
	// Declared is nil for a variable that the program does not spell.
	Declared *ast.Identifier
	Owner    *Function
	// Used says that something refers to it.
	Used bool
	// IsGenerator says that it is declared by function*.
	IsGenerator bool
	// Captured says that a nested function does.
	Captured bool

	// Slot is its place in the owner's frame, or -1 for a Starlark local.
	Slot int
	// InPlace says that it is a parameter that stays where its argument arrives.
	InPlace bool
	// Boxed says why the local or the slot holds a box, or is empty.
	Boxed string
	// CanBeDead says that a reference may come before the initialization.
	CanBeDead bool
	// ByValue says that closures get it as a default parameter.
	ByValue bool
	// Label is the lowering's name for it.
	Label string

	scope   *Scope
	state   state
	readyAt int // the clock when it was initialized
	// For a hoisted function: the clock from which it can be called, and the
	// variables of its own scope that its body refers to.
	reachedAt int
	reaches   []*Variable

	written, writtenInClosure, writtenInTry, capturedEarly bool
	capturers                                              []*Function
}

// IsAssigned reports whether the variable can change once it is initialized.
func (v *Variable) IsAssigned() bool { return v.written }

type state uint8

const (
	dead state = iota
	// pending is not yet initialized, but will be before the function that is
	// being walked can run.
	pending
	ready
)

// A Scope is the variables of a block, a function, a loop's head or a class.
type Scope struct {
	Variables []*Variable
	// Functions are the declarations to evaluate on entry.
	Functions []*ast.FunctionDeclaration

	parent     *Scope
	function   *Function
	index      map[unistring.String]*Variable
	try        int // how many try blocks of the function are around it
	inLoop     bool
	isSwitch   bool
	cutsBefore int
}

// A Function is a function, the program's body, or the initializer of a class's
// fields.
type Function struct {
	Node ast.Node
	// Parameters is the scope of this and the parameters. Body is the same
	// scope, unless the parameters have defaults or patterns.
	Parameters, Body *Scope
	// This, Arguments and NewTarget are nil unless the function or its arrows
	// use them.
	This, Arguments, NewTarget *Variable
	// ByValue lists the enclosing function's variables that it gets by value.
	ByValue []*Variable
	// Resumable says that the function has cuts.
	Resumable bool
	// Slots is how many slots of the frame its arguments and variables take.
	Slots int
	// SlotsOfTries are those that a try block writes.
	SlotsOfTries map[int]bool
	// Gathers says that its def takes all the arguments as one tuple.
	Gathers bool
	// Derived says that it is the constructor of a class that extends another.
	Derived bool

	parent   *Function
	declared *Variable // if it is a hoisted declaration
	home     *Variable
	isArrow  bool
	cuts     int
	loops    int
	tries    int
}

// A Class is what the lowering of a class or an object literal needs to know.
type Class struct {
	Scope *Scope
	// Name is the class's own binding of its name, or nil.
	Name *Variable
	// Home and StaticHome hold the objects whose prototypes super refers to.
	Home, StaticHome *Variable
	// Keys holds the computed keys of fields.
	Keys map[*ast.FieldDefinition]*Variable
	// Fields gives an instance its fields and private methods, or is nil.
	Fields *Function
}

// Info is the result of the pass.
type Info struct {
	Main *Function
	// All lists the functions in the order of the text, Main first.
	All []*Function
	// Scopes has the scopes that declare something, by the node that opens them.
	Scopes    map[ast.Node]*Scope
	Functions map[ast.Node]*Function
	Classes   map[ast.Node]*Class
	// Cut has the nodes that hold a cut.
	Cut map[ast.Node]bool
	// Unused is a function of the top level that nothing refers to, or nil.
	Unused *ast.Identifier
	// NamesTools says that the program refers to the global tools.
	NamesTools bool

	variables []*Variable
	uses      []int32 // for each place in the text, 1 + an index in variables
}

// At returns the variable that the identifier, this, new.target or #name at the
// place refers to or declares. It is nil for a global.
func (info *Info) At(place file.Idx) *Variable {
	if i := info.uses[place]; i > 0 {
		return info.variables[i-1]
	}
	return nil
}

// Names lists the names that the program declares, some more than once.
func (info *Info) Names() (names []string) {
	for _, v := range info.variables {
		if v.Declared != nil {
			names = append(names, v.Name.String())
		}
	}
	return names
}

// Home returns the home object of the super at the place, where At gives this.
func (info *Info) Home(place file.Idx) *Variable { return info.At(place + 1) }

const maxScanned = 8

// Find returns the scope's own variable of that name, or nil.
func (s *Scope) Find(name unistring.String) *Variable {
	if s.index != nil {
		return s.index[name]
	}
	for _, v := range s.Variables {
		if v.Name == name {
			return v
		}
	}
	return nil
}

func (s *Scope) add(name unistring.String, kind Kind) *Variable {
	v := &Variable{Name: name, Kind: kind, Owner: s.function, scope: s, Slot: -1, reachedAt: never}
	s.Variables = append(s.Variables, v)
	if s.index == nil && len(s.Variables) > maxScanned {
		s.index = make(map[unistring.String]*Variable, 4*maxScanned)
		for _, earlier := range s.Variables {
			s.index[earlier.Name] = earlier
		}
	}
	if s.index != nil {
		s.index[name] = v
	}
	return v
}
