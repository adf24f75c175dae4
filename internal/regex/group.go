package regex

import (
	"unicode/utf16"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/ucd"
)

// openAlternation tells which groups stand in the finished alternatives of one
// that is being parsed: those numbered from from up to currentFrom.
type openAlternation struct{ from, currentFrom int }

// group reads what follows an opening parenthesis.
func (p *parser) group() *node {
	p.descend()
	outer := p.current
	n := node{kind: groupNode, group: int32(p.groups)}
	switch {
	case !p.eat("?"):
		p.groups++
	case p.eat("="), p.eat("!"):
		n.kind, n.negated = lookNode, p.peek(-1) == '!'
	case p.eat("<="), p.eat("<!"):
		n.kind, n.negated, n.behind = lookNode, p.peek(-1) == '!', true
	case p.eat("<"):
		p.declare(p.groupName())
		p.groups++
	default:
		n.kind = sequenceNode
		p.modifiers()
	}
	if p.groups > maxGroups {
		p.fail("Too many captures")
	}
	body := p.alternation()
	if !p.eat(")") {
		p.fail("Unterminated group")
	}
	p.current = outer
	p.depth--
	if n.kind == sequenceNode && body.kind != lookNode { // Only in a group may a lookbehind be repeated.
		return body
	}
	n.groupEnd, n.children = int32(p.groups), []*node{body}
	return p.add(n)
}

// modifiers reads the "i-s:" of (?i-s:…), or the bare colon of (?:…).
func (p *parser) modifiers() {
	var seen Flags
	removing := false
	for !p.eat(":") {
		switch c := p.next(); {
		case c == '-' && removing:
			p.fail("Multiple dashes in flag group")
		case c == '-':
			removing = true
		case oneOf(c, "ims"):
			flag, _ := ParseFlags(string(c))
			if seen.Has(flag) {
				p.fail("Repeated flag in flag group")
			}
			seen |= flag
			if p.current |= flag; removing {
				p.current &^= flag
			}
		default:
			p.fail("Invalid group")
		}
	}
	if removing && seen == 0 {
		p.fail("Invalid flag group")
	}
}

// declare names the next group. Groups may share a name only if no match can
// pass through two of them, and it is enough to test the latest two.
func (p *parser) declare(name string) {
	p.meter.Work(10 + len(p.open)/8)
	p.meter.Alloc(128)
	i, known := p.nameIndex[name]
	if !known {
		if p.nameIndex == nil {
			p.nameIndex = map[string]int{}
		}
		p.nameIndex[name] = len(p.names)
		p.names = append(p.names, Name{name, []int{p.groups}})
		return
	}
	groups := p.names[i].Groups
	for _, open := range p.open {
		if last := groups[len(groups)-1]; open.from <= last && last < open.currentFrom {
			p.names[i].Groups = append(p.names[i].Groups, p.groups)
			return
		}
	}
	p.fail("Duplicate capture group name")
}

// groupName reads an identifier and the ">" after it.
func (p *parser) groupName() string {
	var name []byte
	for len(name) == 0 || !p.eat(">") {
		c := p.next()
		if c == '\\' && p.eat("u") {
			var ok bool
			if c, ok = p.unicodeEscape(true); !ok {
				p.fail("Invalid Unicode escape")
			}
		} else if isLead(c) && isTrail(p.peek(0)) {
			c = utf16.DecodeRune(c, p.next())
		}
		if !p.inIdentifier(c, len(name) == 0) {
			p.fail("Invalid capture group name")
		}
		name = utf8.AppendRune(name, c)
	}
	return string(name)
}

func (p *parser) inIdentifier(c rune, first bool) bool {
	if c < utf8.RuneSelf {
		return isLetter(c) || c == '$' || c == '_' || !first && isDigit(c)
	}
	p.meter.Work(4)
	if first {
		return ucd.Is("ID_Start", c)
	}
	return ucd.Is("ID_Continue", c)
}

func isLead(c rune) bool { return c&^0x3FF == 0xD800 }

func isTrail(c rune) bool { return c&^0x3FF == 0xDC00 }
