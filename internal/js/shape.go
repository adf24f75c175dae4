package js

// Flags are a property's attributes.
type Flags uint8

// The attributes.
const (
	Writable Flags = 1 << iota
	Enumerable
	Configurable
	// overridable marks a property of the library that is read-only here but
	// writable in Node: an object that inherits it may be given its own.
	overridable
	deleted

	// Plain is what an assignment makes.
	Plain = Writable | Enumerable | Configurable
	// Hidden is what a class's methods are.
	Hidden = Writable | Configurable
)

const (
	fieldBytes = 24
	shapeBytes = 176
	// indexBytes is the cost of one key in a Go map, its growth included.
	indexBytes = 64
	// An object with more properties than this has a shape of its own.
	maxSharedFields = 128
	// So has one that gets more than this by computed keys: it is a table.
	maxComputedFields = 12
	// A run keeps no more shared shapes than this, as they are never freed.
	maxShapes = 10_000
	// A shape with no more fields than this is searched without an index.
	maxScannedFields = 8
)

type field struct {
	key   Key
	flags Flags
}

// A shape maps an object's keys to its slots. Objects that got the same keys in
// the same order share a shape, which then never changes, so that a [Site] can
// remember where a key is. A unique shape has one owner and changes with it.
type shape struct {
	fields []field
	index  map[Key]int
	first  *shape // the first shape that extends this one
	others map[field]*shape
	parent *shape // the one that this extends, if it is shared
	rows   []Row  // of a library object, whose slots are filled on first use
	// keys has the fingerprints of a library object's keys, and indexes the array indexes among any.
	keys, indexes filter
	recent        int // the slot that was last found by the index
	searches      int
	holes         int // fields that are deleted
	unique        bool
	indexed       bool // some key is an array index
	isCopy        bool // of a unique one
}

// A shapeTree is a run's shared shapes, each of which extends another.
type shapeTree struct {
	root   shape
	shapes int // toward maxShapes
	epoch  int // changes whenever a prototype's layout does
	// extended has the shapes that were last reached, by the fingerprints of their last keys.
	extended [64]*shape
	// arguments is the shape of the arguments objects, and noCallee their accessor.
	arguments *shape
	noCallee  *Accessor
}

// find returns the slot of the key, or -1.
func (s *shape) find(r *Run, key Key) int {
	if len(s.fields) > maxScannedFields {
		return s.findAmongMany(r, key)
	}
	return s.scan(key)
}

func (s *shape) scan(key Key) int {
	for i := range s.fields {
		if s.has(i, key) {
			return i
		}
	}
	return -1
}

// has reports whether the key is in the slot, which may be past the last.
func (s *shape) has(slot int, key Key) bool {
	return slot < len(s.fields) && s.fields[slot].key == key && s.fields[slot].flags != deleted
}

func (s *shape) findAmongMany(r *Run, key Key) int {
	if s.keys != nil { // all runs share it, so it must not change
		if !s.keys.mayHave(key.fingerprint()) {
			return -1
		}
		if i, ok := s.index[key]; ok {
			return i
		}
		return -1
	}
	// A program often reads a key and then writes it, or goes through the keys in order.
	for i := s.recent; i < s.recent+2; i++ {
		if s.has(i, key) {
			s.recent = i
			return i
		}
	}
	if s.index == nil {
		// Most shared shapes are only passed through on the way to another, and so
		// are the copies that {...table, [key]: v} makes.
		s.searches++
		if (!s.unique || s.isCopy) && s.searches < 16 {
			r.Work(len(s.fields) / 8)
			return s.scan(key)
		}
		r.Alloc(len(s.fields) * indexBytes)
		s.index = make(map[Key]int, len(s.fields))
		for i, f := range s.fields {
			r.Scan(len(f.key))
			if f.flags != deleted {
				s.index[f.key] = i
			}
		}
	}
	if i, ok := s.index[key]; ok {
		s.recent = i
		return i
	}
	return -1
}

// known returns the shared shape that has one more field, if there is one yet.
func (s *shape) known(r *Run, f field) *shape {
	if next := s.first; next == nil || next.fields[len(s.fields)] == f {
		return next
	}
	last := &r.extended[f.key.fingerprint()%len(r.extended)]
	if next := *last; next == nil || next.parent != s || next.fields[len(s.fields)] != f {
		*last = s.others[f]
	}
	return *last
}

// with returns the shape that has one more field.
func (s *shape) with(r *Run, f field) *shape {
	if next := s.known(r, f); next != nil {
		return next
	}
	i, isIndex := f.key.Index()
	if s.unique || isIndex || !s.mayShareMore(r, f.key) {
		s = s.own(r)
		if s.index != nil {
			r.Alloc(indexBytes)
			r.Work(4)
			s.index[f.key] = len(s.fields)
		}
		s.fields, s.indexed = Append(r, s.fields, f), s.indexed || isIndex
		if isIndex {
			s.noteIndex(r, i)
		}
		return s
	}
	r.shapes++
	r.Alloc(shapeBytes + indexBytes)
	r.Work(4)
	next := &shape{parent: s}
	if s.first == nil {
		next.fields, s.first = Append(r, s.fields, f), next
		return next
	}
	if r.CountsLiveMemory() {
		r.shapes += len(s.fields) / 4 // this one has a copy of them all
	}
	next.fields = Append(r, s.fields[:len(s.fields):len(s.fields)], f)
	if s.others == nil {
		s.others = map[field]*shape{}
	}
	s.others[f] = next
	return next
}

func (s *shape) mayShareMore(r *Run, key Key) bool {
	isBurden := (len(key) > longestSharedKey || key.holdsSymbol()) && r.CountsLiveMemory()
	return len(s.fields) < maxSharedFields && r.shapes < maxShapes && !isBurden
}

// own returns s if it is unique, and otherwise a unique copy.
func (s *shape) own(r *Run) *shape {
	if s.unique {
		return s
	}
	return s.clone(r)
}

// forCopy returns the shape for a copy of an object.
func (s *shape) forCopy(r *Run) *shape {
	if s.unique {
		s = s.clone(r)
		s.isCopy = true
	}
	return s
}

func (s *shape) clone(r *Run) *shape {
	r.Alloc(shapeBytes)
	fields := Make[field](r, len(s.fields)+2)
	return &shape{fields: fields[:copy(fields, s.fields)], unique: true}
}

// A Layout is the keys of a plain object, for making many objects alike.
type Layout struct{ shape *shape }

// EmptyLayout returns the layout with no keys.
func (t *shapeTree) EmptyLayout() Layout { return Layout{&t.root} }

// With returns the layout that has one more key. It returns false if the key is
// already there or an array index, or if the layout may not be shared.
func (l Layout) With(r *Run, key Key) (Layout, bool) {
	s, f := l.shape, field{key, Plain}
	if next := s.known(r, f); next != nil {
		return Layout{next}, true
	}
	if s.find(r, key) >= 0 {
		return l, false
	}
	if next := s.with(r, f); !next.unique {
		return Layout{next}, true
	}
	return l, false
}

// Keys returns how many keys the layout has.
func (l Layout) Keys() int { return len(l.shape.fields) }
