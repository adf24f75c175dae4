package provider

import (
	"slices"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// A restorer turns a model's input into the tool's: each field gets its own name
// again, and in strict mode one that is optional and null is left out. All else
// stays as it was spelt, so a number keeps its digits.
type restorer struct {
	isStrict bool
	// chosen keeps the work on a recursive union from growing exponentially.
	chosen map[choice]*shape
}

type choice struct {
	among *shape
	value jsontext.Value
}

func newRestorer(isStrict bool) restorer { return restorer{isStrict, map[choice]*shape{}} }

func (r restorer) restore(s *shape, value jsontext.Value) string {
	if s != nil && s.alternatives != nil {
		s = r.choose(s, value)
	}
	switch {
	case s != nil && value.Kind() == jsontext.Object:
		var restored object
		for key, member := range value.Members() {
			if f := s.fieldFor(key); !r.leavesOut(f, member) {
				restored.add(f.key, r.restore(f.shape, member))
			}
		}
		return restored.json()
	case s != nil && value.Kind() == jsontext.Array:
		var restored []string
		for element := range value.Elements() {
			restored = append(restored, r.restore(s.itemAt(len(restored)), element))
		}
		return arrayOf(restored, func(text string) string { return text })
	default:
		return value.Raw()
	}
}

func (r restorer) leavesOut(f field, value jsontext.Value) bool {
	return r.isStrict && !f.isRequired && value.Kind() == jsontext.Null
}

// fieldFor returns the field that a model's key names. One that the shape does
// not have counts as required, so that it is never dropped.
func (s *shape) fieldFor(key string) field {
	if i := s.indexOf(key); i >= 0 {
		return s.fields[i]
	}
	return field{slot: s.others, key: key, isRequired: true}
}

func (s *shape) indexOf(key string) int {
	return slices.IndexFunc(s.fields, func(f field) bool { return f.offeredKey == key })
}

func (s *shape) itemAt(i int) *shape {
	if i < len(s.tuple) {
		return s.tuple[i].shape
	}
	return s.items.shape
}

// choose returns the first alternative that the value was written for, or nil.
func (r restorer) choose(union *shape, value jsontext.Value) *shape {
	chosen, isKnown := r.chosen[choice{union, value}]
	if !isKnown {
		leaves := union.leaves()
		if i := slices.IndexFunc(leaves, func(leaf *shape) bool { return r.fits(leaf, value) }); i >= 0 {
			chosen = leaves[i]
		}
		r.chosen[choice{union, value}] = chosen
	}
	return chosen
}

// fits goes by types, keys and enums of strings, which is what tells alternatives apart.
func (r restorer) fits(s *shape, value jsontext.Value) bool {
	switch kind := value.Kind(); {
	case s == nil:
		return true
	case s.alternatives != nil:
		return r.choose(s, value) != nil
	case s.types == nil:
		return true
	case !s.has(typeNames[kind]):
		return kind == jsontext.Number && s.has("integer")
	case kind == jsontext.Object:
		return r.fitsObject(s, value)
	case kind == jsontext.Array:
		for i, element := range slices.Collect(value.Elements()) {
			if !r.fits(s.itemAt(i), element) {
				return false
			}
		}
		return true
	default:
		return s.enum == nil || slices.ContainsFunc(s.enum, func(allowed jsontext.Value) bool { return allowed.Kind() == kind && allowed.Text() == value.Text() })
	}
}

func (r restorer) fitsObject(s *shape, value jsontext.Value) bool {
	for key, member := range value.Members() {
		isStranger := s.indexOf(key) < 0 && s.others.shape == nil && (s.fields != nil || s.isClosed)
		if f := s.fieldFor(key); isStranger || !r.leavesOut(f, member) && !r.fits(f.shape, member) {
			return false
		}
	}
	return !slices.ContainsFunc(s.fields, func(f field) bool { return f.isRequired && !value.Get(f.offeredKey).Exists() })
}
