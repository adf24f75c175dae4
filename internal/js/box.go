package js

// A Box holds a variable that a nested def writes, or that can be reached in
// its dead zone. Generated code reads and writes it as box.v.
type Box struct {
	Opaque
	value    Value // nil in the dead zone
	variable *Variable
}

// A Variable makes the boxes of one variable.
type Variable struct {
	Opaque
	run  *Run
	name string
}

// NewVariable returns the maker of boxes for a variable of that name.
func NewVariable(r *Run, name string) *Variable { return &Variable{run: r, name: name} }

// Get returns a new box that holds initial. Given the Variable itself, it
// returns a box in the dead zone.
func (v *Variable) Get(initial Value) (Value, bool, error) {
	v.run.Alloc(32)
	if _, dead := initial.(*Variable); dead {
		initial = nil
	}
	return &Box{value: initial, variable: v}, true, nil
}

// Attr reads the variable.
func (b *Box) Attr(string) (Value, error) {
	if b.value == nil {
		panic(b.variable.run.NewThrow(ReferenceErrorPrototype, "Cannot access '%s' before initialization", b.variable.name))
	}
	return b.value, nil
}

// AttrNames implements starlark.HasAttrs.
func (*Box) AttrNames() []string { return nil }

// SetField writes the variable.
func (b *Box) SetField(_ string, v Value) error {
	b.value = v
	return nil
}
