package regex

import (
	"unicode/utf8"

	"github.com/codemode/codemode/internal/meter"
)

type opcode uint8

// The instructions. Registers hold each group's start and end, and after those
// two for each loop (its count, and where its turn began) and each lookaround
// (the height of the stack, and where it began).
const (
	opMatch     opcode = iota
	opText             // match node.text
	opSet              // match one character of set
	opGreedy           // match min to max characters of set, most first
	opLazy             // the same, fewest first
	opSave             // put the position in register
	opSplit            // go on, or else go to target
	opJump             // go to target
	opLoopEnter        // set the count to zero
	opLoop             // choose between another turn and target
	opTurn             // begin a turn: note the position, clear the groups inside
	opTurnEnd          // count the turn, and go back to target
	opLook             // begin a lookaround, which ends before target
	opLookEnd
	opReference // match what the group in register matched
	opAssert    // test ^, $, \b or \B
)

type instruction struct {
	op       opcode
	backward bool
	// possessive is set on an opGreedy that gains nothing by giving a character back.
	possessive       bool
	register, target int32
	min, max         int32
	first            guard
	set              *charSet
	node             *node
}

type compiler struct {
	meter     *meter.Meter
	tree      *tree
	code      []instruction
	registers int32
	backward  bool
}

func compile(m *meter.Meter, t *tree) *Program {
	c := compiler{meter: m, tree: t, code: make([]instruction, 0, t.nodes+2), registers: int32(2 * t.groups)}
	c.node(t.root)
	c.emit(instruction{op: opMatch})
	addGuards(m, c.code)
	return &Program{
		Flags: t.flags, Groups: t.groups, Names: t.names,
		code: c.code, registers: int(c.registers), start: findStartRule(c.code, t), chain: -1,
	}
}

func (c *compiler) emit(in instruction) int32 {
	c.meter.Work(2)
	in.backward = c.backward
	c.code = append(c.code, in)
	return int32(len(c.code) - 1)
}

// land points the instruction at from to the next one to be emitted.
func (c *compiler) land(from int32) { c.code[from].target = int32(len(c.code)) }

func (c *compiler) registerPair() int32 {
	c.registers += 2
	return c.registers - 2
}

func (c *compiler) node(n *node) {
	switch n.kind {
	case textNode:
		c.emit(instruction{op: opText, node: n})
	case setNode:
		c.emit(instruction{op: opSet, set: &n.set})
	case sequenceNode:
		for i := range n.children {
			if c.backward {
				i = len(n.children) - 1 - i
			}
			c.node(n.children[i])
		}
	case alternationNode:
		c.alternation(n.children)
	case groupNode:
		first, second := 2*n.group, 2*n.group+1
		if c.backward {
			first, second = second, first
		}
		c.emit(instruction{op: opSave, register: first})
		c.node(n.children[0])
		c.emit(instruction{op: opSave, register: second})
	case repeatNode:
		c.repeat(n)
	case lookNode:
		register, outer := c.registerPair(), c.backward
		look := c.emit(instruction{op: opLook, node: n, register: register})
		c.backward = n.behind
		c.node(n.children[0])
		c.backward = outer
		c.emit(instruction{op: opLookEnd, node: n, register: register})
		c.land(look)
	case referenceNode:
		c.reference(n)
	default:
		c.emit(instruction{op: opAssert, node: n})
	}
}

func (c *compiler) alternation(choices []*node) {
	exits := make([]int32, 0, 8)
	for _, choice := range choices[:len(choices)-1] {
		split := c.emit(instruction{op: opSplit})
		c.node(choice)
		exits = append(exits, c.emit(instruction{op: opJump}))
		c.land(split)
	}
	c.node(choices[len(choices)-1])
	for _, exit := range exits {
		c.land(exit)
	}
}

// reference matches each group of a name in turn: at most one of them is set,
// and the others match nothing.
func (c *compiler) reference(n *node) {
	groups := []int{int(n.group)}
	if n.name != "" {
		groups = c.tree.names[c.tree.nameIndex[n.name]].Groups
	}
	for _, group := range groups {
		c.meter.Alloc(nodeBytes)
		c.emit(instruction{op: opReference, node: n, register: int32(2 * group)})
	}
}

func (c *compiler) repeat(n *node) {
	body := n.children[0]
	if set := singleCharacter(body); set != nil {
		op := opGreedy
		if n.lazy {
			op = opLazy
		}
		c.emit(instruction{op: op, set: set, min: n.min, max: n.max})
		return
	}
	if n.min == 0 && n.max == 1 && !n.lazy && c.consumes(body) {
		split := c.emit(instruction{op: opSplit})
		c.node(body)
		c.land(split)
		return
	}
	step := instruction{node: n, register: c.registerPair(), min: n.min, max: n.max}
	emit := func(op opcode) int32 {
		step.op = op
		return c.emit(step)
	}
	emit(opLoopEnter)
	step.target = emit(opLoop)
	emit(opTurn)
	c.node(body)
	emit(opTurnEnd)
	c.land(step.target)
}

// singleCharacter returns the set of a node that matches exactly one character, or nil.
func singleCharacter(n *node) *charSet {
	switch {
	case n.kind == setNode:
	case n.kind == textNode && len(n.text) == 1:
		n.set.addRange(rune(n.text[0]), rune(n.text[0]))
	default:
		return nil
	}
	return &n.set
}

// consumes reports whether n is sure to match at least one character.
func (c *compiler) consumes(n *node) bool {
	c.meter.Work(1)
	switch n.kind {
	case textNode, setNode:
		return true
	case repeatNode:
		return n.min > 0 && c.consumes(n.children[0])
	case sequenceNode, groupNode, alternationNode:
		needsAll := n.kind == alternationNode
		for _, child := range n.children {
			if c.consumes(child) != needsAll {
				return !needsAll
			}
		}
		return needsAll
	}
	return false
}

// A guard holds at least all that can come next in the input if the program is
// to succeed from some instruction on.
type guard struct {
	ascii asciiSet
	high  bool // any character outside ASCII
	end   bool
}

func (g guard) union(h guard) guard {
	return guard{g.ascii.union(h.ascii), g.high || h.high, g.end || h.end}
}

func guardOf(set *charSet) guard { return guard{ascii: set.ascii, high: len(set.high) > 0} }

// addGuards works from the last instruction to the first, and so knows the
// guard of every instruction that one can go forward to.
func addGuards(m *meter.Meter, code []instruction) {
	anything := guard{everything.ascii, true, true}
	code[len(code)-1].first = anything
	for pc := len(code) - 2; pc >= 0; pc-- {
		m.Work(1)
		in, next := &code[pc], code[pc+1].first
		switch {
		case in.backward, in.op == opTurnEnd, in.op == opLookEnd, in.op == opReference:
			in.first = anything
		case in.op == opText && in.node.text[0] < utf8.RuneSelf:
			in.first.ascii.add(rune(in.node.text[0]))
		case in.op == opText:
			in.first.high = true
		case in.set != nil:
			in.first = guardOf(in.set)
			in.possessive = in.min == in.max || !in.first.ascii.overlaps(next.ascii) && (!in.first.high || !next.high)
			if in.op != opSet && in.min == 0 {
				in.first = in.first.union(next)
			}
		case in.op == opSplit, in.op == opLoop:
			in.first = next.union(code[in.target].first)
		case in.op == opLoopEnter && in.min > 0:
			in.first = code[pc+2].first
		case in.op == opJump, in.op == opLook:
			in.first = code[in.target].first
		case in.op == opAssert && in.node.kind == endNode:
			if in.node.flags.Has(Multiline) {
				in.first = guardOf(&lineEnds)
			}
			in.first.end = true
		default:
			in.first = next
		}
	}
}
