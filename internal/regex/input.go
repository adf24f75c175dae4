package regex

import (
	"unicode/utf16"
	"unicode/utf8"
)

// The functions of this file read the input. Those that match something return
// the position after it, or -1.

// ticksPerLookup is the price of a search in a table of Unicode.
const ticksPerLookup = 24

// splitsPair reports whether at lies inside what counts as one character.
func splitsPair[U unit](m *Matcher, text []U, at int) bool {
	return m.unicode && 0 < at && at < len(text) && isTrail(rune(text[at])) && isLead(rune(text[at-1]))
}

// read returns the character after at, or before it, and the position beyond it.
func read[U unit](m *Matcher, text []U, at int, backward bool) (c rune, beyond int) {
	switch {
	case backward && at == 0, !backward && at == len(text):
		return eof, -1
	case backward && splitsPair(m, text, at-1):
		return utf16.DecodeRune(rune(text[at-2]), rune(text[at-1])), at - 2
	case backward:
		return rune(text[at-1]), at - 1
	case splitsPair(m, text, at+1):
		return utf16.DecodeRune(rune(text[at]), rune(text[at+1])), at + 2
	}
	return rune(text[at]), at + 1
}

// step matches one character of set.
func step[U unit](m *Matcher, text []U, at int, set *charSet, backward bool) int {
	m.spend(ticksPerInstruction)
	c, beyond := read(m, text, at, backward)
	if c >= utf8.RuneSelf {
		m.ticks += ticksPerLookup
	}
	if beyond < 0 || !set.has(c) {
		return -1
	}
	return beyond
}

// span returns the end of the run of characters of set that begins at at, and
// goes on for at most limit code units.
func span[U unit](m *Matcher, text []U, at int, set *charSet, limit int32) int {
	end, ascii := at+min(int(limit), len(text)-at), set.ascii
	for at < end {
		window := text[at:min(end, at+batch)]
		n := 0
		for n < len(window) && window[n] < utf8.RuneSelf && ascii.has(rune(window[n])) {
			n++
		}
		m.spend(n)
		if at += n; n == len(window) {
			continue
		}
		if window[n] < utf8.RuneSelf {
			break
		}
		beyond := step(m, text, at, set, false)
		if beyond < 0 {
			break
		}
		at = beyond
	}
	return at
}

func matchText[U unit](m *Matcher, text []U, at int, in *instruction) int {
	want := in.node.text
	start, beyond := at, at+len(want)
	if in.backward {
		start = at - len(want)
		beyond = start
	}
	if start < 0 || start+len(want) > len(text) {
		return -1
	}
	for i, c := range text[start : start+len(want)] {
		if uint16(c) != want[i] {
			m.ticks += i
			return -1
		}
	}
	m.ticks += len(want)
	return beyond
}

func matchReference[U unit](m *Matcher, text []U, at int, in *instruction) int {
	from, to := int(m.registers[in.register]), int(m.registers[in.register+1])
	if from < 0 || to < 0 {
		return at
	}
	if in.backward {
		from, to = to, from
	}
	flags := in.node.flags
	for from != to {
		m.spend(ticksPerInstruction)
		var want, have rune
		want, from = read(m, text, from, in.backward)
		if have, at = read(m, text, at, in.backward); have == want {
			continue
		}
		m.ticks += 2 * ticksPerLookup
		if at < 0 || !flags.Has(IgnoreCase) || canonical(have, flags.FullUnicode()) != canonical(want, flags.FullUnicode()) {
			return -1
		}
	}
	return at
}

// holds tests an assertion.
func holds[U unit](text []U, at int, n *node) bool {
	switch n.kind {
	case startNode:
		return at == 0 || n.flags.Has(Multiline) && lineEnds.has(rune(text[at-1]))
	case endNode:
		return at == len(text) || n.flags.Has(Multiline) && lineEnds.has(rune(text[at]))
	}
	word := wordCharsOf(n.flags)
	before, after := at > 0 && word.has(rune(text[at-1])), at < len(text) && word.has(rune(text[at]))
	return before != after != n.negated
}
