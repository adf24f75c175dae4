package parse

import (
	"slices"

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
		Sourcefile:     "program.mts", // which makes it strict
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
	input := lines{text: p.wrap(src.code)}
	// Only a class's fields are likely to need the map of a program that works.
	hasClass := hasKeyword(tokens, "class")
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
	if hasClass || hasKeyword(tokens, "switch") && hasKeyword(tokens, "function") {
		for _, statement := range p.Body {
			p.repair(statement)
		}
	}
	return p, nil
}

func hasKeyword(tokens []token, text string) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.kind == keyword && t.text == text })
}
