package rt

import (
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/js"
)

// BeginsLike is the set of the first bytes of some strings. begins_like[v] is false
// only if v is none of those strings.
type BeginsLike [4]uint64

// Add adds a string that is not empty.
func (c *BeginsLike) Add(text string) { c[text[0]/64] |= 1 << (text[0] % 64) }

func (c *BeginsLike) has(first byte) bool { return c[first/64]>>(first%64)&1 != 0 }

// Link implements Constant.
func (c BeginsLike) Link(*js.Run) js.Value { return &initials{set: c} }

type initials struct {
	js.Opaque
	set BeginsLike
}

func (i *initials) Get(v js.Value) (js.Value, bool, error) {
	s, ok := v.(*js.String)
	if !ok {
		return starlark.False, true, nil
	}
	c, known := s.FirstByte()
	return starlark.Bool(!known || i.set.has(c)), true, nil
}

// IsOther is such a set too. is_other[s][i] is true only if s is a string whose
// character at i is none of those strings. No code may run between the two indexes.
type IsOther BeginsLike

// Link implements Constant.
func (c IsOther) Link(*js.Run) js.Value { return &otherText{set: BeginsLike(c)} }

type (
	otherText struct {
		js.Opaque
		set  BeginsLike
		text *js.String // nil if it is no string
	}
	otherIndex otherText
)

func (o *otherText) Get(v js.Value) (js.Value, bool, error) {
	o.text, _ = v.(*js.String)
	return (*otherIndex)(o), true, nil
}

func (o *otherIndex) Get(v js.Value) (js.Value, bool, error) {
	s := o.text
	o.text = nil
	i, isInt := v.(js.Int)
	if s == nil || !isInt || uint(i.Int()) >= uint(s.Len()) {
		return starlark.False, true, nil
	}
	unit := s.At(i.Int())
	return starlark.Bool(unit < utf8.RuneSelf && !o.set.has(byte(unit))), true, nil
}
