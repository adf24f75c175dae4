package regex

import (
	"bytes"
	"math"
	"unicode/utf8"
	"unsafe"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/meter"
)

// A startRule tells where a match cannot begin.
type startRule struct {
	anchored bool
	// prefix is ASCII text that every match begins with.
	prefix []byte
	// run is the set of an unbounded repeat that the pattern begins with. If a
	// match fails at the start of such a run, it fails all along it.
	run *charSet
}

// longestPrefix keeps the search for a prefix linear.
const longestPrefix = 16

func findStartRule(code []instruction, t *tree) (rule startRule) {
	for code[0].op == opSave {
		code = code[1:]
	}
	switch in := &code[0]; in.op {
	case opAssert:
		rule.anchored = in.node.kind == startNode && !in.node.flags.Has(Multiline)
	case opText:
		for _, c := range in.node.text[:min(len(in.node.text), longestPrefix)] {
			if c >= utf8.RuneSelf {
				break
			}
			rule.prefix = append(rule.prefix, byte(c))
		}
	case opGreedy, opLazy:
		if in.max == unbounded && !t.hasReference {
			rule.run = in.set
		}
	}
	return rule
}

// A Matcher runs programs, one at a time, and keeps its memory between them.
type Matcher struct {
	Meter *meter.Meter

	program   *Program
	unicode   bool
	registers []int32
	stack     []choice
	ticks     int // work not yet charged
}

// A tick is about a nanosecond, the time to test one character.
const (
	ticksPerOperation   = 16
	ticksPerInstruction = 6
	// batch is how many ticks may wait, and how far one scan may go, uncharged.
	batch = 1 << 14
)

// unit is a character of an ASCII string, or a UTF-16 code unit.
type unit interface{ byte | uint16 }

// FindASCII returns the start and the end of each group in the first match that
// begins at from or, unless sticky is set, after it; -1 marks a group that took
// no part. It returns nil for no match. The result is good until the next call.
func (m *Matcher) FindASCII(p *Program, text string, from int, sticky bool) []int32 {
	m.unicode = false
	return find(m, p, unsafe.Slice(unsafe.StringData(text), len(text)), from, sticky)
}

// FindUTF16 is FindASCII for any text.
func (m *Matcher) FindUTF16(p *Program, text []uint16, from int, sticky bool) []int32 {
	if m.unicode = p.Flags.FullUnicode(); splitsPair(m, text, from) {
		from--
	}
	return find(m, p, text, from, sticky)
}

func find[U unit](m *Matcher, p *Program, text []U, from int, sticky bool) []int32 {
	if len(text) >= math.MaxInt32 {
		m.Meter.Fail(diag.Errorf(diag.MemoryLimitExceeded, "The text is too long for a regular expression"))
	}
	if cap(m.registers) < p.registers {
		m.Meter.Alloc(8 * p.registers)
		m.registers = make([]int32, 2*p.registers)
	}
	m.program, m.registers = p, m.registers[:p.registers]
	groups := m.registers[:2*p.Groups]
	for i := range groups {
		groups[i] = -1
	}
	m.ticks += ticksPerOperation + len(groups)
	once := sticky || p.start.anchored
	for at := from; at <= len(text); at++ {
		if !once {
			if at = nextCandidate(m, text, at); splitsPair(m, text, at) {
				continue
			}
		}
		if end := run(m, text, at); end >= 0 {
			groups[0], groups[1] = int32(at), int32(end)
			m.charge()
			return groups
		}
		if once {
			break
		}
		if p.start.run != nil {
			at = span(m, text, at, p.start.run, unbounded)
		}
	}
	m.charge()
	return nil
}

func (m *Matcher) charge() {
	ticks := m.ticks
	m.ticks %= ticksPerOperation
	m.Meter.Work(ticks / ticksPerOperation)
}

func (m *Matcher) spend(ticks int) {
	if m.ticks += ticks; m.ticks >= batch {
		m.charge()
	}
}

// nextCandidate returns the first place from at on where a match might begin,
// or the end of the text.
func nextCandidate[U unit](m *Matcher, text []U, at int) int {
	first, prefix := &m.program.code[0].first, m.program.start.prefix
	for at < len(text) {
		start, stop := at, min(at+batch, len(text))
		if len(prefix) > 0 && unsafe.Sizeof(text[0]) == 1 {
			window := text[at:min(stop+len(prefix), len(text))]
			i := bytes.Index(*(*[]byte)(unsafe.Pointer(&window)), prefix)
			if at = stop; i >= 0 {
				at = start + i
			}
			m.spend(ticksPerInstruction + (at-start)/2)
		} else {
			for at < stop && !first.admits(rune(text[at])) {
				at++
			}
			m.spend(at - start)
		}
		if at < stop {
			break
		}
	}
	return at
}

func (g *guard) admits(c rune) bool {
	if c < utf8.RuneSelf {
		return g.ascii.has(c)
	}
	return g.high
}

func admitsAt[U unit](g *guard, text []U, at int) bool {
	if at < len(text) {
		return g.admits(rune(text[at]))
	}
	return g.end
}
