package rt

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/js"
)

// BeginsLike is the set of the first bytes of some strings. begins_like[v] is false
// only if v is none of those strings.
type BeginsLike [4]uint64

// Add adds a string that is not empty.
func (c *BeginsLike) Add(text string) { c[text[0]/64] |= 1 << (text[0] % 64) }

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
	return starlark.Bool(!known || i.set[c/64]>>(c%64)&1 != 0), true, nil
}
