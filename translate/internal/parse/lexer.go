package parse

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word                // a name, or a keyword that can end an expression
	keyword             // one that an operand or a statement must follow
	property            // any name after a dot
	literal             // a number, string, regular expression or whole template
	operator
	opener // a bracket, or a template up to its first ${
	middle // a template's text from } to ${
	closer
)

type token struct {
	text    string
	at      int
	partner int // in a list of tokens, the index of the matching bracket
	kind    tokenKind
	newline bool // a line ends before it
	operand bool // an expression can end with it
	// doubtful says that operand is a guess, as only a parser can tell.
	doubtful bool
}

// A lexer splits JavaScript or TypeScript into tokens without parsing it, and
// never fails. Its tokens are those that a parser would see, unless it has had to
// guess whether a slash starts a regular expression.
type lexer struct {
	text string
	// settle, if set, is asked about each doubtful slash, by its offset.
	settle slashReader

	at       int
	last     token
	open     []bracket
	afterFor bool // the token before last is a for
	guessed  bool // some doubtful slash was not settled
}

type bracket uint8

const (
	ofValue     bracket = iota // an operand ends with it
	ofStatement                // a block, or the head of an if or a loop
	ofTemplate
)

// next reads a token into l.last.
func (l *lexer) next() *token {
	newline := l.skipSpace()
	start := l.at
	kind, operand := endOfText, false
	if start < len(l.text) {
		kind, operand = l.read(newline)
	}
	l.at, l.afterFor = min(l.at, len(l.text)), l.last.kind == keyword && l.last.text == "for"
	text := l.text[start:l.at]
	l.last = token{text: text, at: start, kind: kind, newline: newline, operand: operand, doubtful: l.isDoubtful(kind, text, newline)}
	return &l.last
}

// isDoubtful reports whether a slash after that token can be read both ways.
func (l *lexer) isDoubtful(kind tokenKind, text string, newline bool) bool {
	switch kind {
	case closer: // if (a) {} /b/    x = function () {} / b
		return text == "}"
	case keyword: // for (a of /b/)    a as const / b
		return text == "of" || text == "await" || text == "yield" || text == "void" || text == "const"
	case word: // export default /a/
		return text == "default"
	case operator:
		if text == "!" || text == "++" || text == "--" { // before an operand, or after one
			return l.last.doubtful && !newline
		}
		return text[0] == '>' && text[len(text)-1] == '>' // a > /b/    a as B<C> / d
	}
	return false
}

// startsRegExp reads the slash at an offset.
func (l *lexer) startsRegExp(at int, newline bool) bool {
	// A line may end a statement that no slash can go on with: let a, or a type.
	if !l.last.doubtful && (!newline || !l.last.operand) {
		return !l.last.operand
	}
	if l.settle != nil {
		if isRegExp, settled := l.settle(at); settled {
			return isRegExp
		}
	}
	l.guessed = true
	return !l.last.operand
}

func (l *lexer) read(newline bool) (kind tokenKind, operand bool) {
	start, c := l.at, l.text[l.at]
	l.at++
	switch {
	case isDigit(c):
		for l.skipName(); l.peek() == '.'; l.skipName() {
			l.at++
		}
		return literal, true
	case inName(c) || c == '#':
		l.skipName()
		if l.last.text == "." || l.last.text == "?." {
			return property, true
		}
		if isKeyword(l.text[start:l.at]) {
			return keyword, false
		}
		return word, true
	}
	switch c {
	case '"', '\'':
		l.skipQuoted(c)
		return literal, true
	case '`':
		if l.skipTemplateText() {
			return literal, true
		}
		return opener, false
	case '(', '[', '{':
		l.open = append(l.open, l.bracketFor(c))
		return opener, false
	case ')', ']', '}':
		closed := ofValue
		if n := len(l.open); n > 0 {
			closed, l.open = l.open[n-1], l.open[:n-1]
		}
		if closed == ofTemplate && !l.skipTemplateText() {
			return middle, false
		}
		return closer, closed != ofStatement
	case '/':
		if l.startsRegExp(start, newline) {
			l.skipQuoted('/')
			l.skipName()
			return literal, true
		}
	}
	l.at = start + operatorLength(l.text[start:])
	text := l.text[start:l.at]
	return operator, (text == "++" || text == "--" || text == "!") && l.last.operand && !newline
}

func (l *lexer) bracketFor(c byte) bracket {
	if l.last.kind == property {
		return ofValue
	}
	switch l.last.text {
	case "if", "while", "for", "with", "await":
		if c == '(' && (l.last.text != "await" || l.afterFor) {
			return ofStatement
		}
	case "", ")", ";", "{", "}", "=>", "else", "do", "try", "catch", "finally":
		if c == '{' {
			return ofStatement
		}
	}
	return ofValue
}

func (l *lexer) peek() byte {
	if l.at < len(l.text) {
		return l.text[l.at]
	}
	return 0
}

// skipSpace skips comments too, and reports whether it passed a line's end.
func (l *lexer) skipSpace() (newline bool) {
	for l.at < len(l.text) {
		rest := l.text[l.at:]
		switch c := rest[0]; {
		case c == ' ' || '\t' <= c && c <= '\r':
			newline = newline || c == '\n' || c == '\r'
			l.at++
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(rest)
			if !isSpace(r) {
				return newline
			}
			newline = newline || isLineEnd(r)
			l.at += size
		case c != '/' && c != '<' && c != '-':
			return newline
		case strings.HasPrefix(rest, "/*"):
			comment, _, _ := strings.Cut(rest[2:], "*/")
			newline = newline || strings.ContainsFunc(comment, isLineEnd)
			l.at = min(l.at+len(comment)+4, len(l.text))
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "<!--"), newline && strings.HasPrefix(rest, "-->"):
			n := strings.IndexFunc(rest, isLineEnd)
			if n < 0 {
				n = len(rest)
			}
			l.at += n
		default:
			return newline
		}
	}
	return newline
}

func (l *lexer) skipName() {
	for ; l.at < len(l.text) && inName(l.text[l.at]); l.at++ {
		if l.text[l.at] >= utf8.RuneSelf {
			if r, _ := utf8.DecodeRuneInString(l.text[l.at:]); isSpace(r) {
				return
			}
		} else if strings.HasPrefix(l.text[l.at:], `\u{`) {
			digits, _, _ := strings.Cut(l.text[l.at:], "}")
			l.at = min(l.at+len(digits), len(l.text)-1)
		}
	}
}

// skipQuoted skips the rest of a string or of a regular expression's pattern.
func (l *lexer) skipQuoted(quote byte) {
	for inClass := false; l.at < len(l.text) && l.text[l.at] != '\n'; {
		c := l.text[l.at]
		l.at++
		switch {
		case c == '\\':
			l.at++
		case c == quote && !inClass:
			return
		case quote == '/' && (c == '[' || c == ']'):
			inClass = c == '['
		}
	}
}

// skipTemplateText reports whether it reached the template's end, not a ${.
func (l *lexer) skipTemplateText() bool {
	for l.at < len(l.text) {
		c := l.text[l.at]
		l.at++
		switch {
		case c == '\\':
			l.at++
		case c == '`':
			return true
		case c == '$' && l.peek() == '{':
			l.at++
			l.open = append(l.open, ofTemplate)
			return false
		}
	}
	return true
}

func operatorLength(text string) int {
	if strings.HasPrefix(text, ">>>=") {
		return 4
	}
	switch text[:min(3, len(text))] {
	case "...", "===", "!==", "**=", "<<=", ">>=", ">>>", "&&=", "||=", "??=":
		return 3
	}
	switch text[:min(2, len(text))] {
	case "=>", "==", "!=", "<=", ">=", "&&", "||", "??", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<", ">>", "**":
		return 2
	case "?.":
		if len(text) == 2 || !isDigit(text[2]) {
			return 2
		}
	}
	return 1
}

func isKeyword(name string) bool {
	switch name {
	case "await", "break", "case", "catch", "class", "const", "continue", "delete", "do", "else", "extends", "finally",
		"for", "function", "if", "in", "instanceof", "let", "new", "of", "return", "switch", "throw", "try", "typeof",
		"var", "void", "while", "with", "yield":
		return true
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func inName(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c == '\\' || c >= utf8.RuneSelf
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

// tokenize lists a text's tokens, with endOfText last. That is the partner of
// a bracket that is never closed; any other token without one is its own.
func tokenize(text string, settle slashReader) []token {
	tokens := make([]token, 0, len(text)/3+1)
	var open []int
	for l := (lexer{text: text, settle: settle}); ; {
		t, i := *l.next(), len(tokens)
		t.partner = i
		switch n := len(open); {
		case t.kind == opener:
			open = append(open, i)
		case t.kind == closer && n > 0:
			t.partner, open = open[n-1], open[:n-1]
			tokens[t.partner].partner = i
		case t.kind == endOfText:
			for _, unclosed := range open {
				tokens[unclosed].partner = i
			}
			return append(tokens, t)
		}
		tokens = append(tokens, t)
	}
}

// tokenAt returns the index of the first token that starts at or after offset.
func tokenAt(tokens []token, offset int) int {
	return sort.Search(len(tokens)-1, func(i int) bool { return tokens[i].at >= offset })
}

// textOf returns the text of the token at an index, which may be out of range.
func textOf(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}
