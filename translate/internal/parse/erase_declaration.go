package parse

import (
	"strconv"
	"strings"
)

func (e *eraser) startsStatement() bool {
	if e.at == 0 || e.tokens[e.at].newline {
		return true
	}
	before := &e.tokens[e.at-1]
	return before.text == ";" || before.text == "{" || before.text == "}" && (!before.operand || e.followsBlank())
}

// dropStatement makes an empty statement of what has been read from start on.
func (e *eraser) dropStatement(start int) {
	e.take(";")
	e.blankFrom(start)
	e.text[e.tokens[start].at] = ';'
}

// typeStatement drops an alias or an interface.
func (e *eraser) typeStatement() bool {
	start := e.at
	if !e.startsStatement() ||
		!e.attempt(e.interfaceDeclaration) && (!e.aliasDeclaration() || !e.endsStatement() && !e.tokens[e.at].newline) {
		return false
	}
	e.dropStatement(start)
	return true
}

// dropOverload drops a signature with no body if one is next, and then another function.
func (e *eraser) dropOverload() bool {
	if e.peek() != "function" && e.peek() != "async" || !e.startsStatement() {
		return false
	}
	switch textOf(e.tokens, e.at-1) {
	case ")", ":", "else", "do": // it would be the body of another statement
		return false
	}
	start := e.at
	found := e.attempt(func() bool { return e.overload() && (e.take(";") || e.tokens[e.at].newline) && e.ahead(e.functionName) })
	if found {
		e.dropStatement(start)
	}
	return found
}

// enum makes an object of an enum whose values are plain literals:
//
//	enum E { A, B = "b" }    let E = { A: 0, 0: "A", B: "b" };
func (e *eraser) enum() bool {
	keyword, name := &e.tokens[e.at], e.tokens[e.at+1].text
	if e.confined || !e.startsStatement() || !e.take("enum") || !e.isNew(name) || !e.name() || !e.take("{") {
		return false
	}
	copy(e.text[keyword.at:], "let"+blank)
	e.insertAfter(e.at-2, " =")
	next := 0
	ok := e.list(func() bool { return e.isNew(name+"."+e.peek()) && e.enumMember(&next) }, "}")
	e.insertAfter(e.at-1, ";")
	return ok
}

// isNew is false for an enum that adds to an earlier one, or a member named twice.
func (e *eraser) isNew(name string) bool {
	seen := e.enumNames[name]
	e.enumNames[name] = true
	return !seen
}

// enumMember takes next for its value if it has none; after a string, next is -1.
func (e *eraser) enumMember(next *int) bool {
	name, value := e.at, strconv.Itoa(*next)
	if e.peek() == "__proto__" || !e.key() {
		return false
	}
	if e.take("=") {
		if value = e.peek(); !e.literal() {
			return false
		}
		e.blankFrom(name + 1)
	}
	if strings.ContainsAny(value[:1], `"'`) {
		*next = -1
		e.insertAfter(name, ": "+value)
		return true
	}
	n, err := strconv.ParseUint(value, 10, 30)
	*next = int(n) + 1
	e.insertAfter(name, ": "+value+", "+value+`: "`+e.tokens[name].text+`"`)
	return err == nil
}
