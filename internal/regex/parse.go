package regex

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/meter"
)

const (
	// maxNesting bounds the recursion of every pass over a pattern.
	maxNesting = 500
	maxGroups  = 32767
	// eof is what the parser reads past the end.
	eof = -1
)

type parser struct {
	tree
	meter   *meter.Meter
	pattern string
	source  []rune // code points with the flag u or v, else code units
	at      int
	current Flags // flags, as the enclosing modifiers leave them
	unicode bool
	// syntaxOnly spares the work on sets that Check does not need.
	syntaxOnly  bool
	depth       int
	totalGroups int
	named       bool // whether \k is a reference
	references  []string
	open        []openAlternation
}

// failure carries an error out of the parser's recursion.
type failure struct{ err error }

func parse(m *meter.Meter, pattern string, flags Flags, syntaxOnly bool) (t *tree, err error) {
	m.Work(20)
	m.Alloc(512 + 8*len(pattern))
	p := &parser{meter: m, pattern: pattern, current: flags, unicode: flags.FullUnicode(), syntaxOnly: syntaxOnly}
	p.flags, p.groups = flags, 1
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case failure:
			err = caught.err
		default:
			panic(caught)
		}
	}()
	p.decode()
	p.countGroups()
	p.root = p.alternation()
	if p.peek(0) == ')' {
		p.fail("Unmatched ')'")
	}
	for _, name := range p.references {
		m.Work(2)
		if _, ok := p.nameIndex[name]; !ok {
			p.fail("Invalid named capture referenced")
		}
	}
	return &p.tree, nil
}

// decode reads the pattern's WTF-8.
func (p *parser) decode() {
	p.source = make([]rune, 0, len(p.pattern))
	for text := p.pattern; text != ""; {
		p.meter.Work(1)
		c, size := utf8.DecodeRuneInString(text)
		if size == 1 && text[0] == 0xED && len(text) >= 3 {
			c, size = 0xD000|rune(text[1]&0x3F)<<6|rune(text[2]&0x3F), 3
		}
		if c > 0xFFFF && !p.unicode {
			lead, trail := utf16.EncodeRune(c)
			p.source, c = append(p.source, lead), trail
		}
		p.source, text = append(p.source, c), text[size:]
	}
}

// countGroups looks ahead, as the meaning of \2 and \k depends on later groups.
func (p *parser) countGroups() {
	p.named = p.unicode
	for inClass := 0; p.at < len(p.source); {
		switch c := p.next(); {
		case c == '\\':
			p.at++
		case c == '[' && (inClass == 0 || p.flags.Has(UnicodeSets)):
			inClass++
		case c == ']' && inClass > 0:
			inClass--
		case c != '(' || inClass > 0:
		case p.peek(0) != '?':
			p.totalGroups++
		case p.peek(1) == '<' && p.peek(2) != '=' && p.peek(2) != '!':
			p.totalGroups++
			p.named = true
		}
	}
	p.at = 0
}

func (p *parser) fail(reason string) {
	panic(failure{SyntaxError("Invalid regular expression: " + quote(p.pattern, p.flags) + ": " + reason)})
}

func (p *parser) peek(ahead int) rune {
	if p.at+ahead < len(p.source) {
		return p.source[p.at+ahead]
	}
	return eof
}

func (p *parser) next() rune {
	p.meter.Work(1)
	p.at++
	return p.peek(-1)
}

// eat skips the ASCII text if it comes next.
func (p *parser) eat(text string) bool {
	for i := range len(text) {
		if p.peek(i) != rune(text[i]) {
			return false
		}
	}
	p.at += len(text)
	return true
}

func oneOf(c rune, chars string) bool {
	return 0 <= c && c < utf8.RuneSelf && strings.IndexByte(chars, byte(c)) >= 0
}

func (p *parser) descend() {
	if p.depth++; p.depth > maxNesting {
		panic(failure{diag.Errorf(diag.ValueLimitExceeded, "The regular expression nests more than %d deep", maxNesting).
			WithHint("Flatten its groups, or use several smaller expressions.")})
	}
}

func (p *parser) add(n node) *node {
	p.meter.Work(10)
	p.meter.Alloc(nodeBytes)
	p.nodes++
	n.flags = p.current
	return &n
}

func (p *parser) alternation() *node {
	p.open = append(p.open, openAlternation{p.groups, p.groups})
	n := p.sequence()
	if p.peek(0) == '|' {
		n = p.add(node{kind: alternationNode, children: []*node{n}})
		for p.eat("|") {
			p.open[len(p.open)-1].currentFrom = p.groups
			n.children = append(n.children, p.sequence())
		}
	}
	p.open = p.open[:len(p.open)-1]
	return n
}

func (p *parser) sequence() *node {
	terms := make([]*node, 0, 16)
	var run *node // the last term, if more text can join it
	for c := p.peek(0); c != eof && c != '|' && c != ')'; c = p.peek(0) {
		firstGroup := p.groups
		n, char := p.atom()
		if n == nil && run != nil && p.isText(char) && !oneOf(p.peek(0), "*+?{") {
			run.text = utf16.AppendRune(run.text, char)
			continue
		}
		run = nil
		if n == nil {
			if n = p.literal(char); n.kind == textNode && !oneOf(p.peek(0), "*+?{") {
				run = n
			}
		}
		if c == '(' || n.kind < startNode {
			n = p.quantified(n, firstGroup)
		}
		terms = append(terms, n)
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return p.add(node{kind: sequenceNode, children: slices.Clone(terms)})
}

// atom returns a node, or else a single character.
func (p *parser) atom() (*node, rune) {
	switch c := p.next(); c {
	case '^':
		return p.add(node{kind: startNode}), 0
	case '$':
		return p.add(node{kind: endNode}), 0
	case '.':
		if p.current.Has(DotAll) {
			return p.setNode(everything), 0
		}
		return p.setNode(lineEnds.complement(p.meter)), 0
	case '(':
		return p.group(), 0
	case '[':
		return p.class(), 0
	case '\\':
		return p.atomEscape()
	case '*', '+', '?':
		p.fail("Nothing to repeat")
	case '{':
		p.at--
		if _, _, ok := p.braces(); ok {
			p.fail("Nothing to repeat")
		}
		p.at++
		fallthrough
	case '}', ']':
		if p.unicode {
			p.fail("Lone quantifier brackets")
		}
	}
	return nil, p.peek(-1)
}

func (p *parser) setNode(set charSet) *node { return p.add(node{kind: setNode, set: set}) }

// isText reports whether c matches exactly its own code units, wherever they are.
func (p *parser) isText(c rune) bool {
	return !utf16.IsSurrogate(c) && (!p.current.Has(IgnoreCase) || c < utf8.RuneSelf && !isLetter(c))
}

func (p *parser) literal(c rune) *node {
	if p.isText(c) {
		return p.add(node{kind: textNode, text: utf16.AppendRune(make([]uint16, 0, 8), c)})
	}
	var set charSet
	set.addRange(c, c)
	return p.setNode(p.folded(set))
}

// folded adds the other letter cases to set, if the flag i is in force.
func (p *parser) folded(set charSet) charSet {
	if !p.current.Has(IgnoreCase) || p.syntaxOnly {
		return set
	}
	return set.withCaseVariants(p.meter, p.unicode)
}

// quantified wraps n in the quantifier that follows, if there is one.
func (p *parser) quantified(n *node, firstGroup int) *node {
	least, most := int32(0), int32(unbounded)
	switch {
	case p.eat("*"):
	case p.eat("+"):
		least = 1
	case p.eat("?"):
		most = 1
	case p.peek(0) == '{':
		var ok bool
		if least, most, ok = p.braces(); !ok {
			if p.unicode {
				p.fail("Incomplete quantifier")
			}
			return n
		}
		if least > most {
			p.fail("numbers out of order in {} quantifier")
		}
	default:
		return n
	}
	if n.kind == lookNode && (n.behind || p.unicode) {
		p.fail("Invalid quantifier")
	}
	return p.add(node{
		kind: repeatNode, min: least, max: most, lazy: p.eat("?"),
		group: int32(firstGroup), groupEnd: int32(p.groups), children: []*node{n},
	})
}

// braces reads {n}, {n,} or {n,m}, or else nothing.
func (p *parser) braces() (least, most int32, ok bool) {
	start := p.at
	if p.at++; isDigit(p.peek(0)) {
		least = p.decimal()
		if most = least; p.eat(",") {
			if most = unbounded; isDigit(p.peek(0)) {
				most = p.decimal()
			}
		}
		if p.eat("}") {
			return least, most, true
		}
	}
	p.at = start
	return 0, 0, false
}

func (p *parser) decimal() int32 {
	var n int64
	for isDigit(p.peek(0)) {
		n = min(n*10+int64(p.next()-'0'), unbounded)
	}
	return int32(n)
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func isLetter(c rune) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
