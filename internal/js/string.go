package js

import (
	"strings"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/diag"
)

// MaxStringLength is V8's limit, in UTF-16 units.
const MaxStringLength = 1<<29 - 24

const (
	stringBytes     = 32
	longStringBytes = 80
	// pieceBytes is how much of a text is read between two looks at the meter.
	pieceBytes = 1 << 16
)

// A String is a sequence of UTF-16 units. It is kept as WTF-8: UTF-8 in which
// half of a surrogate pair has three bytes of its own, and a whole pair is
// always one character of four. So equal strings have equal bytes, and most
// work is done by Go's own string functions.
type String struct {
	text string
	run  *Run
	more *stringExtra // nil for flat ASCII, whose bytes are its units
}

type stringExtra struct {
	length      int
	left, right *String // the halves of a rope that is not yet flat
	tail        *[]byte // the buffer that text is the start of, if it has room
	wide        *wideView
}

// commonStrings are those that a run makes only once.
type commonStrings struct {
	empty      String
	characters *[utf8.RuneSelf]*String // nil until one is needed
	listed     *[listedKeys]*String    // likewise
	appending  appending
}

func (r *Run) newString(text string, length int) *String {
	if length == len(text) {
		switch length {
		case 0:
			return &r.empty
		case 1:
			return r.character(text[0])
		}
		r.Alloc(stringBytes)
		s := oneWhileSpare(r, &r.slabs.strings)
		s.text, s.run = text, r
		return s
	}
	s := r.newLongString(length)
	s.text = text
	return s
}

func (r *Run) newLongString(length int) *String {
	r.Alloc(longStringBytes)
	both := &struct {
		String
		stringExtra
	}{}
	both.run, both.more, both.length = r, &both.stringExtra, length
	return &both.String
}

func (r *Run) character(c byte) *String {
	if r.characters != nil && r.characters[c] != nil {
		return r.characters[c]
	}
	return r.newCharacter(c)
}

func (r *Run) newCharacter(c byte) *String {
	if r.characters == nil {
		r.characters = new([utf8.RuneSelf]*String)
	}
	r.characters[c] = &String{text: string(rune(c)), run: r}
	return r.characters[c]
}

// Str returns a string for newly made WTF-8 text, and charges its bytes. For
// text that may be long, use a [Builder], which charges beforehand.
func (r *Run) Str(text string) *String {
	r.Alloc(len(text))
	return r.Shared(text)
}

// Shared returns a string for WTF-8 text whose bytes are already paid for: a
// constant, or a part of another string.
func (r *Run) Shared(text string) *String {
	return r.newString(text, r.CountUnits(text))
}

// CountUnits is [UnitCount], charged.
func (h *heap) CountUnits(text string) (units int) {
	for len(text) > pieceBytes {
		piece := diag.Prefix(text, pieceBytes)
		h.Scan(len(piece))
		units, text = units+UnitCount(piece), text[len(piece):]
	}
	h.Scan(len(text))
	return units + UnitCount(text)
}

// ASCII is Shared for text that is known to be ASCII.
func (r *Run) ASCII(text string) *String { return r.newString(text, len(text)) }

// Foreign returns a string for text from outside, which need not be UTF-8.
func (r *Run) Foreign(text string) *String {
	r.Scan(len(text))
	if !utf8.ValidString(text) { // a paused program's log may hold such bytes, so how they read cannot change
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return r.Str(text)
}

// Len returns the number of UTF-16 units.
func (s *String) Len() int {
	if s.more == nil {
		return len(s.text)
	}
	return s.more.length
}

// Text returns the string as WTF-8.
func (s *String) Text() string {
	if s.more != nil && s.more.left != nil {
		s.flatten()
	}
	return s.text
}

// FirstByte returns the start of Text, unless the string is empty or not yet flat.
func (s *String) FirstByte() (c byte, known bool) {
	if s.text == "" {
		return 0, false
	}
	return s.text[0], true
}

// IsASCII reports whether the bytes of Text are the string's units.
func (s *String) IsASCII() bool { return s.more == nil || s.isLongASCII() }

func (s *String) isLongASCII() bool {
	if s.isRope() && s.hasLooseHalf() {
		return false
	}
	return len(s.text) == s.more.length
}

// UTF8 returns the string with U+FFFD for each half of a surrogate pair.
func (s *String) UTF8() string {
	if s.IsWellFormed() {
		return s.text
	}
	b := s.run.NewBuilder(len(s.Text()))
	for rest := s.text; rest != ""; {
		c, size := DecodeRune(rest)
		if IsSurrogate(c) {
			c = utf8.RuneError
		}
		b.Rune(c)
		rest = rest[size:]
	}
	return b.Text()
}

// CharAt returns the string of the one unit at index i.
func (s *String) CharAt(i int) *String {
	unit := s.At(i)
	if unit < utf8.RuneSelf {
		return s.run.character(byte(unit))
	}
	return s.run.FromRune(rune(unit))
}

// FromRune returns the string of one code point or one half of a pair.
func (r *Run) FromRune(c rune) *String {
	if c < utf8.RuneSelf {
		return r.character(byte(c))
	}
	return r.Str(string(AppendRune(make([]byte, 0, utf8.UTFMax), c)))
}

func (s *String) between(start, end place) *String {
	part := s.run.newString(s.part(start.offset, end.offset), end.unit-start.unit)
	s.shareWith(part, start)
	return part
}

func (s *String) part(from, to int) string { return s.run.Part(s.text, s.text[from:to]) }

// Slice returns the units from index from up to index to, both in range.
func (s *String) Slice(from, to int) *String {
	if from == 0 && to == s.Len() {
		return s
	}
	if from >= to {
		return &s.run.empty
	}
	if s.IsASCII() {
		return s.run.newString(s.part(from, to), to-from)
	}
	if s.isRope() {
		return s.slicePieces(from, to)
	}
	start, end := s.placeBefore(from), s.placeBefore(to)
	if end.unit < to {
		end = walk(s.text, end, to+1)
	}
	if start.unit < from || end.unit > to {
		return s.cut(from, to, start, end)
	}
	return s.between(start, end)
}

// Equal reports whether two strings have the same units.
func (s *String) Equal(t *String) bool {
	if s == t {
		return true
	}
	if s.Len() != t.Len() {
		return false
	}
	if n := s.Len(); n > 64 {
		s.run.Scan(n / 4)
	}
	return s.Text() == t.Text()
}

// Compare orders two strings by their UTF-16 units.
func (s *String) Compare(t *String) int {
	if (s.isRope() || t.isRope()) && (s.hasLooseHalf() || t.hasLooseHalf()) {
		return s.compareUnits(t)
	}
	a, b := s.text, t.text
	n := min(len(a), len(b))
	s.run.Scan(n)
	if s.IsASCII() || t.IsASCII() {
		return strings.Compare(a, b)
	}
	i := 0
	for i+64 <= n && a[i:i+64] == b[i:i+64] {
		i += 64
	}
	for i < n && a[i] == b[i] {
		i++
	}
	if i == n {
		return len(a) - len(b)
	}
	for !utf8.RuneStart(a[i]) {
		i--
	}
	x, _ := DecodeRune(a[i:])
	y, _ := DecodeRune(b[i:])
	if firstUnit(x) != firstUnit(y) {
		return int(firstUnit(x) - firstUnit(y))
	}
	// Two pairs with one first half, or a pair and that half alone.
	return int(secondUnit(a[i:]) - secondUnit(b[i:]))
}
