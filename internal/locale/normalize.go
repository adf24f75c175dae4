package locale

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/codemode/codemode/internal/meter"
)

// Normalize gives the normal form of a text, in pieces. Bytes that are not UTF-8 stay as they are.
func Normalize(m *meter.Meter, form norm.Form, text string, emit func(piece string)) {
	const usual = 1024
	for text != "" {
		end := min(len(text), usual)
		for end < len(text) && (!utf8.RuneStart(text[end]) || !form.PropertiesString(text[end:]).BoundaryBefore()) {
			m.Work(1)
			end++
		}
		piece, normal := text[:end], ""
		if end < 2*usual {
			m.Work(10 + 2*end)
			normal = form.String(piece)
		}
		// The library breaks up a run of over 30 marks with a joiner, which Node does not.
		if normal == "" || strings.Count(normal, norm.GraphemeJoiner) != strings.Count(piece, norm.GraphemeJoiner) {
			normal = normalizeByCharacter(m, form, piece)
		}
		emit(normal)
		text = text[end:]
	}
}

// A character of a text that is being normalized. A byte that is not UTF-8 has the code rawByte + itself.
type character struct {
	code  rune
	class uint8 // its combining class, which is 0 unless it is a mark
	place int
}

const rawByte = unicode.MaxRune + 1

// normalizeByCharacter takes the three steps of UAX #15, and asks the library only about characters and pairs.
func normalizeByCharacter(m *meter.Meter, form norm.Form, text string) string {
	apart := norm.NFD
	if form == norm.NFKC || form == norm.NFKD {
		apart = norm.NFKD
	}
	characters := decompose(m, apart, text)
	orderMarks(m, characters)
	if form != apart {
		characters = compose(m, characters)
	}
	var normal []byte
	for _, c := range characters {
		m.Work(1)
		if c.code >= rawByte {
			normal = append(normal, byte(c.code-rawByte))
		} else {
			normal = utf8.AppendRune(normal, c.code)
		}
	}
	return string(normal)
}

func decompose(m *meter.Meter, form norm.Form, text string) (characters []character) {
	add := func(code rune, class uint8) {
		m.Work(12)
		m.Alloc(40)
		characters = append(characters, character{code, class, len(characters)})
	}
	for at, c := range text {
		if c == utf8.RuneError && !strings.HasPrefix(text[at:], string(c)) {
			add(rawByte+rune(text[at]), 0)
			continue
		}
		parts := form.String(string(c))
		for at, part := range parts {
			add(part, form.PropertiesString(parts[at:]).CCC())
		}
	}
	return characters
}

func orderMarks(m *meter.Meter, characters []character) {
	for len(characters) > 0 {
		n := 0
		for n < len(characters) && characters[n].class != 0 {
			m.Work(1)
			n++
		}
		slices.SortFunc(characters[:n], func(a, b character) int {
			m.Work(1)
			return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.place, b.place))
		})
		characters = characters[max(n, 1):]
	}
}

func compose(m *meter.Meter, characters []character) []character {
	kept, starter := characters[:0], -1
	for _, c := range characters {
		m.Work(1)
		last := len(kept) - 1
		if starter >= 0 && (starter == last || kept[last].class < c.class) {
			m.Work(20)
			if joined := []rune(norm.NFC.String(string([]rune{kept[starter].code, c.code}))); len(joined) == 1 {
				kept[starter].code = joined[0]
				continue
			}
		}
		if c.class == 0 {
			starter = len(kept)
		}
		kept = append(kept, c)
	}
	return kept
}
