package parse

import (
	"slices"
	"strings"
)

// A classBody is what the members of a class need to know of it.
type classBody struct {
	brace   int // the token that opens it
	derived bool
}

// class reads:
//
//	class A<T> extends b.B<U> implements C, D { … }
func (e *eraser) class() {
	e.expect("class")
	if e.current().kind == word && e.peek() != "implements" {
		e.require(e.name())
	}
	if e.peek() == "<" {
		e.blankType(e.typeParameters)
	}
	derived := e.take("extends")
	if derived {
		e.require(e.dottedName())
		if e.peek() == "<" {
			e.blankType(e.typeArguments)
		}
	}
	if e.peek() == "implements" {
		e.blankType(func() bool { return e.take("implements") && e.references() })
	}
	body := classBody{brace: e.at, derived: derived}
	e.expect("{")
	for e.peek() != "}" {
		e.classMember(body)
	}
	e.expect("}")
}

// classMember reads one of:
//
//	;    static { … }    private static override async *m<T>(a: T): U { … }    readonly a?: T = b
func (e *eraser) classMember(body classBody) {
	if e.peek() == ";" {
		e.expect(";")
		return
	}
	if e.peek() == "static" && e.next().text == "{" {
		e.expect("static")
		e.inside(inBraces)
		return
	}
	start := e.at
	e.blankModifier("public", "private", "protected")
	isStatic := e.atModifier("static")
	if isStatic {
		e.at++
	}
	e.blankModifier("override")
	e.blankModifier("readonly")

	beforeMarks := e.at
	if e.atModifier("get") || e.atModifier("set") || e.atModifier("async") {
		e.at++
	}
	e.take("*")
	name := e.at
	e.memberKey()

	switch {
	case e.tokens[name].text == "constructor" && !isStatic:
		e.constructor(body)
	case e.peek() == "(" || e.peek() == "<":
		e.method()
	default:
		e.require(name == beforeMarks)
		e.field(start, name)
	}
}

// blankModifier blanks one of the words, if it is at the cursor as a modifier.
func (e *eraser) blankModifier(words ...string) {
	if slices.ContainsFunc(words, e.atModifier) {
		e.at++
		e.blankFrom(e.at - 1)
	}
}

// memberKey reads:
//
//	a    "a"    1    #a    [a]
func (e *eraser) memberKey() {
	switch {
	case e.peek() == "[":
		e.inside(inExpression)
	case strings.HasPrefix(e.peek(), "#"):
		e.at++
	default:
		e.require(e.memberName())
	}
}

// method reads what follows the name:
//
//	<T>(a: T): U { … }
func (e *eraser) method() {
	if e.peek() == "<" {
		e.blankType(e.typeParameters)
	}
	e.parameters(inParameters)
	e.require(e.peek() == "{")
	e.inside(inBraces)
}

var modifiers = append([]string{"static", "get", "set", "declare", "abstract", "accessor"}, parameterModifiers...)

// field reads what follows the name. A public field with a type and no initializer
// defines nothing, and goes whole, from the token start on.
//
//	?: T = a;    !: T;
func (e *eraser) field(start, name int) {
	marks, key := e.at, e.tokens[name].text
	e.require(!e.current().newline || !slices.Contains(modifiers, key)) // it may be the next line's
	if e.peek() == "?" || e.peek() == "!" && !e.current().newline {
		e.at++
	}
	isTyped := e.peek() == ":"
	e.annotationIfAny()
	e.blankFrom(marks)

	hasValue := e.take("=")
	if hasValue {
		e.code(inField)
	}
	e.require(e.endsStatement())
	isEnded := e.take(";")
	switch {
	case isTyped && !hasValue && key[0] != '#':
		e.require(key != "[") // its key would still be evaluated
		e.blankFrom(start)
	case !isEnded:
		e.insertAfter(e.at-1, ";") // the next member may lose the modifier that ends this one
	}
}

// constructor reads what follows the name, and spells out the parameter properties:
//
//	class A {                          class A { a;
//		constructor(public a: T) {}        constructor(a) { this.a = a;}
//	}                                  }
func (e *eraser) constructor(body classBody) {
	outer := len(e.properties)
	e.parameters(inConstructor)
	e.require(e.peek() == "{")

	var fields, assignments strings.Builder
	for _, name := range e.properties[outer:] {
		fields.WriteString(" " + name + ";")
		assignments.WriteString(" this." + name + " = " + name + ";")
	}
	e.properties = e.properties[:outer]
	if fields.Len() > 0 {
		e.insertAfter(body.brace, fields.String())
		e.insertAfter(e.whereThisIsReady(body), assignments.String())
	}
	e.inside(inBraces)
}

// whereThisIsReady returns the token of a constructor's body, which is at the
// cursor, after which its properties are set: the brace, or the end of a first
// statement super(…);.
func (e *eraser) whereThisIsReady(body classBody) int {
	if !body.derived {
		return e.at
	}
	e.require(textOf(e.tokens, e.at+1) == "super" && textOf(e.tokens, e.at+2) == "(")
	end := e.tokens[e.at+2].partner + 1
	e.require(textOf(e.tokens, end) == ";")
	return end
}

// parameterProperty blanks the modifiers that make a parameter a field too:
//
//	private readonly a
func (e *eraser) parameterProperty() {
	start := e.at
	e.blankModifier("public", "private", "protected")
	e.blankModifier("readonly")
	if e.at > start {
		e.require(e.current().kind == word)
		e.properties = append(e.properties, e.peek())
	}
}
