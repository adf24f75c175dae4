package js

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/codemode/codemode/internal/dialect"
)

// A Library describes the built-in objects of one dialect. It is made once and
// only read after that: each run makes from it the objects that it touches.
type Library struct {
	// Confined says which dialect this is.
	Confined bool
	// RegExpLiteral returns what evaluates a regular expression literal.
	RegExpLiteral func(r *Run, pattern, flags *String) func() *Object

	tables  [maxIntrinsics]*Table
	globals map[string]Row
	modules map[string]Intrinsic
	members map[Key]bool
	rare    func() *Library // has the tables that this one lacks
}

// Defer has define describe its objects only when a run first touches one of
// them, so that they cost other programs nothing. It may be called once, and
// define may add no globals.
func (l *Library) Defer(define func(*Library)) {
	l.rare = sync.OnceValue(func() *Library {
		rare := new(Library)
		define(rare)
		return rare
	})
}

func (l *Library) table(id Intrinsic) *Table {
	if t := l.tables[id]; t != nil {
		return t
	}
	return l.rare().tables[id]
}

// A Table describes one built-in object.
type Table struct {
	// Proto defaults to FunctionPrototype if Call is set, else ObjectPrototype.
	Proto Intrinsic
	// Name, Length, Call and Construct are for a function. Without Call, a
	// constructor refuses to be called without new.
	Name      string
	Length    int
	Call      Native
	Construct Constructor
	// State makes the object's internal state, if it has any.
	State func(r *Run) Internal
	Rows  []Row

	code Code
	// shape is made when a run first touches the object, as most programs touch few.
	shape func() *shape
}

// A Row describes one property of a built-in object, or one global.
type Row struct {
	field
	value func(r *Run) Value
}

// usualMembers is about how many names the properties of a library's objects have.
const usualMembers = 400

// Define describes an object.
func (l *Library) Define(id Intrinsic, t Table) {
	if t.Call == nil && t.Construct != nil {
		t.Call = func(r *Run, _ Value, _ Args) Value { panic(r.TypeError("Constructor %s requires 'new'", t.Name)) }
	}
	if t.Proto == 0 {
		t.Proto = ObjectPrototype
		if t.Call != nil {
			t.Proto = FunctionPrototype
		}
	}
	if t.Call != nil {
		t.code = Code{Name: t.Name, Length: t.Length, Construct: t.Construct}
	}
	if l.members == nil {
		l.members = make(map[Key]bool, usualMembers)
		l.members["length"] = true
		l.members["name"] = true
	}
	for _, row := range t.Rows {
		l.members[row.key] = true
	}
	t.shape = sync.OnceValue(t.makeShape)
	l.tables[id] = &t
}

func (t *Table) makeShape() *shape {
	rows := append([]Row{}, t.Rows...) // never nil, which marks a shape of the library
	if t.Call != nil {
		rows = slices.Insert(rows, 0, Constant("length", Integer(t.Length)), Text("name", t.Name))
	}
	s := &shape{rows: rows, fields: make([]field, len(rows)), index: make(map[Key]int, len(rows)), keys: make(filter, 8)}
	for slot, row := range rows {
		s.fields[slot] = row.field
		s.index[row.key] = slot
		s.keys.add(row.key.fingerprint())
	}
	return s
}

// DefineClass describes a constructor and its prototype, and links the two.
// It makes no global.
func (l *Library) DefineClass(constructorID Intrinsic, constructor Table, prototypeID Intrinsic, prototype Table) {
	link := Ref("prototype", prototypeID)
	link.flags = 0
	constructor.Rows = append([]Row{link}, constructor.Rows...)
	prototype.Rows = append([]Row{Ref("constructor", constructorID)}, prototype.Rows...)
	l.Define(constructorID, constructor)
	l.Define(prototypeID, prototype)
}

// Globals adds global names, but for those that the dialect lacks.
func (l *Library) Globals(rows ...Row) {
	if l.globals == nil {
		l.globals = map[string]Row{}
	}
	for _, row := range rows {
		if name := string(row.key); !l.Confined || dialect.FindGlobal(name) == nil {
			l.globals[name] = row
		}
	}
}

// HasGlobal reports whether there is such a global.
func (l *Library) HasGlobal(name string) bool {
	_, ok := l.globals[name]
	return ok
}

// AddModule names an object for require and import.
func (l *Library) AddModule(name string, id Intrinsic) {
	if l.modules == nil {
		l.modules = map[string]Intrinsic{}
	}
	l.modules[name] = id
}

// Module takes a name with or without "node:". It returns 0 if there is no such module.
func (l *Library) Module(name string) Intrinsic { return l.modules[strings.TrimPrefix(name, "node:")] }

// ModuleNames lists the modules in order.
func (l *Library) ModuleNames() []string { return slices.Sorted(maps.Keys(l.modules)) }

// Exports lists the enumerable properties of a module that there is.
func (l *Library) Exports(module string) (names []string) {
	for _, row := range l.table(l.Module(module)).Rows {
		if row.flags&Enumerable != 0 {
			names = append(names, string(row.key))
		}
	}
	return names
}

// HasRareMember is HasMember for the objects of Defer.
func (l *Library) HasRareMember(key Key) bool { return l.rare().members[key] }

// HasMember reports whether some object of the library, but for those of Defer, has such a property.
func (l *Library) HasMember(key Key) bool { return l.members[key] }

// GlobalNames lists the globals in order.
func (l *Library) GlobalNames() []string { return slices.Sorted(maps.Keys(l.globals)) }

// Computed is a row whose value is made for each run.
func Computed(key Key, value func(r *Run) Value) Row { return Row{field{key, overridable}, value} }

// Constant is a row for a number, a boolean or undefined.
func Constant(key Key, v Value) Row { return Row{field{key, 0}, func(*Run) Value { return v }} }

// Text is a row for a string.
func Text(key Key, text string) Row {
	row := Computed(key, func(r *Run) Value { return r.Shared(text) })
	if key.IsSymbol() {
		row.flags = 0
	}
	return row
}

// Ref is a row for another built-in object. A function that has two names, as
// Array.prototype.values has, is defined as an Intrinsic and referred to twice.
func Ref(key Key, id Intrinsic) Row {
	return Computed(key, func(r *Run) Value { return r.Intrinsic(id) })
}

// Method is a row for a function.
func Method(key Key, length int, native Native) Row {
	return Computed(key, func(r *Run) Value { return r.newBuiltin(&Code{Name: rowName(key), Length: length}, native) })
}

// Getter is a row for an accessor that has no setter.
func Getter(key Key, get Native) Row { return GetterSetter(key, get, nil) }

// GetterSetter is a row for an accessor.
func GetterSetter(key Key, get, set Native) Row {
	return Row{field{key, 0}, func(r *Run) Value {
		a := &Accessor{Getter: r.newBuiltin(&Code{Name: "get " + rowName(key)}, get)}
		if set != nil {
			a.Setter = r.newBuiltin(&Code{Name: "set " + rowName(key), Length: 1}, set)
		}
		return a
	}}
}

// Species is the row of a constructor whose methods make their subclass's instances.
func Species() Row {
	return Getter(SymSpecies, func(_ *Run, this Value, _ Args) Value { return this })
}

// Enumerable returns the row as an enumerable one, as the web's classes have.
func (row Row) Enumerable() Row {
	row.flags |= Enumerable
	return row
}

func rowName(key Key) string {
	if key.IsSymbol() {
		return "[" + string(key[len(symbolMark):]) + "]"
	}
	return string(key)
}

func (r *Run) newBuiltin(code *Code, native Native) *Object {
	f := r.newFunction(FunctionPrototype, Function{Code: code, native: native})
	f.flags |= isBuiltin | notExtensible
	return f
}
