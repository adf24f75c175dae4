package parse

import (
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/diag"
)

// esbuild works out constants, and cannot be told not to. Three things then grow
// faster than the source, and all before any limit of the run applies:
//
//	enum E { A = "x", B = A + A, C = B + B }    a member's text, which is written out at each use
//	enum LongName { A, B, C }                   the enum's name, twice for each member
//	"a" + "b" + "c"                             each + copies all the text before it
//
// This file bounds them from the tokens, and errs on the large side.

const (
	// What esbuild may write out and copy: so many bytes for each of the source,
	// which counts as no shorter than shortSource.
	writtenPerByte = 16
	copiedPerByte  = 2048
	shortSource    = 16 << 10

	// partBytes is what esbuild keeps for one substitution of a template.
	partBytes = 48

	// endless is past every bound, and can be added to itself for each token.
	endless = 1 << 40
)

func (s *source) refuseFolding(tokens []token, enums []enum) *diag.Error {
	size := max(len(s.code), shortSource)
	inlined := inlinedBytes(tokens, enums)
	written := 0
	for i, n := range inlined {
		written += n
		if written > writtenPerByte*size {
			return s.errorAt(tokens[i].at, diag.ParseError, "The enums of the program come to too much text when their members are written out at each use").
				WithHint("Write long text as a const, or an object of them, instead of an enum.")
		}
	}
	if at := overlongSum(tokens, inlined, copiedPerByte*size); at >= 0 {
		return s.errorAt(at, diag.ParseError, "Too many strings are joined by + in one expression").
			WithHint(`Put them in an array, and write .join("").`)
	}
	return nil
}

// overlongSum returns the offset of the + at which the copying passes the budget,
// or -1. It takes each + to copy all the text of its expression so far.
func overlongSum(tokens []token, inlined []int, budget int) int {
	var outer []int // the text so far around each open bracket
	text := 0
	for i, t := range tokens {
		if inlined != nil {
			text += inlined[i]
		}
		switch {
		case t.kind == opener:
			outer = append(outer, text)
			text = ownBytes(&t)
		case t.kind == closer && len(outer) > 0:
			text += ownBytes(&t) + outer[len(outer)-1]
			outer = outer[:len(outer)-1]
		case t.text == "+":
			budget -= 2 * text // in UTF-16
		case t.text == ";" || t.text == "," && tokens[i+1].kind != word && tokens[i+1].kind != keyword, t.text == "=":
			text = 0
		default:
			text += ownBytes(&t)
		}
		if budget < 0 {
			return t.at
		}
	}
	return -1
}

// ownBytes returns what a token adds to a string that it is folded into.
func ownBytes(t *token) int {
	switch {
	case t.kind == literal && isDigit(t.text[0]):
		return len(t.text)
	case t.kind == literal:
		return len(t.text) - len(`""`)
	case t.kind == middle, t.kind == opener && t.text[0] == '`':
		return len(t.text) + partBytes
	case t.kind == closer:
		return len(t.text) - 1
	}
	return 0
}

// A memberName names the members that a use may stand for. Scopes are not looked
// at, so enums of one name count as one.
type memberName struct{ enum, member string }

const (
	anyMember = ""
	// escapedMember is the name of each member that is a string with a backslash.
	// Any use may stand for those.
	escapedMember = `\`
)

// A sizer works out how long the text of members can be.
type sizer struct {
	tokens  []token
	members map[memberName][]member
	// within lists, for a token in a member's value, the enums around it.
	within [][]string
	sizes  map[memberName]int
	// hasEscapes says that some word is spelt with a backslash. All names then
	// count as the same.
	hasEscapes bool
	// hasText says that some member may be a string.
	hasText bool
}

// inlinedBytes returns, for each token, how much esbuild may write in its place
// because of the enums. It returns nil if there are none.
func inlinedBytes(tokens []token, enums []enum) []int {
	if len(enums) == 0 {
		return nil
	}
	z := newSizer(tokens, enums)
	inlined := make([]int, len(tokens))
	for i := range tokens {
		inlined[i] = z.use(i)
	}
	for _, e := range enums {
		inlined[e.name] = 2 * len(tokens[e.name].text) * (tokens[e.name+1].partner - e.name) / len("A,")
	}
	return inlined
}

func newSizer(tokens []token, enums []enum) *sizer {
	z := &sizer{tokens: tokens, members: map[memberName][]member{}, within: make([][]string, len(tokens)), sizes: map[memberName]int{}}
	z.hasEscapes = hasEscapedWord(tokens)
	for _, e := range enums {
		name := z.spelling(e.name)
		around := append(slices.Clip(z.within[e.name]), name)
		for _, m := range e.members {
			for _, key := range [...]memberName{{name, z.spelling(m.name)}, {name, anyMember}} {
				z.members[key] = append(z.members[key], m)
			}
			for i := m.name + 2; i < m.end; i++ {
				z.within[i] = around
				z.hasText = z.hasText || mayMakeText(&tokens[i])
			}
		}
	}
	return z
}

func mayMakeText(t *token) bool {
	return t.text == "typeof" || strings.ContainsAny(t.text[:1], "\"'`")
}

// spelling returns the name that a word or a string stands for.
func (z *sizer) spelling(i int) string {
	if z.hasEscapes {
		return anyMember
	}
	if strings.Contains(z.tokens[i].text, `\`) {
		return escapedMember
	}
	return strings.Trim(z.tokens[i].text, `"'`)
}

// use returns the most text that takes the place of token i:
//
//	E.A    E["A"]    E[…]    A, within E
func (z *sizer) use(i int) int {
	if t := &z.tokens[i]; t.kind != word && t.kind != keyword || !z.hasText {
		return 0
	}
	name, longest := z.spelling(i), 0
	for _, enum := range z.within[i] {
		longest = max(longest, z.size(memberName{enum, name}), z.size(memberName{enum, escapedMember}))
	}
	switch next := textOf(z.tokens, i+1); {
	case next == "." && z.tokens[i+2].kind == property,
		next == "[" && z.tokens[i+1].partner == i+3 && isPlainString(z.tokens[i+2].text):
		return max(longest, z.size(memberName{name, z.spelling(i + 2)}), z.size(memberName{name, escapedMember}))
	case next == "{" && textOf(z.tokens, i-1) == "enum":
		return 0
	}
	return max(longest, z.size(memberName{name, anyMember})) // (E as T).A is inlined too
}

func isPlainString(text string) bool {
	return (text[0] == '"' || text[0] == '\'') && !strings.Contains(text, `\`)
}

// size returns the longest text of the members of that name. One that may depend
// on itself is endless.
func (z *sizer) size(name memberName) int {
	if size, known := z.sizes[name]; known || len(z.members[name]) == 0 {
		return size
	}
	z.sizes[name] = endless
	longest := 0
	for _, m := range z.members[name] {
		longest = max(longest, z.sizeOf(m))
	}
	z.sizes[name] = longest
	return longest
}

// sizeOf returns 0 for a member that is a number.
func (z *sizer) sizeOf(m member) int {
	size, isText := 0, false
	for i := m.name + 2; i < m.end; i++ {
		used := z.use(i)
		size = min(size+len(z.tokens[i].text)+used, endless)
		isText = isText || used > 0 || mayMakeText(&z.tokens[i])
	}
	if !isText {
		return 0
	}
	return size
}
