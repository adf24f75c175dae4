package js

import "cmp"

// Half of a surrogate pair has other bytes alone than in its pair. So a string that is cut
// inside a pair cannot share the bytes of its source, and one that ends in a first half
// cannot be extended in place. Such a string stays a rope, ((first, middle), last), with
// the halves as leaves of their own. Whatever reads only a part of it looks into the
// middle, and only Text copies it all.

// Pieces returns the string as a flat middle, and the half of a pair that is kept apart
// before it and after it, or "". The middle is the string itself unless there is such a half.
func (s *String) Pieces() (first, middle, last *String) {
	first, last = &s.run.empty, &s.run.empty
	if !s.isRope() {
		return first, s, last
	}
	if s.setLastHalfApart() {
		s, last = s.more.left, s.more.right
	}
	if s.isRope() && s.more.left.Len() == 1 && startsWithSecondHalf(s.more.left.text) {
		first, s = s.more.left, s.more.right
	}
	s.Text()
	return first, s, last
}

// hasLooseHalf reports whether Pieces would return a half. If not, the string is now flat.
func (s *String) hasLooseHalf() bool {
	_, middle, _ := s.Pieces()
	return middle != s
}

// setLastHalfApart reports whether the rope ends in a first half, and makes that its right side.
func (s *String) setLastHalfApart() bool {
	r, leaf := s.run, s.more.right
	for leaf.isRope() { // flatten is about to pay for these
		leaf = leaf.more.right
	}
	if !endsInFirstHalf(leaf.text) {
		return false
	}
	if right := s.more.right; right.Len() > 1 {
		right.Text()
		s.more.left = r.Concat(s.more.left, right.Slice(0, right.Len()-1))
		s.more.right = right.CharAt(right.Len() - 1)
	}
	return true
}

// cut is Slice for a flat string, from or to the inside of a pair. Start and end are
// the nearest places around the slice.
func (s *String) cut(from, to int, start, end place) *String {
	const pairBytes = 4
	r := s.run
	first, last := &r.empty, &r.empty
	inStart, inEnd := start, end
	if start.unit < from {
		first = r.FromRune(secondUnit(s.text[start.offset:]))
		inStart = place{from + 1, start.offset + pairBytes}
	}
	if end.unit > to {
		inEnd = place{to - 1, end.offset - pairBytes}
		pair, _ := DecodeRune(s.text[inEnd.offset:])
		last = r.FromRune(firstUnit(pair))
	}
	if to-from < shortestRope {
		return r.Concat(r.Concat(first, s.between(inStart, inEnd)), last)
	}
	source := s.between(start, end)
	part := r.Concat(r.Concat(first, source.Slice(inStart.unit-start.unit, inEnd.unit-start.unit)), last)
	v := part.view()
	v.source, v.skipped = source, from-start.unit
	return part
}

// slicePieces is Slice for a string that has a loose half.
func (s *String) slicePieces(from, to int) *String {
	if v := s.more.wide; v != nil && v.source != nil {
		return v.source.Slice(v.skipped+from, v.skipped+to)
	}
	first, middle, last := s.Pieces()
	part := &s.run.empty
	for _, piece := range [...]*String{first, middle, last} {
		part = s.run.Concat(part, piece.Slice(max(from, 0), min(to, piece.Len())))
		from, to = from-piece.Len(), to-piece.Len()
	}
	return part
}

// atPieces is At for a string that has a loose half.
func (s *String) atPieces(i int) uint16 {
	first, middle, last := s.Pieces()
	switch {
	case i < first.Len():
		return first.At(0)
	case i < first.Len()+middle.Len():
		return middle.At(i - first.Len())
	}
	return last.At(0)
}

// compareUnits is Compare where either string has a loose half.
func (s *String) compareUnits(t *String) int {
	for i := range min(s.Len(), t.Len()) {
		if i%16 == 0 {
			s.run.Work(1)
		}
		if order := cmp.Compare(s.At(i), t.At(i)); order != 0 {
			return order
		}
	}
	return s.Len() - t.Len()
}
