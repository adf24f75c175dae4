package diag

import "unicode/utf8"

// Prefix returns the longest start of text that has at most n bytes and ends
// between two characters.
func Prefix(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:max(n, 0)]
}

// Clip shortens a program's text to about n bytes for use in a message.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return Prefix(text, n) + "…"
}
