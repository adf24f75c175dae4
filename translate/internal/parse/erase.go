package parse

import "strings"

// An eraser is a short cut past esbuild, which costs more than all the rest of
// a typical run. It overwrites the types that it knows with blanks, and leaves
// all else alone. What remains must pass as plain JavaScript: a rare kind of type
// or any mistake does not, and goes to esbuild after all.
//
// So the eraser may miss a type, but must never blank what is none. Apart from
// f<T>(x), it blanks only where JavaScript has no reading.
//
// It parses no expression. It walks the tokens within one pair of brackets at a
// time, and looks for the few that can begin a type: see step. Its methods are of
// two kinds. Those that return a bool ask what is at the cursor, and never move it
// (erase_context.go). The others move past one form, and give up on the whole
// source, by require, if it turns out to be other than they know.
type eraser struct {
	typeReader
	text       []byte
	insertions []insertion
	properties []string // among the parameters being read
}

// gaveUp is the value of the panic that ends an erasure.
type gaveUp struct{}

// erase returns nil if the code has no type, or one that the eraser does not know.
// The code must have no doubtful slash.
func erase(code string) (erased *erasure) {
	defer func() {
		if recovered := recover(); recovered != nil && recovered != (gaveUp{}) {
			panic(recovered)
		}
	}()
	tokens := tokenize(code, nil)
	e := eraser{typeReader: typeReader{tokens: tokens, backtrackBudget: 4 * len(tokens)}, text: []byte(code)}
	e.require(!strings.Contains(code, blank))
	e.code(inBraces)
	e.require(e.current().kind == endOfText && e.backtrackBudget > 0 && string(e.text) != code)
	return e.erasure()
}

// require gives up unless ok.
func (*eraser) require(ok bool) {
	if !ok {
		panic(gaveUp{})
	}
}

// expect moves past a token that must be there.
func (e *eraser) expect(text string) { e.require(e.take(text)) }

// A place is what a pair of brackets holds, or a field's initializer.
type place uint8

const (
	inExpression place = iota
	inBraces           // statements, or the members of an object or a pattern
	inField
	inParameters
	inConstructor // its parameters
)

func (p place) isParameters() bool { return p == inParameters || p == inConstructor }

// A walk is the state of the eraser within one place.
type walk struct {
	in        place
	declaring bool // a comma leads to another binding
	colons    int  // that a ? or a case still awaits, and that start no type
}

// code erases the types up to the end of the place.
func (e *eraser) code(in place) {
	w := walk{in: in, declaring: in.isParameters()}
	if w.declaring {
		e.binding(in)
	}
	for e.current().kind != closer && e.current().kind != endOfText {
		if text := e.current().text; text == ";" || text == "case" || e.startsLine() {
			if in == inField {
				break
			}
			w.declaring = false
		}
		e.step(&w)
	}
	e.require(e.split == 0)
}

// step moves past one form that can hold a type, or else past one token.
func (e *eraser) step(w *walk) {
	switch t := e.current(); {
	case t.text == "(":
		e.parentheses(w)
	case t.text == "{":
		e.inside(inBraces)
	case t.kind == opener:
		e.inside(inExpression)
	case t.text == "," && w.declaring:
		e.at++
		e.binding(w.in)
	case e.atClass():
		e.class()
	case e.atDeclaration():
		e.declaration(w)
	case e.atAngleBracket():
		e.angleBrackets(w)
	case e.atAssertion():
		e.assertion(w)
	case w.in == inBraces && e.atTypeStatement():
		e.typeStatement()
	case w.in == inBraces && e.atOverload():
		e.overloadStatement()
	default:
		e.plainToken(w)
	}
}

func (e *eraser) plainToken(w *walk) {
	switch t := e.current(); {
	case t.text == "?", t.kind == keyword && t.text == "case":
		w.colons++
	case t.text == ":":
		w.colons = max(w.colons-1, 0)
	case t.kind == word && t.text == "enum":
		e.require(e.next().kind != word) // only esbuild makes an enum
	}
	e.at++
}

// inside moves past a pair of brackets.
func (e *eraser) inside(in place) {
	e.at++
	e.code(in)
	e.require(e.current().kind == closer)
	e.at++
}

// declaration reads up to the first value, or the next binding:
//
//	let a: T
func (e *eraser) declaration(w *walk) {
	e.at++
	e.require(!e.current().newline) // a class's field may be named let
	w.declaring = true
	e.binding(w.in)
}

// binding reads a variable or a parameter, up to its value:
//
//	a?: T    ...a: T[]    { a }: T    private a: T
func (e *eraser) binding(in place) {
	if in.isParameters() && e.peek() == ")" {
		return
	}
	if in == inConstructor {
		e.parameterProperty()
	}
	e.take("...")
	if e.peek() == "{" || e.peek() == "[" {
		e.inside(inBraces)
	} else {
		e.require(e.name())
	}
	start := e.at
	if in.isParameters() {
		e.take("?")
	}
	e.annotationIfAny()
	e.blankFrom(start)
	isLoopHead := e.at == start && e.current().kind == keyword // for (const a of b)
	e.require(e.peek() == "=" || e.peek() == "," || e.endsStatement() || isLoopHead)
}

// annotationIfAny reads, but does not blank:
//
//	: T
func (e *eraser) annotationIfAny() {
	if e.peek() == ":" {
		e.at++
		e.require(e.anyType())
	}
}

// parentheses reads any pair of them:
//
//	(a as T)    catch (e: T)    (a: T): U =>    (a: T): U {
func (e *eraser) parentheses(w *walk) {
	switch {
	case !e.atParameters(w):
		e.inside(inExpression)
		// In a ? (b) : c => d, only a full parse tells what the colon is.
		e.require(!e.atArrowsReturnType())
	case textOf(e.tokens, e.at-1) == "catch":
		e.require(textOf(e.tokens, e.at+2) != "?")
		e.inside(inParameters)
	default:
		e.parameters(inParameters)
		e.require(!e.current().newline && (e.peek() == "=>" || e.peek() == "{"))
	}
}

// parameters reads a function's parentheses, and its return type:
//
//	(a: T, b?: U): V
func (e *eraser) parameters(in place) {
	e.require(e.peek() == "(")
	e.inside(in)
	if e.peek() == ":" {
		e.require(in != inConstructor && !e.current().newline)
		e.blankType(e.returnType)
	}
}

// angleBrackets reads the <T> of a function or of a call, or else one <:
//
//	<T>(a: T) =>    f<T>(a)    a < b
func (e *eraser) angleBrackets(w *walk) {
	start, isCallee := e.at, e.followsValue()
	isType := e.attempt(func() bool { return e.typeParameters() && e.peek() == "(" && e.atParameters(w) })
	if !isType && isCallee {
		isType = e.attempt(func() bool { return e.typeArguments() && e.peek() == "(" && !e.atParameters(w) })
	}
	if isType {
		e.blankFrom(start)
	} else {
		e.at++
	}
}

// assertion reads what follows the value in:
//
//	a!    a as T    a as const    a satisfies T
func (e *eraser) assertion(w *walk) {
	start, isMark := e.at, e.peek() == "!"
	afterKey := w.in == inBraces && e.followsKey()
	e.at++
	switch {
	case isMark:
	case e.peek() == "const":
		e.at++
	default:
		e.require(e.anyType())
	}
	e.blankFrom(start)
	e.require(e.bindsAlikeWithoutAssertion(w, isMark, afterKey))
}
