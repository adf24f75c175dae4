package regex

import (
	"math"
	"unicode/utf16"
)

type kind uint8

const (
	textNode        kind = iota // text
	setNode                     // one character of set
	sequenceNode                // children in turn
	alternationNode             // one of children
	groupNode                   // children[0], captured as group
	repeatNode                  // children[0], from min to max times
	lookNode                    // children[0] ahead or behind
	referenceNode               // what group matched, or the groups called name
	startNode                   // ^
	endNode                     // $
	boundaryNode                // \b, or \B if negated
)

// unbounded is the max of * and +.
const unbounded = math.MaxInt32

type node struct {
	kind                  kind
	flags                 Flags // those in force here
	lazy, negated, behind bool
	min, max              int32
	// A repetition or a lookaround holds the groups from group up to groupEnd.
	group, groupEnd int32
	name            string
	text            []uint16
	set             charSet
	children        []*node
}

// nodeBytes is what a node costs, with the instructions that it becomes.
const nodeBytes = 320

type tree struct {
	root         *node
	flags        Flags
	nodes        int
	groups       int
	names        []Name
	nameIndex    map[string]int
	hasReference bool
}

// contains reports whether n or any node under it satisfies test.
func (n *node) contains(test func(*node) bool) bool {
	for _, child := range n.children {
		if child.contains(test) {
			return true
		}
	}
	return test(n)
}

// eachCharacter visits the set of each character that n itself matches.
func (n *node) eachCharacter(visit func(charSet)) {
	if n.kind == setNode {
		visit(n.set)
	}
	for _, c := range utf16.Decode(n.text) {
		var set charSet
		set.addRange(c, c)
		visit(set)
	}
}
