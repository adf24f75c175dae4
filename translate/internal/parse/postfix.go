package parse

import "strings"

// esbuild lets an expression go on after a++ or a--, as JavaScript does not:
//
//	a++.b          is an error
//	a++
//	[b, c] = d     is two statements

// goesOnAfterPostfix reports whether token i would index, call or tag an a++ before it.
func goesOnAfterPostfix(tokens []token, i int) bool {
	if i == 0 || !tokens[i-1].operand || tokens[i-1].text != "++" && tokens[i-1].text != "--" {
		return false
	}
	t := &tokens[i]
	isNumber := t.text == "." && tokens[i+1].kind == literal // .5
	return t.text == "." && !isNumber || t.text == "?." || t.text == "(" || t.text == "[" || strings.HasPrefix(t.text, "`")
}

// endPostfixStatements writes the semicolons that JavaScript would insert there,
// over the space between the tokens. Every offset stays.
func endPostfixStatements(code string, tokens []token) string {
	text := []byte(code)
	for i, t := range tokens {
		if t.newline && goesOnAfterPostfix(tokens, i) {
			gap := text[tokens[i-1].at+len("++") : t.at]
			copy(gap, ";"+strings.Repeat(" ", len(gap)))
		}
	}
	return string(text)
}
