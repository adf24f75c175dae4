package parse

import "github.com/codemode/codemode/internal/diag"

// dropModuleSyntax blanks the two things that a program may say although only a
// module can: the export default of its one function, and ambient namespaces.
func (s *source) dropModuleSyntax(tokens []token) {
	code := []byte(s.code)
	blankOut := func(first, last int) {
		for i := tokens[first].at; i < tokens[last].at+len(tokens[last].text); i++ {
			code[i] = ' '
		}
		code[tokens[first].at] = ';'
	}
	for i, depth := 0, 0; tokens[i].kind != endOfText; i++ {
		switch t := &tokens[i]; {
		case t.kind == opener:
			depth++
		case t.kind == closer:
			depth--
		case t.kind == word && t.text == "export" && textOf(tokens, i+1) == "default" && depth == 0 && s.exported < 0:
			s.exported = t.at
			blankOut(i, i+1)
		case t.kind == word && t.text == "declare":
			if last := endOfAmbientNamespace(tokens, i); last > i {
				blankOut(i, last)
				i = last
			}
		}
	}
	s.code = string(code)
}

// endOfAmbientNamespace returns the last token of one that starts at token i, or i.
//
//	declare namespace A.B {…}    declare module "a" {…}    declare module "a"    declare global {…}
func endOfAmbientNamespace(tokens []token, i int) int {
	if tokens[i+1].kind != word || tokens[i+1].newline {
		return i
	}
	kind, body := tokens[i+1].text, i+2
	switch name := &tokens[i+2]; {
	case kind == "global":
	case name.newline:
		return i
	case kind == "module" && name.kind == literal && textOf(tokens, i+3) != "{":
		return i + 2
	case kind == "module" && name.kind == literal, (kind == "module" || kind == "namespace") && name.kind == word:
		body++
		for textOf(tokens, body) == "." {
			body += 2
		}
	default:
		return i
	}
	if textOf(tokens, body) != "{" || tokens[tokens[body].partner].text != "}" {
		return i
	}
	return tokens[body].partner
}

// loneFunction returns where the function starts that the code must be all of, or
// -1. That is one which was exported, or a `function (` at the very start.
func (s *source) loneFunction(code string) int {
	if s.exported >= 0 {
		return s.exported + len(";")
	}
	l := lexer{text: code}
	start := l.next().at
	if l.last.text == "async" {
		l.next()
	}
	if l.last.text != "function" {
		return -1
	}
	l.next()
	if l.last.text == "*" {
		l.next()
	}
	if l.last.text != "(" && l.last.text != "<" {
		return -1
	}
	return start
}

// notAlone is the error for a program that is more than its lone function.
func (s *source) notAlone(function int) *diag.Error {
	if s.exported >= 0 {
		return s.refuseExportDefault(s.exported)
	}
	return s.errorAt(function, diag.ParseError, "A function declaration needs a name").
		WithHint("Name the function and call it, or write its body alone as the program.")
}

func (s *source) refuseExportDefault(at int) *diag.Error {
	return s.errorAt(at, diag.UnsupportedSyntax, "export default is supported only for a function that is the whole program").
		WithHint("Write the body of the function alone, with all that it needs, and return the result.")
}
