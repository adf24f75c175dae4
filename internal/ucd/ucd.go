// Package ucd holds the character properties and letter cases of the version of
// Unicode that Node 24 has, which is newer and fuller than Go's. Nothing is
// decoded until it is asked for, and callers may not change what they get.
//
// Each row of the table is "names:numbers", in base 36. A property's numbers
// are the steps from one edge of its ranges to the next. The rows whose names
// start with @ list words of code points: a character and what it maps to, or
// the characters that a regular expression takes for equal.
package ucd

import (
	_ "embed" // for the table
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:generate sh -c "go run ./generate > table.txt"
//go:embed table.txt
var table string

// Range is the code points from Lo to Hi, both included.
type Range struct{ Lo, Hi rune }

// Contains reports whether r is in one of the sorted ranges.
func Contains(ranges []Range, r rune) bool {
	for len(ranges) > 0 {
		switch mid := len(ranges) / 2; {
		case r < ranges[mid].Lo:
			ranges = ranges[:mid]
		case r > ranges[mid].Hi:
			ranges = ranges[mid+1:]
		default:
			return true
		}
	}
	return false
}

// lazy is a value that is built at its first use and costs nothing before.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(build func() T) T {
	l.once.Do(func() { l.value = build() })
	return l.value
}

type row struct {
	text   string
	ranges lazy[[]Range]
}

var rows lazy[map[string]*row]

func findRow(name string) *row {
	return rows.get(func() map[string]*row {
		byName := make(map[string]*row, 1000)
		_, body, _ := strings.Cut(table, "\n")
		for line := range strings.Lines(body) {
			names, text, _ := strings.Cut(strings.TrimSpace(line), ":")
			r := &row{text: text}
			for name := range strings.SplitSeq(names, " ") {
				byName[name] = r
			}
		}
		return byName
	})[name]
}

func numbers(text string) (list []rune) {
	for field := range strings.SplitSeq(text, ",") {
		n, _ := strconv.ParseInt(field, 36, 32)
		list = append(list, rune(n))
	}
	return list
}

// Property returns the sorted ranges of a binary property ("Emoji"), a general
// category ("gc=Lu"), a script ("sc=Greek") or its extensions ("scx=Grek").
func Property(name string) ([]Range, bool) {
	r := findRow(name)
	if r == nil || name[0] == '@' {
		return nil, false
	}
	return r.ranges.get(func() (ranges []Range) {
		steps, at := numbers(r.text), rune(0)
		for ; len(steps) >= 2; steps = steps[2:] {
			ranges = append(ranges, Range{at + steps[0], at + steps[0] + steps[1] - 1})
			at += steps[0] + steps[1]
		}
		return slices.Clip(ranges)
	}), true
}

// Is reports whether r has the property.
func Is(property string, r rune) bool {
	ranges, _ := Property(property)
	return Contains(ranges, r)
}

// An Entry relates a character to others.
type Entry struct {
	Char   rune
	Others []rune
}

// A Mapping is a list of entries, sorted by character.
type Mapping []Entry

// From returns the entries of r and of the characters after it.
func (m Mapping) From(r rune) Mapping {
	lo, hi := 0, len(m)
	for lo < hi {
		if mid := (lo + hi) / 2; m[mid].Char < r {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return m[lo:]
}

// Of returns what r is related to, or nil.
func (m Mapping) Of(r rune) []rune {
	if m = m.From(r); len(m) > 0 && m[0].Char == r {
		return m[0].Others
	}
	return nil
}

var upper, lower, equalUnits, equalPoints lazy[Mapping]

// Upper maps a character to its upper case, where that differs.
func Upper() Mapping { return upper.get(func() Mapping { return conversions("@toUpperCase") }) }

// Lower maps a character to its lower case, where that differs.
func Lower() Mapping { return lower.get(func() Mapping { return conversions("@toLowerCase") }) }

// CaseVariants maps a character to all that match it under the flag i, itself
// among them and in order, with or without the flag u.
func CaseVariants(unicode bool) Mapping {
	if unicode {
		return equalPoints.get(func() Mapping { return classes("@iu") })
	}
	return equalUnits.get(func() Mapping { return classes("@i") })
}

func conversions(name string) (m Mapping) {
	for word := range strings.SplitSeq(findRow(name).text, " ") {
		chars := numbers(word)
		m = append(m, Entry{chars[0], chars[1:]})
	}
	return m
}

func classes(name string) (m Mapping) {
	for word := range strings.SplitSeq(findRow(name).text, " ") {
		chars := numbers(word)
		for _, c := range chars {
			m = append(m, Entry{c, chars})
		}
	}
	slices.SortFunc(m, func(a, b Entry) int { return int(a.Char - b.Char) })
	return m
}
