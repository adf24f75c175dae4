package parse

// These are the eraser's questions about the tokens at its cursor. None moves it.

func (e *eraser) current() *token { return &e.tokens[e.at] }

func (e *eraser) next() *token { return &e.tokens[min(e.at+1, len(e.tokens)-1)] }

// atClass tells a class from a key of that name.
func (e *eraser) atClass() bool {
	t, next := e.current(), e.next()
	return t.kind == keyword && t.text == "class" && (next.kind == word || next.text == "{" || next.text == "extends")
}

// atDeclaration tells let, const and var from the keys of those names.
func (e *eraser) atDeclaration() bool {
	t, next := e.current(), e.next()
	return t.kind == keyword && (t.text == "let" || t.text == "const" || t.text == "var") &&
		(next.kind == word || next.text == "{" || next.text == "[")
}

// atAngleBracket leaves out the < of if <T>(a), which no blank may make legal.
func (e *eraser) atAngleBracket() bool {
	return e.current().text == "<" && !e.followsStatementKeyword() && textOf(e.tokens, e.at-1) != "catch"
}

func (e *eraser) atAssertion() bool {
	text := e.current().text
	return (text == "!" || text == "as" || text == "satisfies") && e.followsValue()
}

// atTypeStatement is true at:
//
//	type A    interface A    declare a
func (e *eraser) atTypeStatement() bool {
	return e.current().kind == word && startsType(e.tokens, e.at)
}

// atOverload is true at a signature with no body, if another function follows:
//
//	function f(a: T): U; function f
func (e *eraser) atOverload() bool {
	if e.peek() != "function" && e.peek() != "async" || !e.startsStatement() {
		return false
	}
	switch textOf(e.tokens, e.at-1) {
	case ")", ":", "else", "do": // it would be the body of another statement
		return false
	}
	return e.ahead(func() bool { return e.overload() && (e.take(";") || e.current().newline) && e.functionName() })
}

// atParameters tells a function's ( by what follows its ):
//
//	(…) =>    (…) {    (…): T
func (e *eraser) atParameters(w *walk) bool {
	if e.followsStatementKeyword() {
		return false
	}
	after := &e.tokens[min(e.current().partner+1, len(e.tokens)-1)]
	return after.text == "=>" || after.text == "{" && !after.newline || after.text == ":" && w.colons == 0
}

// atArrowsReturnType is true at what may be read as:
//
//	: T =>
func (e *eraser) atArrowsReturnType() bool {
	return e.peek() == ":" && e.ahead(func() bool { return e.returnType() && e.peek() == "=>" })
}

// atModifier reports whether that word is at the cursor, and is no member's name.
func (e *eraser) atModifier(text string) bool {
	next := e.next()
	return e.peek() == text && !next.newline &&
		(next.kind == word || next.kind == keyword || next.kind == literal || next.text == "[" || next.text == "*")
}

// bindsAlikeWithoutAssertion reports whether the token after an assertion means the
// same once that is gone. It does not in a + b as T * c, nor where the blank would
// make a member of what is none, as in { a! : 1 }.
func (e *eraser) bindsAlikeWithoutAssertion(w *walk, isMark, afterKey bool) bool {
	switch e.peek() {
	case ".", "?.", "[":
		return isMark
	case "+", "-", "*", "/", "%", "+=", "-=", "++", "--", ">", ">=", "<=":
		return isMark && !afterKey
	case ",", "?", "??", "||", "&&", "===", "!==", "as", "satisfies":
		return !afterKey
	case ":":
		return w.colons > 0
	}
	return !afterKey && e.endsStatement()
}

// followsStatementKeyword is true where the head of an if or the like begins.
func (e *eraser) followsStatementKeyword() bool {
	switch textOf(e.tokens, e.at-1) {
	case "if", "for", "while", "with", "switch":
		return e.tokens[e.at-1].kind == keyword
	case "await":
		return textOf(e.tokens, e.at-2) == "for"
	}
	return false
}

// followsValue reports whether an expression surely ends with the last token.
func (e *eraser) followsValue() bool {
	if e.at == 0 || e.current().newline {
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

func (e *eraser) followsBlank() bool { return e.text[e.tokens[e.at-1].at] == blank[0] }

// startsLine reports whether a line's end must also be that of a statement.
func (e *eraser) startsLine() bool {
	t := e.current()
	if !t.newline || e.at == 0 {
		return false
	}
	last := &e.tokens[e.at-1]
	mayEnd := last.operand || last.kind == closer || e.followsBlank()
	cannotGoOn := t.kind == word || t.kind == literal && t.text[0] != '`' || t.kind == keyword && t.text != "in" && t.text != "instanceof"
	return mayEnd && cannotGoOn
}

func (e *eraser) startsStatement() bool {
	if e.at == 0 || e.current().newline {
		return true
	}
	before := &e.tokens[e.at-1]
	return before.text == ";" || before.text == "{" || before.text == "}" && (!before.operand || e.followsBlank())
}

func (e *eraser) endsStatement() bool {
	kind := e.current().kind
	return e.peek() == ";" || kind == closer || kind == middle || kind == endOfText || e.startsLine()
}
