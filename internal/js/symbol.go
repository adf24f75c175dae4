package js

import (
	"cmp"
	"maps"
	"strconv"
	"unsafe"
	"weak"
)

// A Symbol is a unique key.
type Symbol struct {
	run *Run
	key Key // empty until the symbol names a property
	// Description is a *String or Undefined.
	Description Value
	// Registered says that Symbol.for made it.
	Registered bool
	// spelling holds the bytes of key, so that whatever has the key keeps the
	// symbol alive, and nothing else need.
	spelling [16]byte
}

// A symbolTable finds a symbol by its key.
type symbolTable struct {
	wellKnown map[Key]*Symbol
	// others has each under a copy of its key, which does not keep it alive.
	others     map[Key]weak.Pointer[Symbol]
	uniqueKeys int
}

// NewSymbol returns a symbol that equals no other.
func (r *Run) NewSymbol(description Value) *Symbol {
	r.Alloc(64)
	return &Symbol{run: r, Description: description}
}

// Key returns the key that the symbol stands for.
func (s *Symbol) Key() Key {
	if s.key == "" {
		s.register()
	}
	return s.key
}

func (s *Symbol) register() {
	r := s.run
	r.Alloc(weakEntryBytes)
	r.Work(weakEntryWork)
	if r.symbols.others == nil {
		r.symbols.others = map[Key]weak.Pointer[Symbol]{}
		r.Sweep = r.sweep
	}
	key := r.symbols.uniqueKey(symbolMark)
	r.symbols.others[key] = weak.Make(s)
	s.key = Key(unsafe.String(&s.spelling[0], copy(s.spelling[:], key)))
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
	t := &r.symbols
	if s := cmp.Or(t.others[k].Value(), t.wellKnown[k]); s != nil {
		return s
	}
	s := r.NewSymbol(r.Shared(string(k[len(symbolMark):])))
	r.Alloc(80)
	r.Work(4)
	if t.wellKnown == nil {
		t.wellKnown = map[Key]*Symbol{}
	}
	s.key, t.wellKnown[k] = k, s
	return s
}

// WellKnownKey returns the key of the symbol Symbol[name].
func WellKnownKey(name string) Key { return Key(symbolMark + "Symbol." + name) }

func (t *symbolTable) uniqueKey(mark string) Key {
	t.uniqueKeys++
	return Key(mark + strconv.Itoa(t.uniqueKeys))
}

// sweep forgets the symbols that have been collected.
func (t *symbolTable) sweep() (dropped bool) {
	before := len(t.others)
	maps.DeleteFunc(t.others, func(_ Key, s weak.Pointer[Symbol]) bool { return s.Value() == nil })
	return len(t.others) < before
}
