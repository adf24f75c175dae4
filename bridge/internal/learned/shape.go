package learned

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/lazy"
)

const (
	maxDepth  = 8
	maxFields = 100
	// sampled is how many elements of an array, or entries of a map, are looked at.
	sampled = 20
	// maxValues is how many values of one result are looked at, once each array has given one.
	maxValues = 5000
	// shapeBytes bounds a shape's text.
	shapeBytes = 1500
)

// kinds is a set of the kinds of value that have been seen at one place.
type kinds uint16

// These are stored, so a new one goes last.
const (
	object kinds = 1 << iota
	array
	text
	digits // a text that spells a number
	number
	boolean
	null
	absent  // a key was missing, or a result had no data
	unknown // it differs from result to result, or there is no room to say
)

// A shape has the keys and the types of some JSON values, and none of the values. It never changes.
type shape struct {
	Kinds  kinds   `json:"k"`
	Fields []field `json:"f,omitempty"`
	// Entry stands for the values of all keys that are data, such as IDs.
	Entry *shape `json:"m,omitempty"`
	// Element is nil if each array was empty.
	Element *shape `json:"e,omitempty"`
}

type field struct {
	Name  string `json:"n"`
	Shape *shape `json:"s"`
}

// A reader finds the shape of one result.
type reader struct {
	// asked has the texts of the call's input. A key that is one of them is data.
	asked map[string]bool
	card  *catalog.Card
	// defined has the words of the card, once they are needed.
	defined map[string]bool
	values  int
}

var numeral = lazy.Regexp(`^-?\d+(\.\d+)?$`)

func (r *reader) shapeOf(value jsontext.Value, depth int) *shape {
	r.values++
	switch kind := value.Kind(); {
	case (kind == jsontext.Array || kind == jsontext.Object) && (depth == 0 || r.values > 2*maxValues):
		return &shape{Kinds: unknown}
	case kind == jsontext.Array:
		return &shape{Kinds: array, Element: r.commonShape(value, depth-1)}
	case kind == jsontext.Object:
		return r.objectShape(value, depth-1)
	case kind == jsontext.String && numeral().MatchString(value.Text()):
		return &shape{Kinds: digits}
	case kind == jsontext.String:
		return &shape{Kinds: text}
	case kind == jsontext.Number:
		return &shape{Kinds: number}
	case kind == jsontext.Boolean:
		return &shape{Kinds: boolean}
	default:
		return &shape{Kinds: null}
	}
}

func (r *reader) commonShape(values jsontext.Value, depth int) (common *shape) {
	seen := 0
	for value := range values.Values() {
		common = merge(common, r.shapeOf(value, depth), false)
		seen++
		if seen == sampled || r.values > maxValues {
			break
		}
	}
	return common
}

func (r *reader) objectShape(value jsontext.Value, depth int) *shape {
	keys, dataKeys := 0, 0
	for key := range value.Members() {
		keys++
		if r.isData(key) {
			dataKeys++
		}
		if keys > maxFields {
			break
		}
	}
	if keys > maxFields || 2*dataKeys > keys {
		return &shape{Kinds: object, Entry: r.commonShape(value, depth)}
	}
	s := &shape{Kinds: object}
	for key, member := range value.Members() {
		if r.isData(key) {
			s.Entry = merge(s.Entry, r.shapeOf(member, depth), false)
		} else if s.field(key) == nil {
			s.Fields = append(s.Fields, field{key, r.shapeOf(member, depth)})
		}
	}
	if s.hasRecordsAlike() {
		return s.folded()
	}
	return s
}

// fieldName allows one short run of digits, as in sha256 or line1_text, and so no ID.
var fieldName = lazy.Regexp(`^[A-Za-z_$][A-Za-z_]*(\d{1,2}|256|512)?[A-Za-z_]*$`)

func (r *reader) isData(key string) bool {
	const longest = 32
	return len(key) > longest || !fieldName().MatchString(key) || r.asked[key]
}

// hasRecordsAlike is true of a map whose keys only look like fields, such as users by their names.
func (s *shape) hasRecordsAlike() bool {
	const fewest = 3
	differs := func(f field) bool {
		return len(f.Shape.Fields) == 0 || f.Shape.differsFrom(s.Fields[0].Shape)
	}
	return len(s.Fields) >= fewest && !slices.ContainsFunc(s.Fields, differs)
}

// folded takes all keys for data.
func (s *shape) folded() *shape {
	entry := s.Entry
	for _, f := range s.Fields {
		entry = merge(entry, f.Shape, false)
	}
	return &shape{Kinds: s.Kinds, Entry: entry, Element: s.Element}
}

func (s *shape) field(name string) *shape {
	if i := slices.IndexFunc(s.Fields, func(f field) bool { return f.Name == name }); i >= 0 {
		return s.Fields[i].Shape
	}
	return nil
}

// merge returns a shape that stands for both, either of which may be nil. If they are
// of different results, a place at which they have little in common becomes unknown.
func merge(a, b *shape, areResults bool) *shape {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case (a.Kinds|b.Kinds)&unknown != 0 || areResults && a.differsFrom(b):
		return &shape{Kinds: unknown | (a.Kinds|b.Kinds)&absent}
	}
	merged := &shape{Kinds: a.Kinds | b.Kinds, Entry: merge(a.Entry, b.Entry, areResults), Element: merge(a.Element, b.Element, areResults)}
	in := func(s *shape, name string) *shape {
		if found := s.field(name); found != nil || s.Kinds&object == 0 {
			return found
		}
		return &shape{Kinds: absent}
	}
	for _, f := range slices.Concat(a.Fields, b.Fields) {
		if merged.field(f.Name) == nil {
			merged.Fields = append(merged.Fields, field{f.Name, merge(in(a, f.Name), in(b, f.Name), areResults)})
		}
	}
	if len(merged.Fields) > maxFields {
		return merged.folded()
	}
	return merged
}

// differsFrom is true if each has keys of its own, and they share no more than half of all.
func (s *shape) differsFrom(other *shape) bool {
	shared := 0
	for _, f := range s.Fields {
		if other.field(f.Name) != nil {
			shared++
		}
	}
	return shared < min(len(s.Fields), len(other.Fields)) && 2*shared <= len(s.Fields)+len(other.Fields)-shared
}

// bounded returns the shape to the greatest depth at which its text is short enough.
func (s *shape) bounded() *shape {
	for depth := maxDepth; len(s.String()) > shapeBytes; depth-- {
		s = s.cut(depth)
	}
	return s
}

func (s *shape) cut(depth int) *shape {
	switch {
	case s == nil || s.Kinds&(object|array) == 0:
		return s
	case depth == 0:
		return &shape{Kinds: unknown | s.Kinds&absent}
	}
	kept := &shape{Kinds: s.Kinds, Entry: s.Entry.cut(depth - 1), Element: s.Element.cut(depth - 1)}
	for _, f := range s.Fields {
		kept.Fields = append(kept.Fields, field{f.Name, f.Shape.cut(depth - 1)})
	}
	return kept
}

// isKnown is false of a shape that says no more than that there is a list.
func (s *shape) isKnown() bool {
	return s != nil && s.Kinds&unknown == 0 && (s.Kinds&^absent != array || s.Element.isKnown())
}

// String returns the shape as a type of TypeScript.
func (s *shape) String() string {
	if s == nil || s.Kinds&unknown != 0 {
		return "unknown"
	}
	var types []string
	add := func(kind kinds, name string) {
		if s.Kinds&kind != 0 {
			types = append(types, name)
		}
	}
	add(object, s.objectType())
	element := s.Element.String()
	if s.Element.isUnion() {
		element = "(" + element + ")"
	}
	add(array, element+"[]")
	add(text, "string")
	if s.Kinds&text == 0 {
		add(digits, "string /* digits */")
	}
	add(number, "number")
	add(boolean, "boolean")
	add(null, "null")
	add(absent, "undefined")
	return strings.Join(types, " | ")
}

func (s *shape) isUnion() bool { return s != nil && bits.OnesCount16(uint16(s.Kinds)) > 1 }

func (s *shape) objectType() string {
	var members []string
	for _, f := range s.Fields {
		name, present := f.Name, *f.Shape
		if present.Kinds&absent != 0 {
			name += "?"
			present.Kinds &^= absent
		}
		members = append(members, name+": "+present.String())
	}
	if s.Entry != nil {
		members = append(members, "[key: string]: "+s.Entry.String())
	}
	if len(members) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(members, "; ") + " }"
}
