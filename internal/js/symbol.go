package js

// A Symbol is a unique key.
type Symbol struct {
	run *Run
	key Key // empty until the symbol names a property
	// Description is a *String or Undefined.
	Description Value
	// Registered says that Symbol.for made it.
	Registered bool
}

// A symbolTable finds a symbol by its key, for as long as the run lasts.
type symbolTable struct {
	symbols    map[Key]*Symbol
	uniqueKeys int
}

// NewSymbol returns a symbol that equals no other.
func (r *Run) NewSymbol(description Value) *Symbol {
	r.Alloc(48)
	return &Symbol{run: r, Description: description}
}

// Key returns the key that the symbol stands for.
func (s *Symbol) Key() Key {
	if s.key == "" {
		s.run.register(s, s.run.uniqueKey(symbolMark))
	}
	return s.key
}

// Text returns "Symbol(description)".
func (s *Symbol) Text() *String {
	r := s.run
	if description, ok := s.Description.(*String); ok {
		return r.Concat(r.Concat(r.Shared("Symbol("), description), r.Shared(")"))
	}
	return r.Shared("Symbol()")
}

// Symbol returns the symbol of a key. A well-known one is made on first use.
func (r *Run) Symbol(k Key) *Symbol {
	s := r.symbols[k]
	if s == nil {
		s = r.NewSymbol(r.Shared(string(k[len(symbolMark):])))
		r.register(s, k)
	}
	return s
}

// WellKnownKey returns the key of the symbol Symbol[name].
func WellKnownKey(name string) Key { return Key(symbolMark + "Symbol." + name) }

func (r *Run) register(s *Symbol, k Key) {
	r.Alloc(80)
	r.Work(4)
	if r.symbols == nil {
		r.symbols = map[Key]*Symbol{}
	}
	s.key, r.symbols[k] = k, s
}
