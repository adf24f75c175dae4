package regex

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/ucd"
)

// atomEscape reads what follows a backslash outside a class.
func (p *parser) atomEscape() (*node, rune) {
	switch c := p.peek(0); {
	case c == 'b' || c == 'B':
		return p.add(node{kind: boundaryNode, negated: p.next() == 'B'}), 0
	case c == 'k' && p.named:
		if !p.eat("k<") {
			p.fail("Invalid named reference")
		}
		name := p.groupName()
		p.references, p.hasReference = append(p.references, name), true
		return p.add(node{kind: referenceNode, name: name}), 0
	case '1' <= c && c <= '9':
		start := p.at
		if group := p.decimal(); int(group) <= p.totalGroups {
			p.hasReference = true
			return p.add(node{kind: referenceNode, group: group}), 0
		}
		if p.unicode {
			p.fail("Invalid escape")
		}
		p.at = start
	}
	if set, ok := p.setEscape(false); ok {
		return p.setNode(set), 0
	}
	return nil, p.charEscape(false)
}

// setEscape reads an escape such as \d or \p{L}, if one follows the backslash.
// The set already holds the letter cases that the flags ask for.
func (p *parser) setEscape(inClass bool) (set charSet, ok bool) {
	c := p.peek(0)
	switch c {
	case 'd', 'D':
		set = digits
	case 's', 'S':
		set = spaces
	case 'w', 'W':
		set = *wordCharsOf(p.current)
	case 'p', 'P':
		if !p.unicode {
			return set, false
		}
		p.at++
		return p.property(c == 'P', inClass), true
	default:
		return set, false
	}
	if p.next() <= 'Z' {
		set = set.complement(p.meter)
	}
	return set, true
}

func wordCharsOf(flags Flags) *charSet {
	if flags.Has(IgnoreCase) && flags.FullUnicode() {
		return &foldedWordChars
	}
	return &wordChars
}

// property reads the braces of \p or \P.
func (p *parser) property(negated, inClass bool) (set charSet) {
	var text []byte
	opened := p.eat("{")
	for c := p.peek(0); isLetter(c) || isDigit(c) || c == '_' || c == '='; c = p.peek(0) {
		text = append(text, byte(p.next()))
	}
	name := string(text)
	ranges, known := findProperty(name)
	closed := opened && p.eat("}")
	switch {
	case closed && known:
	case closed && !negated && p.flags.Has(UnicodeSets) && isPropertyOfStrings(name):
		panic(failure{diag.Errorf(diag.UnsupportedSyntax, `The property of strings \p{%s} is not supported`, name).
			WithHint(`Use a property of single characters, such as \p{Extended_Pictographic} or \p{Emoji_Presentation}.`)})
	case inClass:
		p.fail("Invalid property name in character class")
	default:
		p.fail("Invalid property name")
	}
	if p.syntaxOnly {
		return set
	}
	chargeRanges(p.meter, len(ranges))
	set.high = make([]ucd.Range, 0, len(ranges))
	for _, r := range ranges {
		set.addRange(r.Lo, r.Hi)
	}
	switch {
	case !negated:
		return p.folded(set)
	case p.flags.Has(UnicodeSets):
		return p.folded(set).complement(p.meter)
	}
	return p.folded(set.complement(p.meter))
}

func findProperty(text string) ([]ucd.Range, bool) {
	name, value, hasValue := strings.Cut(text, "=")
	switch {
	case !hasValue:
		if ranges, ok := ucd.Property("gc=" + name); ok {
			return ranges, true
		}
	case name == "General_Category":
		text = "gc=" + value
	case name == "Script":
		text = "sc=" + value
	case name == "Script_Extensions":
		text = "scx=" + value
	}
	return ucd.Property(text)
}

func isPropertyOfStrings(name string) bool {
	switch name {
	case "Basic_Emoji", "Emoji_Keycap_Sequence", "RGI_Emoji", "RGI_Emoji_Flag_Sequence",
		"RGI_Emoji_Modifier_Sequence", "RGI_Emoji_Tag_Sequence", "RGI_Emoji_ZWJ_Sequence":
		return true
	}
	return false
}

// charEscape reads an escape that stands for one character.
func (p *parser) charEscape(inClass bool) rune {
	c := p.next()
	switch {
	case c == eof:
		p.fail(`\ at end of pattern`)
	case oneOf(c, "tnvfr"):
		return '\t' + rune(strings.IndexRune("tnvfr", c))
	case c == 'b':
		return '\b'
	case c == 'c':
		return p.controlEscape(inClass)
	case c == '0' && !isDigit(p.peek(0)):
		return 0
	case '0' <= c && c <= '7':
		if p.unicode {
			p.fail("Invalid decimal escape")
		}
		return p.octal(c - '0')
	case c == 'x':
		if value, ok := p.hex(2); ok {
			return value
		}
	case c == 'u':
		if value, ok := p.unicodeEscape(p.unicode); ok {
			return value
		}
		if p.unicode {
			p.fail("Invalid Unicode escape")
		}
	case oneOf(c, `^$\.*+?()[]{}|/`), inClass && c == '-', inClass && p.flags.Has(UnicodeSets) && oneOf(c, "&!#%,:;<=>@`~"):
		return c
	}
	if p.unicode || c == 'k' && p.named {
		p.fail("Invalid escape")
	}
	return c
}

func (p *parser) controlEscape(inClass bool) rune {
	c := p.peek(0)
	if isLetter(c) || inClass && !p.unicode && (isDigit(c) || c == '_') {
		return p.next() % 32
	}
	if p.unicode {
		p.fail("Invalid Unicode escape")
	}
	p.at--
	return '\\'
}

func (p *parser) octal(value rune) rune {
	for range 2 {
		if value < 32 && oneOf(p.peek(0), "01234567") {
			value = value*8 + p.next() - '0'
		}
	}
	return value
}

// hex reads exactly n hexadecimal digits, or else nothing.
func (p *parser) hex(n int) (value rune, ok bool) {
	for i := range n {
		switch c := p.peek(i); {
		case isDigit(c):
			value = value*16 + c - '0'
		case oneOf(c, "abcdefABCDEF"):
			value = value*16 + (c | 0x20) - 'a' + 10
		default:
			return 0, false
		}
	}
	p.at += n
	return value, true
}

// unicodeEscape reads what follows \u.
func (p *parser) unicodeEscape(fullUnicode bool) (rune, bool) {
	if fullUnicode && p.eat("{") {
		value, ok := p.hex(1)
		for ok && value <= unicode.MaxRune && !p.eat("}") {
			p.meter.Work(1)
			var digit rune
			digit, ok = p.hex(1)
			value = value*16 + digit
		}
		return value, ok && value <= unicode.MaxRune
	}
	value, ok := p.hex(4)
	if start := p.at; fullUnicode && isLead(value) && p.eat(`\u`) {
		if trail, _ := p.hex(4); isTrail(trail) {
			return utf16.DecodeRune(value, trail), true
		}
		p.at = start
	}
	return value, ok
}
