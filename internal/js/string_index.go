package js

import (
	"encoding/binary"
	"math/bits"
	"sort"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// A program counts in UTF-16 units, and a string is kept in bytes. The two agree in
// ASCII. For any other string this file converts between them, in about constant time:
//
//   - A place near either end, or near the last one that was asked for, is walked to.
//   - Any other is found in a unitTable, which is built once and only as far as needed.
//   - A long slice shares its string's table, and so does a string made by appending.

// A place is between two characters.
type place struct{ unit, offset int }

// A wideView is what a string that is not ASCII has learnt of itself.
type wideView struct {
	last  place
	looks int        // at single units, while there are no units
	units []uint16   // nil until all are needed
	table *unitTable // nil until it is needed
	start place      // of the string in the table's text
	// A long slice that cuts a pair has the units of source, after the skipped ones.
	source  *String
	skipped int
}

// A unitTable serves the strings that lie in one text. That may grow at its end.
type unitTable struct {
	text string
	// counts[i] is the number of units that start in the first i blocks.
	counts []int32
	// units has those of the text up to the offset encoded.
	units   []uint16
	encoded int
	// wellFormed is the length of a start of the text that has no half of a pair.
	wellFormed int
}

const (
	blockBytes = 128
	// nearUnits is how far it is quicker to walk than to look up.
	nearUnits = 256
)

func (s *String) view() *wideView {
	if s.more.wide == nil {
		s.run.Alloc(int(unsafe.Sizeof(wideView{})))
		s.more.wide = new(wideView)
	}
	return s.more.wide
}

func (s *String) table() *unitTable {
	v := s.view()
	if v.table == nil {
		s.run.Alloc(int(unsafe.Sizeof(unitTable{})))
		v.table = &unitTable{text: s.text}
	}
	return v.table
}

// shareWith lets a long part of s, which starts at that place, use the table of s.
func (s *String) shareWith(part *String, start place) {
	if part.more == nil || len(part.text) < smallBytes || unsafe.StringData(part.text) != unsafe.StringData(s.text[start.offset:]) {
		return
	}
	v := part.view()
	v.table = s.table()
	v.start = place{s.more.wide.start.unit + start.unit, s.more.wide.start.offset + start.offset}
}

// handOver extends the table of s to a flat string whose bytes start with those of s.
func (s *String) handOver(longer *String) {
	if s.more == nil || s.more.wide == nil {
		return
	}
	if t := s.more.wide.table; t != nil && len(t.text) == len(s.text) {
		t.text = longer.text
		longer.view().table = t
	}
}

// Units returns the string as UTF-16. The caller must not change the result.
func (s *String) Units() []uint16 {
	r := s.run
	if s.more == nil {
		return r.appendUnits(Make[uint16](r, len(s.text))[:0], s.text)
	}
	v := s.view()
	switch {
	case v.units != nil:
	case v.source != nil:
		v.units = v.source.Units()[v.skipped:][:s.Len()]
	case len(s.Text()) < smallBytes:
		v.units = r.appendUnits(Make[uint16](r, s.Len())[:0], s.text)
	default:
		t, end := s.table(), place{v.start.unit + s.Len(), v.start.offset + len(s.text)}
		if end.offset > t.encoded {
			t.units = r.appendUnits(Grow(r, t.units, end.unit-len(t.units)), t.text[t.encoded:end.offset])
			t.encoded = end.offset
		}
		v.units = t.units[v.start.unit:end.unit]
	}
	return v.units
}

// At returns the unit at index i, which must be in range.
func (s *String) At(i int) uint16 {
	if s.more == nil {
		return uint16(s.text[i])
	}
	if v := s.more.wide; v != nil && v.units != nil {
		return v.units[i]
	}
	return s.firstAt(i)
}

// firstAt is At for a string that has no units yet. They are made once looking up
// single ones has cost about as much.
func (s *String) firstAt(i int) uint16 {
	const unitsPerLook = 64
	if s.IsASCII() {
		return uint16(s.text[i])
	}
	if s.isRope() {
		return s.atPieces(i)
	}
	if i > 0 && i < s.Len()-1 {
		v := s.view()
		v.looks++
		if v.looks*unitsPerLook > s.Len() {
			return s.Units()[i]
		}
	}
	offset, inPair := s.Offset(i)
	if inPair {
		return uint16(secondUnit(s.text[offset:]))
	}
	c, _ := DecodeRune(s.text[offset:])
	return uint16(firstUnit(c))
}

// IsWellFormed reports whether the string has no half of a surrogate pair.
func (s *String) IsWellFormed() bool {
	if s.IsASCII() {
		return true
	}
	if s.isRope() { // it has a loose half
		return false
	}
	if len(s.text) >= smallBytes {
		t := s.table()
		end := s.more.wide.start.offset + len(s.text)
		if t.wellFormed < end {
			t.wellFormed += s.run.wellFormedLength(t.text[t.wellFormed:end])
		}
		if t.wellFormed >= s.more.wide.start.offset {
			return t.wellFormed >= end
		}
	}
	return s.run.wellFormedLength(s.text) == len(s.text)
}

// wellFormedLength returns the offset of the first half of a pair, or the text's length.
func (r *Run) wellFormedLength(text string) (at int) {
	const surrogateLead, surrogateNext = 0xED, 0xA0
	for at < len(text) {
		piece := text[at:min(at+pieceBytes, len(text))]
		n := strings.IndexByte(piece, surrogateLead)
		if n < 0 {
			n = len(piece)
		}
		r.Scan(n / 2)
		at += n
		if n < len(piece) {
			if text[at+1] >= surrogateNext {
				break
			}
			at += 3
		}
	}
	return at
}

// Offset returns the byte offset in a flat string's Text of the unit at index. If
// that unit is the second of a pair, it returns the pair's offset and true.
func (s *String) Offset(index int) (offset int, inPair bool) {
	if s.IsASCII() {
		return index, false
	}
	found := s.placeBefore(index)
	return found.offset, found.unit != index
}

// placeBefore returns the place before the character that has the unit at index.
func (s *String) placeBefore(index int) place {
	from := s.nearest(func(p place) int { return p.unit - index })
	if distance(from.unit-index) > nearUnits {
		t, start := s.table(), s.more.wide.start
		from = t.blockOfUnit(s.run, start.unit+index)
		from = place{max(from.unit-start.unit, 0), max(from.offset-start.offset, 0)}
	}
	s.run.Work(1 + distance(from.unit-index)/16)
	found := walk(s.text, from, index)
	s.remember(found)
	return found
}

// Index is the inverse of Offset, for an offset between characters.
func (s *String) Index(offset int) int {
	if s.IsASCII() {
		return offset
	}
	from := s.nearest(func(p place) int { return p.offset - offset })
	found := place{offset: offset}
	switch {
	case distance(from.offset-offset) > nearUnits:
		t, start := s.table(), s.more.wide.start
		found.unit = t.unitsBefore(s.run, start.offset+offset) - start.unit
	case from.offset <= offset:
		found.unit = from.unit + s.run.CountUnits(s.text[from.offset:offset])
	default:
		found.unit = from.unit - s.run.CountUnits(s.text[offset:from.offset])
	}
	s.remember(found)
	return found.unit
}

func distance(n int) int { return max(n, -n) }

// nearest returns the known place that is least far from some goal.
func (s *String) nearest(beyondGoal func(place) int) place {
	best := place{}
	if end := (place{s.Len(), len(s.text)}); beyondGoal(end) < -beyondGoal(best) {
		best = end
	}
	if v := s.more.wide; v != nil && distance(beyondGoal(v.last)) < distance(beyondGoal(best)) {
		best = v.last
	}
	return best
}

// remember spares a short string the memory.
func (s *String) remember(p place) {
	if s.more.wide != nil || len(s.text) > blockBytes {
		s.view().last = p
	}
}

// walk returns the place before the character that has the unit at index.
func walk(text string, p place, index int) place {
	for p.unit < index {
		if index-p.unit >= 8 && wordAt(text, p.offset)&highBits == 0 {
			p = place{p.unit + 8, p.offset + 8}
			continue
		}
		size := leadSize(text[p.offset])
		p = place{p.unit + 1 + size/4, p.offset + size}
	}
	for p.unit > index {
		p.offset--
		if utf8.RuneStart(text[p.offset]) {
			p.unit -= 1 + leadSize(text[p.offset])/4
		}
	}
	return p
}

// countOn adds the count of the next block, and reports whether there was a whole one.
func (t *unitTable) countOn(r *Run) bool {
	if t.counts == nil {
		t.counts = Make[int32](r, 1)
	}
	last := len(t.counts) - 1
	rest := t.text[last*blockBytes:]
	if len(rest) < blockBytes {
		return false
	}
	r.Scan(blockBytes)
	t.counts = Append(r, t.counts, t.counts[last]+int32(UnitCount(rest[:blockBytes])))
	return true
}

func (t *unitTable) unitsBefore(r *Run, offset int) int {
	block := offset / blockBytes
	for len(t.counts) <= block {
		t.countOn(r)
	}
	return int(t.counts[block]) + r.CountUnits(t.text[block*blockBytes:offset])
}

// blockOfUnit returns the first place in the block in which the unit's character starts.
func (t *unitTable) blockOfUnit(r *Run, unit int) place {
	for more := true; more && (t.counts == nil || int(t.counts[len(t.counts)-1]) <= unit); {
		more = t.countOn(r)
	}
	r.Work(4)
	block := sort.Search(len(t.counts), func(i int) bool { return int(t.counts[i]) > unit }) - 1
	p := place{int(t.counts[block]), block * blockBytes}
	for !utf8.RuneStart(t.text[p.offset]) {
		p.offset++
	}
	return p
}

const highBits = 0x8080808080808080

// wordAt returns eight bytes of the text, which must have them.
func wordAt(text string, offset int) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(text[offset:offset+8]), 8))
}

// UnitCount returns the number of UTF-16 units that start in WTF-8 text: one for each
// byte that is not 10xxxxxx, and another for each 11110xxx.
func UnitCount(text string) int {
	count, at := len(text), 0
	for ; at+8 <= len(text); at += 8 {
		if w := wordAt(text, at); w&highBits != 0 {
			count += bits.OnesCount64(w&(w<<1)&(w<<2)&(w<<3)&highBits) - bits.OnesCount64(w&^(w<<1)&highBits)
		}
	}
	for _, c := range []byte(text[at:]) {
		if c >= 0xF0 {
			count++
		} else if !utf8.RuneStart(c) {
			count--
		}
	}
	return count
}
