package regex

import (
	"errors"
	"slices"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/dialect"
	"github.com/codemode/codemode/internal/meter"
)

// This file finds in a pattern what the confined dialect refuses.

// Unsafe returns why the confined dialect refuses a pattern that Check accepts, or nil.
func Unsafe(pattern, flags string) *diag.Error {
	parsed, _ := ParseFlags(flags)
	_, err := parseConfined(meter.Unlimited(), pattern, parsed, true)
	refusal, _ := errors.AsType[*diag.Error](err)
	return refusal
}

// CompileConfined is Compile for the confined dialect.
func CompileConfined(m *meter.Meter, pattern string, flags Flags) (*Program, error) {
	t, err := parseConfined(m, pattern, flags, false)
	if err != nil {
		return nil, err
	}
	chains := chainFinder{meter: m}
	chains.walk(t.root, nil)
	program := compile(m, t)
	program.chain = chains.longest
	return program, nil
}

// CheckInput returns why the program may not run on so many characters, or nil.
func (p *Program) CheckInput(length int) *diag.Error {
	if p.chain < 0 {
		return nil
	}
	return dialect.CheckInput(p.chain, length)
}

func parseConfined(m *meter.Meter, pattern string, flags Flags, syntaxOnly bool) (*tree, error) {
	refuse := func(fault *dialect.PatternFault) (*tree, error) {
		return nil, fault.FailureOf(quote(diag.Clip(pattern, 80), flags))
	}
	if longerThan(pattern, dialect.LongestPattern) {
		return refuse(&dialect.LongPattern)
	}
	t, err := parse(m, pattern, flags, syntaxOnly)
	if err != nil {
		return nil, err
	}
	under := func(outer, inner func(*node) bool) bool {
		return t.root.contains(func(n *node) bool {
			return outer(n) && n.children[0].contains(func(n *node) bool { m.Work(1); return inner(n) })
		})
	}
	switch {
	case t.hasReference:
		return refuse(&dialect.Backreference)
	case under(isRepeated, isUnbounded):
		return refuse(&dialect.NestedRepeat)
	case under(isUnbounded, isAlternation):
		return refuse(&dialect.RepeatedAlternation)
	}
	return t, nil
}

func isRepeated(n *node) bool { return n.kind == repeatNode && n.max > 1 }

func isUnbounded(n *node) bool { return n.kind == repeatNode && n.max == unbounded }

func isAlternation(n *node) bool { return n.kind == alternationNode }

// longerThan reports whether text has more than n UTF-16 code units.
func longerThan(text string, n int) bool {
	for i := 0; i < len(text) && n >= 0; i++ {
		switch {
		case text[i] >= 0xF0:
			n -= 2
		case text[i]&0xC0 != 0x80:
			n--
		}
	}
	return n < 0
}

// A chainFinder measures the longest chain: unbounded atoms in a row whose sets
// overlap, where the earlier could also match whatever must stand between them.
type chainFinder struct {
	meter   *meter.Meter
	longest int
}

// A link is an unbounded atom that could have matched everything since it.
type link struct {
	atom   *node
	set    charSet
	length int // of the longest chain that ends in it
}

// walk returns the links that are open after n, given those open before it.
func (f *chainFinder) walk(n *node, open []link) []link {
	switch n.kind {
	case textNode, setNode:
		n.eachCharacter(func(set charSet) { open = f.overlapping(open, set) })
	case sequenceNode, groupNode:
		for _, child := range n.children {
			open = f.walk(child, open)
		}
	case alternationNode:
		var after []link
		for _, child := range n.children {
			after = f.merge(after, f.walk(child, open))
		}
		return after
	case lookNode:
		f.walk(n.children[0], open)
	case repeatNode:
		after := f.walk(n.children[0], open)
		if n.min == 0 {
			after = f.merge(after, open)
		}
		if n.max == unbounded {
			after = f.merge(after, []link{f.link(n, open)})
		}
		return after
	}
	return open
}

func (f *chainFinder) link(atom *node, open []link) link {
	l := link{atom: atom, length: 1}
	atom.contains(func(n *node) bool {
		n.eachCharacter(func(set charSet) { l.set.addSet(f.meter, set) })
		return false
	})
	l.set.tidy(f.meter)
	for _, earlier := range f.overlapping(open, l.set) {
		l.length = max(l.length, earlier.length+1)
	}
	f.longest = max(f.longest, l.length)
	return l
}

func (f *chainFinder) overlapping(open []link, set charSet) []link {
	apart := func(l link) bool { return !l.set.overlaps(f.meter, set) }
	if !slices.ContainsFunc(open, apart) {
		return open
	}
	return slices.DeleteFunc(slices.Clone(open), apart)
}

func (f *chainFinder) merge(a, b []link) []link {
	if len(a) == 0 {
		return b
	}
	f.meter.Work(len(a) + len(b) + len(a)*len(b)/8)
	merged := slices.Clip(a)
	for _, l := range b {
		if !slices.ContainsFunc(a, func(k link) bool { return k.atom == l.atom }) {
			merged = append(merged, l)
		}
	}
	return merged
}
