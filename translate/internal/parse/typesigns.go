package parse

// isSignOfTypes saves goja a doomed parse where the signs of TypeScript are plain.
// A sign that is none costs only time. But it must not miss f<T>(x), which goja
// would take for two comparisons.
func isSignOfTypes(t *token, s *surroundings) bool {
	return followsTypeArguments(t, s) || startsAnnotation(t, s) || isSecondWord(t, s)
}

// followsTypeArguments is true of what comes after the > in:
//
//	f<T>(x)    f<T>`x`    f<T> as U
func followsTypeArguments(t *token, s *surroundings) bool {
	return s.closedAngle && (t.newline || t.text == "(" || t.text == "as" || t.text == "satisfies" || t.text[0] == '`')
}

// startsAnnotation is true of the colon in:
//
//	(a: T) => a    let a: T
func startsAnnotation(t *token, s *surroundings) bool {
	if t.text != ":" || s.questions > 0 {
		return false
	}
	return !s.inBraces || s.before.kind == word && (s.earlier.text == "const" || s.earlier.text == "let")
}

// isSecondWord is true of the last word in:
//
//	a as    interface A    private a
func isSecondWord(t *token, s *surroundings) bool {
	if t.kind != word || !s.before.operand || t.newline {
		return false
	}
	switch s.before.text {
	case "async", "get", "set", "static", ")", "}":
		return false
	}
	return true
}
