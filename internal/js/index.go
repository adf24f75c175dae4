package js

import (
	"fmt"

	"github.com/codemode/codemode/internal/dialect"
)

// Generated code reads and writes properties by Starlark's index instructions.
// The index is a value that the program computed, or a constant that says what
// is wanted: a [Site], [MethodSite], [InvokeSite], [CallSite] or [FieldSite], or a
// [PrivateName].

// Get is o[key].
func (o *Object) Get(key Value) (Value, bool, error) {
	switch key := key.(type) {
	case *Site:
		return key.get(o, o), true, nil
	case *MethodSite:
		return key.callee(o, key.get(o, o)), true, nil
	case *InvokeSite:
		return key.begin(o), true, nil
	case *CallSite:
		return key.run.callee(o, key.arguments), true, nil
	case Int:
		i := key.Int()
		if uint(i) < uint(len(o.elements)) && o.elements[i] != nil {
			return o.elements[i], true, nil
		}
		if o.class == ClassTypedArray {
			if element, ok := o.internal.(TypedElements).Element(o.run, i); ok {
				return element, true, nil
			}
		}
	case *String:
		return o.run.GetComputed(o, key), true, nil
	}
	return index(o, key)
}

// Get is s[key].
func (s *String) Get(key Value) (Value, bool, error) {
	switch key := key.(type) {
	case *Site:
		if key.isLength {
			return Integer(s.Len()), true, nil
		}
	case *InvokeSite:
		return key.begin(s), true, nil
	case Int:
		if i := key.Int(); uint(i) < uint(s.Len()) {
			return s.CharAt(i), true, nil
		}
	}
	return index(s, key)
}

func index(v, key Value) (Value, bool, error) {
	switch key := key.(type) {
	case *Site:
		return key.getAny(v), true, nil
	case *MethodSite:
		return key.callee(v, key.getAny(v)), true, nil
	case *InvokeSite:
		return key.begin(v), true, nil
	case *CallSite:
		return key.run.callee(v, key.arguments), true, nil
	case *PrivateName:
		return key.get(v), true, nil
	}
	r := runOf(v)
	if r == nil {
		r = runOf(key)
	}
	switch {
	case r != nil:
		return r.GetComputed(v, key), true, nil
	case IsNullish(v):
		return nil, false, runlessError{v, fmt.Sprintf("Cannot read properties of %s (reading '%s')", primitiveText(v), primitiveText(key))}
	}
	// The prototypes of numbers and booleans are frozen, and have no such key.
	return Undefined, true, nil
}

// SetKey is o[key] = v.
func (o *Object) SetKey(key, v Value) error {
	switch key := key.(type) {
	case *Site:
		key.set(o, v)
	case *FieldSite:
		key.define(o, v)
	case Int:
		o.SetIndex(key.Int(), v)
	default:
		return setIndex(o, key, v)
	}
	return nil
}

func setIndex(target, key, v Value) error {
	switch key := key.(type) {
	case *Site:
		key.run.Set(target, key.key, v)
		return nil
	case *PrivateName:
		key.set(target, v)
		return nil
	}
	r := runOf(target)
	if r == nil {
		r = runOf(key)
	}
	switch {
	case r != nil:
		r.SetComputed(target, key, v)
		return nil
	case IsNullish(target):
		return runlessError{target, fmt.Sprintf("Cannot set properties of %s (setting '%s')", primitiveText(target), primitiveText(key))}
	}
	return runlessError{target, fmt.Sprintf("Cannot create property '%s' on %s '%s'", primitiveText(key), TypeOf(target), primitiveText(target))}
}

// A runlessError stands for a TypeError that an instruction raises when
// none of its operands has a run to make the error in.
type runlessError struct {
	owner   Value // of the property
	message string
}

func (e runlessError) Error() string { return e.message }

// GetComputed is v[key] for a key that the program computed.
func (r *Run) GetComputed(v, key Value) Value {
	if IsNullish(v) {
		return r.Get(v, Key(r.Show(key)))
	}
	o, isObject := v.(*Object)
	if i, ok := key.(Int); ok && isObject {
		element, found := o.Element(i.Int())
		if !found {
			r.lastMiss = Miss{Owner: v, Index: i.Int()}
		}
		return element
	}
	k := r.ToKey(key)
	var result Value
	if r.IsGuarded(v, k) {
		result = Undefined
		if p, ok := o.Own(k); ok {
			result = r.Read(p, o)
		}
	} else {
		result = r.Get(v, k)
	}
	if IsUndefined(result) {
		r.lastMiss = Miss{Owner: v, Key: k}
	}
	return result
}

// SetComputed is target[key] = v for a key that the program computed.
func (r *Run) SetComputed(target, key, v Value) {
	if IsNullish(target) {
		r.Set(target, Key(r.Show(key)), v)
	}
	k := r.ToKey(key)
	o, isObject := target.(*Object)
	if r.IsGuarded(target, k) {
		o.setAsReceiver(k, v)
		return
	}
	if isObject && o.class == ClassObject && o.flags&^isPrototype == 0 {
		slot := o.shape.find(r, k)
		if slot >= 0 && o.shape.fields[slot].flags&Writable != 0 {
			o.slots[slot] = v
			return
		}
		if slot < 0 && len(o.slots) >= maxComputedFields {
			o.shape = o.shape.own(r)
		}
	}
	r.Set(target, k, v)
}

// IsGuarded reports whether the confined dialect treats the key as an own key
// of plain data, which v then is. It throws if v is anything else.
func (r *Run) IsGuarded(v Value, key Key) bool {
	if !r.Confined || dialect.Properties.Find(string(key)) == nil {
		return false
	}
	if o, ok := v.(*Object); !ok || o.class > ClassArray || o.IsBuiltin() {
		panic(r.Refuse(ErrorPrototype, dialect.ComputedKey.FailureOf(fmt.Sprintf("The key %q on anything but plain data", string(key)))))
	}
	return true
}
