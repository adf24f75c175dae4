package js

// A Site is a property's name in a program. It remembers where it last found
// that name, so that a like object needs no search.
type Site struct {
	Opaque
	run      *Run
	key      Key // never an array index
	isLength bool
	// missedPlace is where it last missed its key.
	missedPlace uint16
	own         [2]ownCache
	written     ownCache
	// hint is the slot in which an object with a shape of its own last had the key.
	hint int
	// inherited and added hold for objects of one shape and one prototype, until
	// the run's epoch changes.
	inherited [2]inheritedCache
	added     addedCache
}

type ownCache struct {
	shape *shape
	slot  int
}

type lineage struct {
	shape *shape
	proto *Object
	epoch int
}

type inheritedCache struct {
	lineage
	holder *Object
	slot   int
}

func (c *inheritedCache) property() Property { return Property{Value: c.holder.slots[c.slot]} }

type addedCache struct {
	lineage
	next *shape
}

func (o *Object) lineage() lineage { return lineage{o.shape, o.proto, o.run.epoch} }

// NewSite returns a site for the key, which must not be an array index.
func NewSite(r *Run, key Key) *Site { return &Site{run: r, key: key, isLength: key == "length"} }

func (s *Site) get(o *Object, receiver Value) Value {
	switch {
	case o.shape == s.own[0].shape:
		return o.slots[s.own[0].slot]
	case s.isLength && o.class == ClassArray:
		return Integer(int(o.length))
	case o.lineage() == s.inherited[0].lineage:
		return s.run.Read(s.inherited[0].property(), receiver)
	case o.shape == s.own[1].shape:
		return o.slots[s.own[1].slot]
	case o.lineage() == s.inherited[1].lineage:
		return s.run.Read(s.inherited[1].property(), receiver)
	case o.shape.unique && o.class == ClassObject && o.flags&isExotic == 0 && o.shape.has(s.hint, s.key):
		return s.run.Read(Property{Value: o.slot(s.hint)}, receiver)
	}
	return s.search(o, receiver)
}

// read is v[site], for any v.
func (s *Site) read(v Value) Value {
	switch v := v.(type) {
	case *Object:
		return s.get(v, v)
	case *String:
		if s.isLength {
			return Integer(v.Len())
		}
	}
	return s.getAny(v)
}

func (s *Site) getAny(v Value) Value {
	proto := s.run.prototypeOf(v)
	if proto == nil || s.isLength {
		return s.run.Get(v, s.key)
	}
	return s.get(proto, v)
}

func (s *Site) search(o *Object, receiver Value) Value {
	r := s.run
	if s.isLength && o.class == ClassTypedArray && len(o.shape.fields) == 0 {
		if length, ok := o.internal.(TypedElements).InheritedLength(r); ok {
			return Integer(length)
		}
	}
	for holder := o; holder != nil; holder = holder.proto {
		r.Work(1)
		holder.build()
		if s.mayBeSpecialOn(holder) {
			if p, ok := holder.Lookup(s.key); ok {
				return r.Read(p, receiver)
			}
			break
		}
		slot := holder.shape.find(r, s.key)
		if slot < 0 {
			continue
		}
		v := holder.slot(slot)
		switch _, isAccessor := v.(*Accessor); {
		case o.shape.unique:
			s.hint = slot
		case holder != o:
			s.inherited[0], s.inherited[1] = inheritedCache{o.lineage(), holder, slot}, s.inherited[0]
		case !isAccessor:
			s.own[0], s.own[1] = ownCache{o.shape, slot}, s.own[0]
		}
		return r.Read(Property{Value: v}, receiver)
	}
	r.lastMiss = Miss{Owner: receiver, Key: s.key}
	if o.place != 0 && o.place != s.missedPlace {
		s.noteMiss(o)
	}
	return Undefined
}

// mayBeSpecialOn reports whether the object may have the property outside its shape.
func (s *Site) mayBeSpecialOn(o *Object) bool {
	if o.class == ClassTypedArray { // which has only numbers so, and none of those starts with a small letter
		return s.key < "a"
	}
	return o.flags&isExotic != 0 && !o.isStringPrototype() || s.isLength && o.class != ClassObject && o.class != ClassArguments
}

func (o *Object) isStringPrototype() bool { return o == o.run.intrinsics[StringPrototype] }

func (s *Site) set(o *Object, v Value) {
	if o.shape == s.written.shape {
		o.slots[s.written.slot] = v
		return
	}
	if !s.isLength && s.addAgain(o, v) {
		return
	}
	before := o.lineage()
	if slot := o.shape.find(s.run, s.key); slot >= 0 && o.shape.fields[slot].flags&Writable != 0 {
		o.slots[slot] = v
		if !o.shape.unique {
			s.written = ownCache{o.shape, slot}
		}
		return
	}
	p, _ := o.Lookup(s.key)
	o.SetFrom(s.key, v, o)
	if p.Accessor() == nil {
		s.rememberAdded(before, o)
	}
}

// addAgain adds the property as it was last added, if o is like that object.
func (s *Site) addAgain(o *Object, v Value) bool {
	if o.lineage() != s.added.lineage || o.flags != 0 {
		return false
	}
	o.shape, o.slots = s.added.next, Append(s.run, o.slots, v)
	return true
}

func (s *Site) rememberAdded(before lineage, o *Object) {
	if !before.shape.unique && !o.shape.unique && len(o.shape.fields) == len(before.shape.fields)+1 {
		s.added = addedCache{before, o.shape}
	}
}

// A FieldSite is a name that a class's field or an object literal defines, and
// for which no setter runs.
type FieldSite struct{ Site }

// NewFieldSite returns a site for the key, which must not be an array index.
func NewFieldSite(r *Run, key Key) *FieldSite { return &FieldSite{*NewSite(r, key)} }

func (s *FieldSite) define(o *Object, v Value) {
	if s.isLength || !s.addAgain(o, v) {
		before := o.lineage()
		o.Put(s.key, v)
		s.rememberAdded(before, o)
	}
}

// A MethodSite is a method's name and the number of arguments that it is called
// with. As an index it yields what to call, and leaves the object in the run's
// Receiver.
type MethodSite struct {
	Site
	arguments int
}

// NewMethodSite returns a site for the key, which must not be an array index.
func NewMethodSite(r *Run, key Key, arguments int) *MethodSite {
	return &MethodSite{*NewSite(r, key), arguments}
}

func (s *MethodSite) callee(receiver, method Value) Value {
	s.run.Receiver.value = receiver
	return s.run.callee(method, s.arguments)
}

// A CallSite is a number of arguments. As an index on a function it yields what
// to call with them.
type CallSite struct {
	Opaque
	run       *Run
	arguments int
}

// NewCallSite returns a site for calls with that many arguments.
func NewCallSite(r *Run, arguments int) *CallSite { return &CallSite{run: r, arguments: arguments} }
