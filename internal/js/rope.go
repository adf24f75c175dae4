package js

import (
	"strconv"
	"unsafe"
)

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
	case b.Len() <= 2 && r.appending.add(r, a, b):
		longer := r.newString(unsafe.String(&r.appending.text[0], len(r.appending.text)), length)
		a.handOver(longer)
		return longer
	case length < shortestRope && !startsWithSecondHalf(b.Text()):
		text := Make[byte](r, len(a.Text())+len(b.text))
		copy(text[copy(text, a.text):], b.text)
		if b.Len() <= 2 {
			r.appending.note(a, text)
		}
		return r.newString(unsafe.String(&text[0], len(text)), length)
	}
	r.CheckLength(length)
	rope := r.newLongString(length)
	rope.more.left, rope.more.right = a, b
	return rope
}

// concatInt is Concat with a number's digits, which in a short result need no string of their own.
func (r *Run) concatInt(a *String, n int) *String {
	const mostDigits = len("-2147483648")
	if a.Len()+mostDigits >= shortestRope || a.isRope() {
		return r.Concat(a, r.ToString(Integer(n)))
	}
	digits := strconv.AppendInt(make([]byte, 0, mostDigits), int64(n), 10)
	text := Make[byte](r, len(a.text)+len(digits))
	copy(text[copy(text, a.text):], digits)
	return r.newString(unsafe.String(&text[0], len(text)), a.Len()+len(digits))
}

// appending is the text that a program last added a character to. A parser adds one
// after another, and each longer string can then share the bytes of the last.
type appending struct {
	text   []byte
	streak int // how many characters in a row
}

const (
	// shortestStreak is where room is first made for more characters.
	shortestStreak = 3
	// longestAppended bounds the room, which the run holds until the next streak.
	longestAppended = 1 << 18
)

func (p *appending) has(s *String) bool {
	return len(s.text) == len(p.text) && unsafe.StringData(s.text) == unsafe.SliceData(p.text) && len(s.text) > 0
}

// note is told of the text that was made by adding a character to s.
func (p *appending) note(s *String, text []byte) {
	if !p.has(s) {
		p.streak = 0
	}
	p.text = text
	p.streak++
}

// add appends the character, if s is the text and the streak is long enough.
func (p *appending) add(r *Run, s, character *String) bool {
	if p.streak < shortestStreak || !p.has(s) || startsWithSecondHalf(character.text) {
		return false
	}
	if size := len(p.text) + len(character.text); size > cap(p.text) {
		if size > longestAppended {
			return false
		}
		room := max(2*size, 32)
		r.Alloc(room)
		p.text = append(make([]byte, 0, room), p.text...)
	}
	if len(character.text) == 1 {
		p.text = append(p.text, character.text[0])
	} else {
		p.text = append(p.text, character.text...)
	}
	return true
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
	keepsFirst := !endsInFirstHalf(first.text) || !startsWithSecondHalf(pending[len(pending)-1].firstLeaf().text)
	b := Builder{run: r}
	if first.ownsTail() && keepsFirst {
		b.text = *first.more.tail
		first.more.tail = nil
	} else {
		b.Grow(s.Len())
		b.Add(first.text)
	}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		b.Add(descend(next).text)
	}
	s.text = unsafe.String(unsafe.SliceData(b.text), len(b.text))
	s.more.left, s.more.right, s.more.tail = nil, nil, &b.text
	if keepsFirst {
		first.handOver(s)
	}
}

func (s *String) firstLeaf() *String {
	for s.isRope() {
		s = s.more.left
	}
	return s
}

func (s *String) ownsTail() bool { return s.more != nil && s.more.tail != nil }
