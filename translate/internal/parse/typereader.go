package parse

import "strings"

// A typeReader steps over the common forms of TypeScript's types. Each method
// reads its form, and reports whether it was there. After a false the place is
// undefined, so a caller that means to go on wraps it in attempt.
type typeReader struct {
	tokens []token
	at     int
	split  int // how much of a >> has been read
	// backtrackBudget is how many more tokens may be read in vain, which keeps a
	// program full of near misses linear.
	backtrackBudget int
}

func (r *typeReader) peek() string { return r.tokens[r.at].text[r.split:] }

func (r *typeReader) take(text string) bool {
	return r.takeIf(r.split == 0 && r.tokens[r.at].text == text)
}

func (r *typeReader) takeIf(wanted bool) bool {
	if wanted {
		r.at++
	}
	return wanted
}

// attempt goes back if read fails.
func (r *typeReader) attempt(read func() bool) bool {
	start := r.at
	if r.backtrackBudget > 0 && read() {
		return true
	}
	r.backtrackBudget -= r.at - start
	r.at, r.split = start, 0
	return false
}

// ahead is attempt, and always goes back.
func (r *typeReader) ahead(read func() bool) (found bool) {
	r.attempt(func() bool {
		found = read()
		return false
	})
	return found
}

// list reads items, with commas between them and perhaps after the last, and
// then the closing bracket.
func (r *typeReader) list(item func() bool, closing string) bool {
	for !r.take(closing) {
		if !item() || !r.take(",") && r.peek() != closing {
			return false
		}
	}
	return true
}

// name reads an identifier that has no meaning of its own in a type.
func (r *typeReader) name() bool {
	switch r.peek() {
	case "abstract", "as", "asserts", "debugger", "default", "enum", "export", "import", "infer", "keyof", "readonly", "super", "unique":
		return false
	}
	return r.tokens[r.at].kind == word && r.key()
}

// key reads a name in ASCII, which may be a keyword.
func (r *typeReader) key() bool {
	t := &r.tokens[r.at]
	return r.takeIf((t.kind == word || t.kind == keyword || t.kind == property) &&
		!strings.ContainsFunc(t.text, func(c rune) bool { return c > 'z' || c == '\\' || c == '#' }))
}

// literal reads a whole number, or a string with no escapes.
func (r *typeReader) literal() bool {
	text := r.peek()
	if r.tokens[r.at].kind != literal {
		return false
	}
	if isDigit(text[0]) {
		return r.takeIf(text == "0" || text[0] != '0' && strings.Trim(text, "0123456789") == "")
	}
	return r.takeIf(text[0] != '/' && len(text) > 1 && text[len(text)-1] == text[0] && !strings.ContainsAny(text, "\\\r"))
}

func (r *typeReader) memberName() bool {
	return r.key() || !strings.HasPrefix(r.peek(), "`") && r.literal()
}

func (r *typeReader) aliasDeclaration() bool {
	return r.take("type") && r.name() && (r.peek() != "<" || r.typeParameters()) && r.take("=") && r.anyType() && r.split == 0
}

func (r *typeReader) interfaceDeclaration() bool {
	return r.take("interface") && r.name() && (r.peek() != "<" || r.typeParameters()) &&
		(!r.take("extends") || r.references()) && r.take("{") && r.members()
}

// overload reads `function f(a: A): B`.
func (r *typeReader) overload() bool {
	return r.functionName() && r.signature() && (r.peek() != ":" || r.returnType()) && r.split == 0
}

func (r *typeReader) functionName() bool {
	return (!r.take("async") || !r.tokens[r.at].newline) && r.take("function") && r.name()
}

// typeParameters reads <T extends A = B, …>.
func (r *typeReader) typeParameters() bool {
	for more := r.take("<"); more; more = r.take(",") && r.peek() != ">" {
		if !r.name() || r.take("extends") && !r.anyType() || r.take("=") && !r.anyType() {
			return false
		}
	}
	return r.closeAngle()
}

// typeArguments reads <A, B>.
func (r *typeReader) typeArguments() bool {
	for more := r.take("<"); more; more = r.take(",") {
		if !r.anyType() {
			return false
		}
	}
	return r.closeAngle()
}

func (r *typeReader) closeAngle() bool {
	switch r.peek() {
	case ">":
		r.at, r.split = r.at+1, 0
	case ">>", ">>>":
		r.split++
	default:
		return false
	}
	return true
}

// returnType reads `: T` or `: x is T`.
func (r *typeReader) returnType() bool { return r.take(":") && r.result() }

func (r *typeReader) result() bool {
	if textOf(r.tokens, r.at+1) == "is" && !r.tokens[r.at+1].newline && (!r.name() || !r.take("is")) {
		return false
	}
	return r.anyType()
}

// anyType reads a function's type, or a union or an intersection.
func (r *typeReader) anyType() bool {
	if r.take("new") || r.peek() == "<" || r.peek() == "(" && textOf(r.tokens, r.tokens[r.at].partner+1) == "=>" {
		return r.signature() && r.take("=>") && r.result()
	}
	for r.take("|"); r.operand(); {
		if !r.take("|") && !r.take("&") {
			return true
		}
	}
	return false
}

// signature reads <T>(a: A, b?: B).
func (r *typeReader) signature() bool {
	return (r.peek() != "<" || r.typeParameters()) && r.take("(") && r.list(func() bool {
		r.take("...")
		return r.name() && r.annotation()
	}, ")")
}

// annotation reads `?: T`, of which either part may be missing.
func (r *typeReader) annotation() bool {
	r.take("?")
	return !r.take(":") || r.anyType()
}

// operand reads keyof A[K][].
func (r *typeReader) operand() bool {
	if r.take("keyof") || r.take("readonly") {
		return r.operand()
	}
	ok := r.primary()
	for ok && !r.tokens[r.at].newline && r.take("[") {
		ok = r.take("]") || r.anyType() && r.take("]")
	}
	return ok
}

func (r *typeReader) primary() bool {
	switch t := &r.tokens[r.at]; {
	case r.take("void"):
		return true
	case r.take("typeof"):
		return r.reference()
	case r.take("-"):
		return r.peek() != "" && isDigit(r.peek()[0]) && r.literal()
	case r.take("("):
		return r.anyType() && r.take(")") && r.peek() != "=>"
	case r.take("["):
		return r.list(r.element, "]")
	case r.take("{"):
		return r.members()
	case t.kind == opener:
		return r.template()
	}
	switch r.peek() {
	case "any", "bigint", "boolean", "false", "never", "null", "number", "object", "string", "symbol", "this", "true", "undefined", "unknown":
		return r.name() // these take no arguments, so x as number < y compares
	}
	return r.literal() || r.reference()
}

// reference reads a.B<C>.
func (r *typeReader) reference() bool {
	return r.dottedName() && (r.peek() != "<" || r.tokens[r.at].newline || r.typeArguments())
}

func (r *typeReader) references() bool {
	return r.reference() && (!r.take(",") || r.references())
}

func (r *typeReader) dottedName() bool {
	ok := r.name()
	for ok && r.take(".") {
		ok = r.key()
	}
	return ok
}

// element reads a tuple's `...name?: T` or `T?`.
func (r *typeReader) element() bool {
	r.take("...")
	if next := textOf(r.tokens, r.at+1); next == ":" || next == "?" && textOf(r.tokens, r.at+2) == ":" {
		return r.name() && r.annotation()
	}
	ok := r.anyType()
	r.take("?")
	return ok
}

// template reads `a${T}b`.
func (r *typeReader) template() bool {
	for r.at++; r.anyType(); r.at++ {
		if text := r.peek(); !strings.HasPrefix(text, "}") || r.tokens[r.at].kind != middle {
			return r.takeIf(strings.HasPrefix(text, "}") && strings.HasSuffix(text, "`"))
		}
	}
	return false
}

// members reads an object's type, after its opening brace.
func (r *typeReader) members() bool {
	for !r.take("}") {
		if !r.member() || r.split > 0 || !r.take(";") && !r.take(",") && r.peek() != "}" && !r.tokens[r.at].newline {
			return false
		}
	}
	return true
}

// member reads `a?: T`, `f(): T`, `[k: string]: T` or `[K in A]: T`.
func (r *typeReader) member() bool {
	if r.peek() == "readonly" && r.tokens[r.at+1].kind != operator {
		r.at++
	}
	if r.take("[") {
		return r.name() && (r.take(":") || r.take("in")) && r.anyType() && r.take("]") && r.annotation()
	}
	if !r.memberName() {
		return false
	}
	r.take("?")
	if r.peek() == "(" || r.peek() == "<" {
		return r.signature() && (r.peek() != ":" || r.returnType())
	}
	return r.take(":") && r.anyType()
}
