package regex

import "slices"

// class reads what follows an opening bracket.
func (p *parser) class() *node {
	if p.flags.Has(UnicodeSets) {
		return p.classNode(p.nestedClass())
	}
	negated := p.eat("^")
	var chars, escapes charSet
	for !p.eat("]") {
		lo := p.classAtom(&escapes)
		hi := lo
		if p.peek(0) == '-' && p.peek(1) != ']' {
			p.at++
			hi = p.classAtom(&escapes)
			switch {
			case lo != noChar && hi != noChar:
			case p.unicode:
				p.fail("Invalid character class")
			default:
				// Next to a set, as in [\w-.], a dash is only a dash.
				chars.addRange('-', '-')
				lo = max(lo, hi)
				hi = lo
			}
		}
		if lo != noChar {
			p.addRange(&chars, lo, hi)
		}
	}
	set := p.join(chars, escapes)
	if negated {
		set = set.complement(p.meter)
	}
	return p.setNode(set)
}

// noChar stands in for the character where a class has a set.
const noChar = -2

// classAtom returns a character, or adds to escapes and returns noChar.
func (p *parser) classAtom(escapes *charSet) rune {
	c := p.next()
	switch c {
	case eof:
		p.fail("Unterminated character class")
	case '\\':
		if set, ok := p.setEscape(true); ok {
			escapes.addSet(p.meter, set)
			return noChar
		}
		return p.charEscape(true)
	}
	return c
}

func (p *parser) addRange(set *charSet, lo, hi rune) {
	if lo > hi {
		p.fail("Range out of order in character class")
	}
	p.meter.Work(1 + int(min(hi-lo, 128))/16)
	set.addRange(lo, hi)
}

// join unites chars, whose other letter cases are still to add, with sets that have theirs.
func (p *parser) join(chars, sets charSet) charSet {
	chars.tidy(p.meter)
	sets.addSet(p.meter, p.folded(chars))
	sets.tidy(p.meter)
	return sets
}

// A classSet is a class under the flag v, which may hold strings too.
type classSet struct {
	chars charSet
	// strings are of other lengths than one, and sorted by longestFirst once complete.
	strings        [][]rune
	mayHoldStrings bool
}

// nestedClass reads what follows an opening bracket under the flag v.
func (p *parser) nestedClass() (class classSet) {
	p.descend()
	negated := p.eat("^")
	if !p.eat("]") {
		first, char := p.operand()
		switch c := p.peek(0); {
		case (c == '-' || c == '&') && p.peek(1) == c:
			class = p.setOperation(p.complete(first, char), c)
		default:
			class = p.union(first, char)
		}
	}
	if negated {
		if class.mayHoldStrings {
			p.fail("Negated character class may contain strings")
		}
		class.chars = class.chars.complement(p.meter)
	}
	p.depth--
	return class
}

// operand returns a set and noChar, or else a character.
func (p *parser) operand() (classSet, rune) {
	switch {
	case p.eat("["):
		return p.nestedClass(), noChar
	case p.eat(`\q{`):
		return p.classStrings(), noChar
	case p.eat(`\`):
		if set, ok := p.setEscape(true); ok {
			return classSet{chars: set}, noChar
		}
		p.at--
	}
	return classSet{}, p.classSetChar()
}

// complete makes a set of either kind of operand.
func (p *parser) complete(operand classSet, char rune) classSet {
	if char != noChar {
		operand.chars.addRange(char, char)
		operand.chars = p.folded(operand.chars)
	}
	return operand
}

func (p *parser) classSetChar() rune {
	c := p.next()
	switch {
	case c == eof:
		p.fail("Unterminated character class")
	case c == '\\':
		return p.charEscape(true)
	case oneOf(c, "()[]{}/-|"):
		p.fail("Invalid character in character class")
	case c == p.peek(0) && oneOf(c, "&!#$%*+,.:;<=>?@^`~"):
		p.fail("Invalid set operation in character class")
	}
	return c
}

// union reads the rest of a class that lists its operands side by side.
func (p *parser) union(operand classSet, lo rune) (class classSet) {
	var chars charSet
	for {
		hi := lo
		if p.eat("--") {
			p.fail("Invalid set operation in character class")
		}
		if p.eat("-") {
			if lo != noChar {
				_, hi = p.operand()
			}
			if hi == noChar {
				p.fail("Invalid character class")
			}
		}
		if lo != noChar {
			p.addRange(&chars, lo, hi)
		}
		class.chars.addSet(p.meter, operand.chars)
		p.meter.Alloc(48 * len(operand.strings))
		class.strings = append(class.strings, operand.strings...)
		class.mayHoldStrings = class.mayHoldStrings || operand.mayHoldStrings
		if p.eat("]") {
			class.chars, class.strings = p.join(chars, class.chars), p.sorted(class.strings)
			return class
		}
		operand, lo = p.operand()
	}
}

// setOperation reads the rest of a class of the form a--b--c or a&&b&&c.
func (p *parser) setOperation(class classSet, operator rune) classSet {
	for !p.eat("]") {
		switch {
		case p.peek(0) == eof:
			p.fail("Unterminated character class")
		case !p.eat(string([]rune{operator, operator})):
			p.fail("Invalid set operation in character class")
		case operator == '&' && p.peek(0) == '&':
			p.fail("Invalid character in character class")
		}
		other := p.complete(p.operand())
		if operator == '-' {
			other.chars = other.chars.complement(p.meter)
		} else {
			class.mayHoldStrings = class.mayHoldStrings && other.mayHoldStrings
		}
		if p.syntaxOnly {
			continue
		}
		class.chars = class.chars.intersection(p.meter, other.chars)
		class.strings = slices.DeleteFunc(class.strings, func(text []rune) bool {
			p.meter.Work(1)
			_, found := slices.BinarySearchFunc(other.strings, text, p.longestFirst)
			return found == (operator == '-')
		})
	}
	return class
}

// classStrings reads what follows \q{.
func (p *parser) classStrings() (class classSet) {
	for more := true; more; more = p.next() == '|' {
		var text []rune
		for p.peek(0) != '|' && p.peek(0) != '}' {
			c := p.classSetChar()
			if p.current.Has(IgnoreCase) {
				c = canonical(c, true)
			}
			text = append(text, c)
		}
		p.meter.Alloc(48 + 8*len(text))
		if len(text) == 1 {
			class.chars.addRange(text[0], text[0])
		} else if class.mayHoldStrings = true; !p.syntaxOnly {
			class.strings = append(class.strings, text)
		}
	}
	class.chars, class.strings = p.join(class.chars, charSet{}), p.sorted(class.strings)
	return class
}

func (p *parser) longestFirst(a, b []rune) int {
	p.meter.Work(1 + min(len(a), len(b))/16)
	if len(a) != len(b) {
		return len(b) - len(a)
	}
	return slices.Compare(a, b)
}

func (p *parser) sorted(texts [][]rune) [][]rune {
	slices.SortFunc(texts, p.longestFirst)
	return slices.CompactFunc(texts, slices.Equal)
}

// classNode matches the longest member of class.
func (p *parser) classNode(class classSet) *node {
	single := p.setNode(class.chars)
	if len(class.strings) == 0 {
		return single
	}
	var members []*node
	for _, text := range class.strings {
		member := p.add(node{kind: sequenceNode})
		for _, c := range text {
			member.children = append(member.children, p.literal(c))
		}
		members = append(members, member)
	}
	at := len(members)
	if len(members[at-1].children) == 0 {
		at--
	}
	return p.add(node{kind: alternationNode, children: slices.Insert(members, at, single)})
}
