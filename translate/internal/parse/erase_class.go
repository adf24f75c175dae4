package parse

import (
	"slices"
	"strings"
)

func (e *eraser) isClass() bool {
	t, next := &e.tokens[e.at], &e.tokens[e.at+1]
	return t.kind == keyword && t.text == "class" && (next.kind == word || next.text == "{" || next.text == "extends")
}

// class erases in class A<T> extends B<U> implements C { … }.
func (e *eraser) class() bool {
	e.at++
	if e.peek() != "implements" {
		e.name()
	}
	if e.peek() == "<" && !e.blanking(e.typeParameters) {
		return false
	}
	derived := e.take("extends")
	if derived && (!e.dottedName() || e.peek() == "<" && !e.blanking(e.typeArguments)) {
		return false
	}
	if e.peek() == "implements" && !e.blanking(func() bool { return e.take("implements") && e.references() }) {
		return false
	}
	body := e.at
	ok := e.take("{")
	for ok && !e.take("}") {
		ok = e.take(";") || e.classMember(body, derived)
	}
	return ok
}

func (e *eraser) classMember(body int, derived bool) bool {
	start := e.at
	e.blanking(e.accessibility)
	if e.peek() == "static" && e.tokens[e.at+1].text == "{" {
		return e.at == start && e.take("static") && e.inside(inBraces)
	}
	isStatic := e.modifier("static")
	e.blanking(func() bool { return e.modifier("override") })
	e.blanking(func() bool { return e.modifier("readonly") })
	isMethod := e.modifier("get") || e.modifier("set") || e.modifier("async")
	isMethod = e.take("*") || isMethod

	name := e.at
	if e.peek() == "[" && e.inside(inExpression) || e.takeIf(strings.HasPrefix(e.peek(), "#")) || e.memberName() {
		switch {
		case e.tokens[name].text == "constructor" && !isStatic:
			return e.constructor(body, derived)
		case e.peek() == "(" || e.peek() == "<":
			return (e.peek() == "(" || e.blanking(e.typeParameters)) && e.peek() == "(" && e.parameters(inParameters) && e.peek() == "{" && e.inside(inBraces)
		}
		return !isMethod && e.field(start, name)
	}
	return false
}

func (e *eraser) accessibility() bool {
	return e.modifier("public") || e.modifier("private") || e.modifier("protected")
}

// modifier reads that word, unless it is the member's name.
func (e *eraser) modifier(text string) bool {
	if e.peek() != text {
		return false
	}
	next := &e.tokens[e.at+1]
	return e.takeIf(!next.newline && (next.kind == word || next.kind == keyword || next.kind == literal || next.text == "[" || next.text == "*"))
}

var modifiers = append([]string{"static", "get", "set", "declare", "abstract", "accessor"}, parameterModifiers...)

// field erases `?: T` after a field's name. One with a type and no initializer
// defines nothing, and goes whole.
func (e *eraser) field(start, name int) bool {
	marks, key := e.at, e.tokens[name].text
	if e.tokens[marks].newline && slices.Contains(modifiers, key) {
		return false // it may be the next line's
	}
	_ = e.take("?") || !e.tokens[e.at].newline && e.take("!")
	isTyped := e.take(":")
	if isTyped && !e.anyType() {
		return false
	}
	e.blankFrom(marks)
	isDropped := isTyped && e.peek() != "=" && key[0] != '#'
	if e.take("=") && !e.code(inField) || !e.endsStatement() {
		return false
	}
	switch isEnded := e.take(";"); {
	case isDropped:
		e.blankFrom(start)
		return key != "["
	case !isEnded:
		e.insertAfter(e.at-1, ";") // the next member may lose the modifier that ends this one
	}
	return true
}

// constructor spells out the parameter properties:
//
//	class A {                          class A { a;
//		constructor(public a: T) {}        constructor(a) { this.a = a;}
//	}                                  }
func (e *eraser) constructor(body int, derived bool) bool {
	outer := len(e.properties)
	if e.peek() != "(" || !e.parameters(inConstructor) || e.peek() != "{" {
		return false
	}
	var fields, assignments strings.Builder
	for _, name := range e.properties[outer:] {
		fields.WriteString(" " + name + ";")
		assignments.WriteString(" this." + name + " = " + name + ";")
	}
	if e.properties = e.properties[:outer]; fields.Len() > 0 {
		after := e.at
		if derived {
			// They are set when super() returns, which must be the first statement.
			if textOf(e.tokens, after+1) != "super" || textOf(e.tokens, after+2) != "(" {
				return false
			}
			if after = e.tokens[after+2].partner + 1; textOf(e.tokens, after) != ";" {
				return false
			}
		}
		e.insertAfter(body, fields.String())
		e.insertAfter(after, assignments.String())
	}
	return e.inside(inBraces)
}

// parameterProperty erases the modifiers that make a parameter a field too.
func (e *eraser) parameterProperty() bool {
	start := e.at
	e.accessibility()
	e.modifier("readonly")
	if e.at == start {
		return true
	}
	e.blankFrom(start)
	e.properties = append(e.properties, e.peek())
	return e.tokens[e.at].kind == word
}
