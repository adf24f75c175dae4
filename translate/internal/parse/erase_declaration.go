package parse

// typeStatement drops an interface or an alias:
//
//	interface A<T> extends B { … }    type A<T> = B
func (e *eraser) typeStatement() {
	start := e.at
	e.require(e.startsStatement())
	if e.peek() == "interface" {
		e.require(e.interfaceDeclaration())
	} else {
		e.require(e.aliasDeclaration())
		e.require(e.endsStatement() || e.current().newline)
	}
	e.dropStatement(start)
}

// overloadStatement drops a signature that has no body:
//
//	function f(a: T): U;
func (e *eraser) overloadStatement() {
	start := e.at
	e.require(e.overload())
	e.dropStatement(start)
}

// dropStatement makes an empty statement of what has been read from start on.
func (e *eraser) dropStatement(start int) {
	e.take(";")
	e.blankFrom(start)
	e.text[e.tokens[start].at] = ';'
}
