package parse

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/codemode/codemode/internal/diag"
)

// maxUnsureBytes caps a source whose nesting the survey cannot vouch for.
// esbuild has no limit of its own on its recursion.
const maxUnsureBytes = 64 << 10

func transform(text string, sourceMap api.SourceMap) api.TransformResult {
	return api.Transform(text, api.TransformOptions{
		Loader:         api.LoaderTS,
		Sourcefile:     "program.mts", // strict, and without <T>x
		Platform:       api.PlatformNeutral,
		Charset:        api.CharsetUTF8,
		LegalComments:  api.LegalCommentsNone,
		TreeShaking:    api.TreeShakingFalse,
		Sourcemap:      sourceMap,
		SourcesContent: api.SourcesContentExclude,
		LogLevel:       api.LogLevelSilent,
	})
}

func parseTypeScript(src source, found findings, confined bool) (*Program, *diag.Error) {
	if found.typedExcess.reason != "" {
		return nil, src.refuse(found.typedExcess)
	}
	if found.guessed && len(src.code) > maxUnsureBytes {
		return nil, src.errorAt(0, diag.ParseError, "The program is not plain JavaScript, and is too long to be read as TypeScript").
			WithHint("Drop the types, or put parentheses around each regular expression that starts a statement or follows an operator.")
	}
	tokens := tokenize(src.code)
	if err := src.refuseTokens(tokens, confined); err != nil {
		return nil, err
	}
	last := lastStatement(tokens)
	markedAt := found.unnamedFunction
	if markedAt < 0 && startsExpression(tokens, last) {
		markedAt = tokens[last].at
	}
	p, err := dropTypes(src, found, tokens, markedAt)
	if err != nil && markedAt >= 0 && found.unnamedFunction < 0 {
		// The marker's place is a guess, and must not be the cause.
		p, err = dropTypes(src, found, tokens, -1)
	}
	if err == nil && (textOf(tokens, last) == "enum" || textOf(tokens, last+1) == "enum") {
		p.Final = nil // esbuild's code for an enum ends in a call
	}
	return p, err
}

func dropTypes(src source, found findings, tokens []token, markedAt int) (*Program, *diag.Error) {
	p := &Program{source: src, markedAt: markedAt}
	input := lines{text: p.wrapped()}
	// Only a class's fields are likely to need the map of a program that works.
	hasClass := slices.ContainsFunc(tokens, func(t token) bool { return t.kind == keyword && t.text == "class" })
	sourceMap := api.SourceMapNone
	if hasClass {
		sourceMap = api.SourceMapExternal
	}
	result := transform(input.text, sourceMap)
	if len(result.Errors) > 0 {
		first, offset := result.Errors[0], 0
		if first.Location != nil {
			offset = p.unwrap(input.startOf(first.Location.Line) + first.Location.Column)
		}
		return nil, src.explain(tokens, offset, first.Text)
	}
	p.Text = string(result.Code)
	p.typed = &typeScript{input: input, output: lines{text: p.Text}, tokens: tokens, encodedMap: result.Map}
	// Types between a parameter list and its arrow hide it from the survey.
	if !isQuick(p.Text) {
		if e := survey(p.Text).excess; e.reason == tooTangled {
			return nil, src.refuse(excess{e.reason, p.codeOffset(file.Idx(e.at + 1))})
		}
	}
	if err := p.parseText(); err != nil {
		return nil, src.explain(tokens, p.codeOffset(file.Idx(err.Offset+1)), err.Message)
	}
	if !p.settleResult(found) {
		return nil, src.errorAt(markedAt, diag.ParseError, "A function declaration needs a name").
			WithHint("Name the function and call it, or write its body alone as the program.")
	}
	if hasClass {
		p.dropTypedFields(tokens)
	}
	return p, nil
}

// dropTypedFields removes each `x: number`, which esbuild prints like `x`.
func (p *Program) dropTypedFields(tokens []token) {
	isTyped := func(element ast.ClassElement) bool {
		field, ok := element.(*ast.FieldDefinition)
		if !ok || field.Initializer != nil {
			return false
		}
		if _, private := field.Key.(*ast.PrivateIdentifier); private {
			return false
		}
		key := tokenAt(tokens, p.codeOffset(field.Key.Idx0()))
		for field.Computed && key > 0 && tokens[key].text != "[" {
			key--
		}
		after := tokens[key].partner + 1
		if mark := textOf(tokens, after); mark == "?" || mark == "!" {
			after++
		}
		return textOf(tokens, after) == ":" && !isParameter(tokens, key)
	}
	var visit func(ast.Node)
	visit = func(node ast.Node) {
		if class, ok := node.(*ast.ClassLiteral); ok {
			class.Body = slices.DeleteFunc(class.Body, isTyped)
		}
		Children(node, visit)
	}
	for _, statement := range p.Body {
		visit(statement)
	}
}

// isParameter tells a parameter property, which does define a field, by what
// precedes its modifiers.
func isParameter(tokens []token, name int) bool {
	for name > 0 && slices.Contains([]string{"public", "private", "protected", "readonly", "override"}, tokens[name-1].text) {
		name--
	}
	return textOf(tokens, name-1) == "(" || textOf(tokens, name-1) == ","
}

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
	if before.text == ";" {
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
