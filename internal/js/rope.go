package js

import "unsafe"

// shortestRope is the length below which joining by a copy is cheaper.
const shortestRope = 64

// Concat returns a followed by b, in constant time and memory.
func (r *Run) Concat(a, b *String) *String {
	length := a.Len() + b.Len()
	switch {
	case a.Len() == 0:
		return b
	case b.Len() == 0:
		return a
	case length < shortestRope && !startsWithSecondHalf(b.Text()):
		text := Make[byte](r, len(a.Text())+len(b.text))
		copy(text[copy(text, a.text):], b.text)
		return r.newString(unsafe.String(&text[0], len(text)), length)
	}
	r.CheckLength(length)
	rope := r.newLongString(length)
	rope.more.left, rope.more.right = a, b
	return rope
}

// CheckLength throws if a string of that many units cannot exist.
func (r *Run) CheckLength(units int) {
	if units > MaxStringLength {
		panic(r.RangeError("Invalid string length"))
	}
}

func (s *String) isRope() bool { return s.more != nil && s.more.left != nil }

// flatten copies the leaves of a rope into one buffer. If the first leaf is
// itself a flattened rope, its buffer is extended in place, so that a loop that
// appends to a string and then reads it stays linear.
func (s *String) flatten() {
	r := s.run
	var pending []*String
	descend := func(node *String) *String {
		for ; node.isRope(); node = node.more.left {
			r.Work(1)
			pending = Append(r, pending, node.more.right)
		}
		return node
	}
	first := descend(s)
	b := Builder{run: r}
	if first.ownsTail() && !endsInFirstHalf(first.text) {
		b.text = *first.more.tail
		first.more.tail = nil
	} else {
		b.Grow(s.more.length)
		b.Add(first.text)
	}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		b.Add(descend(next).text)
	}
	s.text = unsafe.String(unsafe.SliceData(b.text), len(b.text))
	s.more.left, s.more.right, s.more.tail = nil, nil, &b.text
}

func (s *String) ownsTail() bool { return s.more != nil && s.more.tail != nil }
