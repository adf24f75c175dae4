package parse

import "strings"

// lastStatement guesses which token starts the last top-level statement that
// is not empty or a type. It returns -1 if there is none.
func lastStatement(tokens []token) int {
	last, start := -1, 0
	for i := 0; tokens[i].kind != endOfText; i = min(max(i, tokens[i].partner)+1, len(tokens)-1) {
		if i > 0 && startsStatement(tokens, start, i) {
			start = i
		}
		if i == start && tokens[i].text != ";" && !startsType(tokens, i) {
			last = i
		}
	}
	return last
}

// startsStatement reports whether token i ends the statement begun at start.
func startsStatement(tokens []token, start, i int) bool {
	before, t := tokens[i-1], tokens[i]
	switch t.text {
	case "else", "catch", "finally", "in", "instanceof", "extends", "implements", "as", "satisfies":
		return false
	}
	if before.text == ";" || goesOnAfterPostfix(tokens, i) {
		return true
	}
	if before.text == "}" && !startsExpression(tokens, start) {
		switch tokens[start].text {
		case "const", "let", "var", "type", "return", "throw":
		default:
			return t.text != "{" && t.text != "|" && t.text != "&" && t.text != ">" && t.text != "[" || t.newline
		}
	}
	ended := before.operand || before.text == "}" || before.text == "void" || before.text[0] == '>' && !startsExpression(tokens, start)
	switch {
	case !t.newline || !ended:
		return false
	case t.kind == operator:
		return t.text == "!" || t.text == "~" || t.text == "++" || t.text == "--"
	}
	return t.kind != opener && t.text[0] != '`' || tokens[start].text == "type" && t.text != "{"
}

func startsType(tokens []token, i int) bool {
	switch tokens[i].text {
	case "type", "interface", "declare":
		next := tokens[i+1]
		return !next.newline && (next.kind == word || next.kind == keyword && !strings.HasPrefix(next.text, "in"))
	}
	return false
}

func startsExpression(tokens []token, i int) bool {
	if i < 0 || startsType(tokens, i) {
		return false
	}
	switch t := tokens[i]; t.text {
	case "await", "delete", "new", "typeof", "void":
		return true
	case "{", ";", "enum", "debugger", "import", "export":
		return false
	case "async", "abstract":
		return tokens[i+1].kind != keyword
	default:
		return t.kind != keyword && textOf(tokens, i+1) != ":"
	}
}
