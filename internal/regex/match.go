package regex

import "slices"

// A choice is an entry of the backtracking stack.
type choice struct {
	// pc is where to go on. If it is negative, the entry only puts at back into
	// the register ^pc.
	pc int32
	at int32
	// more is plain, unless the instruction before pc is a repeat of single
	// characters. For a greedy one it is the position of its shortest match,
	// and for a lazy one how many more characters it may take.
	more int32
}

const (
	plain       = -1
	choiceBytes = 12
)

func (m *Matcher) push(pc, at, more int32) {
	if len(m.stack) == cap(m.stack) {
		m.grow()
	}
	m.stack = append(m.stack, choice{pc, at, more})
}

//go:noinline
func (m *Matcher) grow() {
	more := max(32, len(m.stack))
	m.Meter.Alloc(choiceBytes * (len(m.stack) + more))
	m.Meter.Scan(choiceBytes * len(m.stack))
	m.stack = slices.Grow(m.stack, more)
}

// set writes a register so that backtracking restores it.
func (m *Matcher) set(register, value int32) {
	m.push(^register, m.registers[register], plain)
	m.registers[register] = value
}

// clearGroups unsets the groups inside n, until backtracking restores them.
func (m *Matcher) clearGroups(n *node) {
	m.ticks += ticksPerInstruction * int(n.groupEnd-n.group)
	for register := 2 * n.group; register < 2*n.groupEnd; register++ {
		m.set(register, -1)
	}
}

// run returns the end of the match that begins at at. Without one it returns
// -1, and leaves the groups unset.
func run[U unit](m *Matcher, text []U, at int) int {
	code, registers := m.program.code, m.registers
	m.stack = m.stack[:0]
	for pc := int32(0); ; {
		m.spend(ticksPerInstruction)
		in := &code[pc]
		pc++
		switch in.op {
		case opMatch:
			return at
		case opText:
			at = matchText(m, text, at, in)
		case opSet:
			if !in.backward && at < len(text) && text[at] < 0x80 {
				if at++; !in.set.ascii.has(rune(text[at-1])) {
					at = -1
				}
			} else {
				at = step(m, text, at, in.set, in.backward)
			}
		case opGreedy:
			at = greedy(m, text, at, in, pc)
		case opLazy:
			if at = atLeast(m, text, at, in); at >= 0 {
				at = lazy(m, text, at, in.max-in.min, pc)
			}
		case opSave:
			m.set(in.register, int32(at))
		case opSplit:
			pc = choose(m, text, at, pc, in.target)
		case opJump:
			pc = in.target
		case opLoopEnter:
			m.set(in.register, 0)
		case opLoop:
			switch count := registers[in.register]; {
			case count < in.min:
			case count >= in.max:
				pc = in.target
			case in.node.lazy:
				pc = choose(m, text, at, in.target, pc)
			default:
				pc = choose(m, text, at, pc, in.target)
			}
		case opTurn:
			m.set(in.register+1, int32(at))
			m.clearGroups(in.node)
		case opTurnEnd:
			count := registers[in.register]
			switch {
			case count >= in.min && registers[in.register+1] == int32(at):
				at = -1 // A turn that is not required must match something.
			case count < in.min || in.max != unbounded:
				m.set(in.register, count+1)
			}
			pc = in.target
		case opLook:
			m.clearGroups(in.node)
			registers[in.register], registers[in.register+1] = int32(len(m.stack)), int32(at)
			if in.node.negated {
				m.push(in.target, int32(at), plain)
			}
		case opLookEnd:
			m.stack = m.stack[:registers[in.register]]
			if at = int(registers[in.register+1]); in.node.negated {
				at = -1
			}
		case opReference:
			at = matchReference(m, text, at, in)
		case opAssert:
			if !holds(text, at, in.node) {
				at = -1
			}
		}
		if at < 0 {
			if pc, at = backtrack(m, text); at < 0 {
				return -1
			}
		}
	}
}

// choose returns the way to try first, and keeps the other for later.
func choose[U unit](m *Matcher, text []U, at int, first, second int32) int32 {
	code := m.program.code
	if !admitsAt(&code[first].first, text, at) {
		return second
	}
	if admitsAt(&code[second].first, text, at) {
		m.push(second, int32(at), plain)
	}
	return first
}

// backtrack returns the latest choice that is left, or a position of -1.
func backtrack[U unit](m *Matcher, text []U) (pc int32, at int) {
	for len(m.stack) > 0 {
		m.spend(ticksPerInstruction / 2)
		top := m.stack[len(m.stack)-1]
		m.stack = m.stack[:len(m.stack)-1]
		at = int(top.at)
		switch {
		case top.pc < 0:
			m.registers[^top.pc] = top.at
			continue
		case top.more == plain:
		case m.program.code[top.pc-1].op == opGreedy:
			at = giveBack(m, text, at, int(top.more), top.pc)
		default:
			in := &m.program.code[top.pc-1]
			if at = step(m, text, at, in.set, in.backward); at >= 0 {
				at = lazy(m, text, at, top.more-1, top.pc)
			}
		}
		if at >= 0 {
			return top.pc, at
		}
	}
	return 0, -1
}

// atLeast matches the characters that a repeat requires.
func atLeast[U unit](m *Matcher, text []U, at int, in *instruction) int {
	for n := in.min; n > 0 && at >= 0; n-- {
		at = step(m, text, at, in.set, in.backward)
	}
	return at
}

// greedy takes as many characters as it can; next is the instruction after it.
func greedy[U unit](m *Matcher, text []U, at int, in *instruction, next int32) int {
	var shortest int
	if m.unicode || in.backward {
		if shortest = atLeast(m, text, at, in); shortest < 0 {
			return -1
		}
		at = shortest
		for n := in.max - in.min; n > 0; n-- {
			further := step(m, text, at, in.set, in.backward)
			if further < 0 {
				break
			}
			at = further
		}
	} else {
		shortest = at + int(in.min)
		if at = span(m, text, at, in.set, in.max); at < shortest {
			return -1
		}
	}
	if at != shortest && !in.possessive {
		m.push(next, int32(at), int32(shortest))
	}
	return at
}

// giveBack shortens a greedy repeat to the next place where the rest might match.
func giveBack[U unit](m *Matcher, text []U, at, shortest int, next int32) int {
	rest, direction := &m.program.code[next].first, -1
	if shortest > at {
		direction = 1
	}
	for at != shortest {
		m.spend(2)
		if at += direction; admitsAt(rest, text, at) && !splitsPair(m, text, at) {
			if at != shortest {
				m.push(next, int32(at), int32(shortest))
			}
			return at
		}
	}
	return -1
}

// lazy lengthens a lazy repeat, by no more than room characters, to the first
// place where the rest might match.
func lazy[U unit](m *Matcher, text []U, at int, room, next int32) int {
	in, rest := &m.program.code[next-1], &m.program.code[next].first
	for ; !admitsAt(rest, text, at); room-- {
		if at = step(m, text, at, in.set, in.backward); at < 0 || room == 0 {
			return -1
		}
	}
	if room > 0 {
		m.push(next, int32(at), room)
	}
	return at
}
