package js

import (
	"cmp"
	"slices"
)

// A KeySet says which own keys to list.
type KeySet uint8

// The sets of keys. They combine with |.
const (
	StringKeys KeySet = 1 << iota
	SymbolKeys
	OnlyEnumerable

	AllKeys        = StringKeys | SymbolKeys
	EnumerableKeys = StringKeys | OnlyEnumerable
)

// Keys is [[OwnPropertyKeys]]: indexes in order, then strings and then symbols
// as they were added.
func (o *Object) Keys(set KeySet) []Key {
	r := o.run
	o.build()
	keys := Make[Key](r, len(o.shape.fields)+1)[:0]
	addFields := func(wanted func(Key) bool) {
		for _, f := range o.shape.fields {
			r.Work(1)
			if f.flags != deleted && (set&OnlyEnumerable == 0 || f.flags&Enumerable != 0) && wanted(f.key) {
				keys = Append(r, keys, f.key)
			}
		}
	}
	if set&StringKeys != 0 {
		if exotic, ok := o.internal.(Exotic); ok {
			keys = o.exoticKeys(exotic, set)
		}
		start := len(keys)
		for i, v := range o.elements {
			r.Work(1)
			if v != nil {
				r.Alloc(8)
				keys = Append(r, keys, IndexKey(i))
			}
		}
		if o.shape.indexed {
			addFields(isIndex)
			slices.SortFunc(keys[start:], func(a, b Key) int {
				r.Work(1)
				return cmp.Or(len(a)-len(b), cmp.Compare(a, b))
			})
		}
		if _, isString := o.internal.(boxedString); (isString || o.class == ClassArray) && set&OnlyEnumerable == 0 {
			keys = Append(r, keys, "length")
		}
		addFields(func(k Key) bool { return !isIndex(k) && !k.IsSymbol() && !k.isPrivate() })
	}
	if set&SymbolKeys != 0 {
		addFields(Key.IsSymbol)
	}
	return keys
}

func isIndex(k Key) bool {
	_, ok := k.Index()
	return ok
}

func (o *Object) exoticKeys(exotic Exotic, set KeySet) []Key {
	keys := exotic.OwnKeys(o.run)
	if set&OnlyEnumerable == 0 {
		return keys
	}
	return slices.DeleteFunc(keys, func(k Key) bool {
		o.run.Work(1)
		p, _ := exotic.OwnProperty(o.run, k)
		return p.Flags&Enumerable == 0
	})
}

// EachEnumerable calls visit with the enumerable own properties among the set,
// in order, as Object.entries does: the keys are listed first, and each is
// looked up when its turn comes. It runs no getter: see [Run.Read].
func (o *Object) EachEnumerable(set KeySet, visit func(Key, Property)) {
	r := o.run
	if s := o.shape; !s.unique && s.rows == nil && len(o.elements) == 0 && set&SymbolKeys == 0 {
		for slot, f := range s.fields {
			r.Scan(len(f.key))
			if f.key.IsSymbol() || f.key.isPrivate() {
				continue
			}
			p := Property{Flags: f.flags}
			if o.shape == s {
				p.Value = o.slots[slot]
			} else {
				p, _ = o.Own(f.key)
			}
			if p.Flags&Enumerable != 0 {
				visit(f.key, p)
			}
		}
		return
	}
	for _, key := range o.Keys(set &^ OnlyEnumerable) {
		r.Scan(len(key))
		if o.shape.rows != nil && o.isHiddenAndUnmade(key) {
			continue
		}
		if p, ok := o.Own(key); ok && p.Flags&Enumerable != 0 {
			visit(key, p)
		}
	}
}

// CopyProperties is {...o, ...source}, without the excluded keys.
func (o *Object) CopyProperties(source Value, excluded []Key) {
	r := o.run
	if IsNullish(source) {
		return
	}
	from := r.ToObject(source)
	o.inheritPlace(from)
	if len(excluded) == 0 && o.flags == 0 && o.shape == &r.root && from.isPlainRecord() {
		o.shape, o.slots = from.shape.forCopy(r), Make[Value](r, len(from.slots)+2)[:len(from.slots)]
		copy(o.slots, from.slots)
		return
	}
	from.EachEnumerable(AllKeys, func(key Key, p Property) {
		r.Work(len(excluded) / 4)
		if !slices.Contains(excluded, key) {
			o.Put(key, r.Read(p, from))
		}
	})
}

// isPlainRecord reports whether a copy of the object has just its fields and slots.
func (o *Object) isPlainRecord() bool {
	if o.class != ClassObject || o.flags&(isBuiltin|isExotic) != 0 || len(o.elements) > 0 || o.shape.indexed {
		return false
	}
	// An ordinary shared shape has no accessors. A small one of its own may turn into a shared one.
	if o.shape.unique && len(o.slots) <= maxComputedFields {
		return false
	}
	o.run.Work(len(o.slots) / 4)
	for i, f := range o.shape.fields {
		if _, isAccessor := o.slots[i].(*Accessor); isAccessor || f.flags != Plain || f.key.isPrivate() {
			return false
		}
	}
	return true
}
