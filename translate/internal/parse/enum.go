package parse

// An enum is a declaration that makes an object, by the indexes of its tokens.
// What its members are worth is for esbuild alone to decide.
type enum struct {
	start   int // its first token, which may be const
	name    int
	members []member
}

// A member is `name = value`, where the value is the tokens from name+2 to end.
type member struct{ name, end int }

// findEnums lists the enums in order, but for those that are only declared. The
// word is reserved, so anywhere else it is a key, which no name and brace follow.
func findEnums(tokens []token) (enums []enum) {
	for i, t := range tokens {
		if t.kind != word || t.text != "enum" || textOf(tokens, i+2) != "{" {
			continue
		}
		if name := &tokens[i+1]; name.kind != word && name.kind != keyword || name.text == "static" {
			continue
		}
		start := i
		if i > 0 && tokens[i-1].kind == keyword && tokens[i-1].text == "const" && textOf(tokens, i-2) != "as" {
			start--
		}
		isAmbient := start > 0 && tokens[start-1].kind == word && tokens[start-1].text == "declare" && !tokens[start].newline
		if !isAmbient {
			enums = append(enums, enum{start: start, name: i + 1, members: membersOf(tokens, i+2)})
		}
	}
	return enums
}

// membersOf splits the braces at the commas. A comma within type arguments, as in
// `A = B as C<D, E> + F`, ends no member, so none does after a < until the next
// `, name =`.
func membersOf(tokens []token, brace int) (members []member) {
	end, inAngles := tokens[brace].partner, false
	name := brace + 1
	for i := name; i < end; i = max(i, tokens[i].partner) + 1 {
		switch text := tokens[i].text; {
		case text == "<" || text == "<<" && textOf(tokens, i+2) == ">":
			inAngles = true
		case (text == "," || text == ";") && (!inAngles || textOf(tokens, i+2) == "="):
			members = append(members, member{name, i})
			name, inAngles = i+1, false
		}
	}
	if name < end {
		members = append(members, member{name, end})
	}
	return members
}
