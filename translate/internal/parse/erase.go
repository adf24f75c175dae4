package parse

import "strings"

// An eraser is a short cut past esbuild, which costs more than all the rest of
// a typical run. It overwrites the types that it knows with blanks, and leaves
// all else alone. What remains must pass as plain JavaScript: a rare kind of type
// or any mistake does not, and goes to esbuild after all.
//
// So the eraser may miss a type, but must never blank what is none. Apart from
// f<T>(x), it blanks only where JavaScript has no reading.
type eraser struct {
	typeReader
	text       []byte
	insertions []insertion
	properties []string // among the parameters being read
	enumNames  map[string]bool
	confined   bool
}

// erase returns nil if the code has no type, or one that the eraser does not know.
func erase(code string, confined bool) *erasure {
	tokens := tokenize(code)
	reader := typeReader{tokens: tokens, patience: 4 * len(tokens)}
	e := eraser{typeReader: reader, text: []byte(code), enumNames: map[string]bool{}, confined: confined}
	if strings.Contains(code, blank) || !e.code(inBraces) || e.peek() != "" || e.patience <= 0 || string(e.text) == code {
		return nil
	}
	return e.erasure()
}

// A place is what a pair of brackets holds, or a field's initializer.
type place uint8

const (
	inExpression place = iota
	inBraces           // statements, or the members of an object or a pattern
	inField
	inParameters
	inConstructor // its parameters
)

// code erases the types up to the end of the place.
func (e *eraser) code(in place) bool {
	declaring := in >= inParameters // a comma leads to another binding
	colons := 0                     // that a ? or a case still awaits
	ok := !declaring || e.binding(in)
	for ok && e.tokens[e.at].kind != closer && e.tokens[e.at].kind != endOfText {
		t := &e.tokens[e.at]
		if t.text == ";" || t.text == "case" || e.startsLine() {
			if declaring = false; in == inField {
				break
			}
		}
		switch {
		case e.isClass():
			ok = e.class()
		case e.isDeclaration():
			e.at++
			declaring, ok = true, !e.tokens[e.at].newline && e.binding(in) // a class's field may be named let
		case t.text == "," && declaring:
			e.at++
			ok = e.binding(in)
		case t.text == "(":
			ok = e.parentheses(colons > 0)
		case t.kind == opener:
			ok = e.brackets()
		case t.text == "<" && !e.isStatementHead(e.at) && textOf(e.tokens, e.at-1) != "catch":
			e.angleBrackets(colons > 0)
		case (t.text == "!" || t.text == "as" || t.text == "satisfies") && e.followsValue():
			ok = e.assertion(in == inBraces && e.followsKey(), colons > 0)
		case t.kind == word && in == inBraces && startsType(e.tokens, e.at):
			ok = e.typeStatement()
		case t.kind == word && in == inBraces && t.text == "enum" && e.tokens[e.at+1].kind == word:
			ok = e.enum()
		case in == inBraces && e.dropOverload():
		default:
			if t.text == "?" || t.kind == keyword && t.text == "case" {
				colons++
			} else if t.text == ":" {
				colons = max(colons-1, 0)
			}
			e.at++
		}
	}
	return ok && e.split == 0
}

func (e *eraser) brackets() bool {
	if e.peek() == "{" {
		return e.inside(inBraces)
	}
	return e.inside(inExpression)
}

func (e *eraser) inside(in place) bool {
	e.at++
	return e.code(in) && e.takeIf(e.tokens[e.at].kind == closer)
}

// isDeclaration tells let, const and var from the keys of those names.
func (e *eraser) isDeclaration() bool {
	t, next := &e.tokens[e.at], &e.tokens[e.at+1]
	return t.kind == keyword && (t.text == "let" || t.text == "const" || t.text == "var") &&
		(next.kind == word || next.text == "{" || next.text == "[")
}

// binding erases the annotation of a variable or a parameter: a?: T.
func (e *eraser) binding(in place) bool {
	if in >= inParameters && e.peek() == ")" {
		return true
	}
	if in == inConstructor && !e.parameterProperty() {
		return false
	}
	e.take("...")
	if e.peek() == "{" || e.peek() == "[" {
		if !e.inside(inBraces) {
			return false
		}
	} else if !e.name() {
		return false
	}
	start := e.at
	if in >= inParameters {
		e.take("?")
	}
	if e.take(":") && !e.anyType() {
		return false
	}
	e.blankFrom(start)
	return e.peek() == "=" || e.peek() == "," || e.endsStatement() || e.at == start && e.tokens[e.at].kind == keyword
}

func (e *eraser) parentheses(inConditional bool) bool {
	open := e.at
	if !e.isParameterList(open, inConditional) {
		// In a ? (b) : c => d, only a full parse tells what the colon is.
		return e.inside(inExpression) && (e.peek() != ":" || !e.ahead(func() bool { return e.returnType() && e.peek() == "=>" }))
	}
	if textOf(e.tokens, open-1) == "catch" {
		return textOf(e.tokens, open+2) != "?" && e.inside(inParameters)
	}
	return e.parameters(inParameters) && !e.tokens[e.at].newline && (e.peek() == "=>" || e.peek() == "{")
}

// parameters erases within a function's parentheses, and its return type.
func (e *eraser) parameters(in place) bool {
	return e.inside(in) && (e.peek() != ":" || in != inConstructor && !e.tokens[e.at].newline && e.blanking(e.returnType))
}

func (e *eraser) isParameterList(open int, inConditional bool) bool {
	if e.isStatementHead(open) {
		return false
	}
	after := &e.tokens[min(e.tokens[open].partner+1, len(e.tokens)-1)]
	return after.text == "=>" || after.text == "{" && !after.newline || after.text == ":" && !inConditional
}

func (e *eraser) isStatementHead(open int) bool {
	switch textOf(e.tokens, open-1) {
	case "if", "for", "while", "with", "switch":
		return e.tokens[open-1].kind == keyword
	case "await":
		return textOf(e.tokens, open-2) == "for"
	}
	return false
}

// angleBrackets erases the <T> of a function or a call, or passes a comparison.
func (e *eraser) angleBrackets(inConditional bool) {
	start, isCallee := e.at, e.followsValue()
	if e.attempt(func() bool { return e.typeParameters() && e.peek() == "(" && e.isParameterList(e.at, inConditional) }) ||
		isCallee && e.attempt(func() bool { return e.typeArguments() && e.peek() == "(" && !e.isParameterList(e.at, inConditional) }) {
		e.blankFrom(start)
	} else {
		e.at++
	}
}

// assertion erases a ! or an `as T`, unless what follows would then bind otherwise.
func (e *eraser) assertion(afterKey, inConditional bool) bool {
	start, isMark := e.at, e.peek() == "!"
	if e.at++; !isMark && !e.take("const") && !e.anyType() {
		return false
	}
	e.blankFrom(start)
	switch e.peek() {
	case ".", "?.", "[":
		return isMark
	case "+", "-", "*", "%", "+=", "-=", "++", "--", ">", ">=", "<=":
		return isMark && !afterKey
	case ",", "?", "??", "||", "&&", "===", "!==", "as", "satisfies":
		return !afterKey
	case ":":
		return inConditional
	}
	return !afterKey && e.endsStatement()
}

// followsValue reports whether an expression surely ends with the last token.
func (e *eraser) followsValue() bool {
	if e.at == 0 || e.tokens[e.at].newline {
		return false
	}
	last := &e.tokens[e.at-1]
	switch last.text {
	case "async", "get", "set", "static":
		return last.kind == property
	case "++", "--":
		return false
	case "!":
		return e.followsBlank()
	case "}":
		// The lexer takes some blocks for objects, but no block follows these.
		before := textOf(e.tokens, last.partner-1)
		return before == "=" || before == "(" || before == "[" || before == "," || before == "return" && !e.tokens[last.partner].newline
	}
	return last.operand
}

// followsKey reports whether what was last read could be the name of a member.
func (e *eraser) followsKey() bool {
	first := e.tokens[e.at-1].partner
	if first == 0 || e.tokens[first].text == "(" {
		return false
	}
	switch before := &e.tokens[first-1]; before.text {
	case "{", "}", "[", ",", ";", "*", "async", "get", "set", "static", "break", "continue":
		return true
	default:
		return before.operand && e.tokens[first].newline
	}
}

// startsLine reports whether a line's end must also be that of a statement.
func (e *eraser) startsLine() bool {
	t := &e.tokens[e.at]
	return t.newline && e.at > 0 && (e.tokens[e.at-1].operand || e.tokens[e.at-1].kind == closer || e.followsBlank()) &&
		(t.kind == word || t.kind == literal && t.text[0] != '`' || t.kind == keyword && t.text != "in" && t.text != "instanceof")
}

func (e *eraser) endsStatement() bool {
	kind := e.tokens[e.at].kind
	return e.peek() == ";" || kind == closer || kind == middle || kind == endOfText || e.startsLine()
}
