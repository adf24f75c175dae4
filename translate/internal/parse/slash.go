package parse

import (
	"context"

	"github.com/dop251/goja/ast"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/codemode/codemode/internal/diag"
)

// After a few tokens, such as } and >, only a parser knows whether a slash
// divides or starts a regular expression. A lexer that guessed wrong would take
// code for text and text for code, and whatever is refused by its tokens could be
// smuggled in, or refused for no reason. So a parser is asked.

// A slashReader tells whether the slash at an offset starts a regular expression.
type slashReader func(at int) (isRegExp, settled bool)

// slash is the slashReader of the code that was surveyed.
func (f *findings) slash(at int) (isRegExp, settled bool) {
	isRegExp, settled = f.regExps[at]
	return isRegExp, settled
}

// surveyWithin is surveyExactly, and stops waiting for it when ctx ends.
func surveyWithin(ctx context.Context, code string) (findings, *diag.Error) {
	if found := survey(code); !found.guessed {
		return found, nil
	}
	found, err := Abandonable(ctx, func() (*findings, *diag.Error) { return new(surveyExactly(code)), nil })
	if err != nil {
		return findings{}, err
	}
	return *found, nil
}

// surveyExactly asks esbuild about each doubtful slash as it comes to it. All
// before that slash has then been surveyed, and is known to be safe to parse.
func surveyExactly(code string) findings {
	s := surveyor{findings: findings{regExps: map[int]bool{}}}
	prober := newProber(code)
	s.run(lexer{text: code, settle: func(at int) (isRegExp, settled bool) {
		if s.typedExcess.reason == "" {
			isRegExp, settled = prober.startsOperand(at)
		}
		if settled {
			s.regExps[at] = isRegExp
		}
		return isRegExp, settled
	}})
	return s.findings
}

// A prober asks esbuild what it expects at places in the code. Each question
// costs a parse of all before the place, so there is a budget, in bytes.
type prober struct {
	code   string
	budget int
}

// startUpBytes is how much esbuild parses in the time that it takes to start.
const startUpBytes = 4 << 10

func newProber(code string) *prober {
	return &prober{code: code, budget: 64 * (len(code) + 4*startUpBytes)}
}

// startsOperand reports whether an expression can start at the offset. It cuts
// the code there and adds "/ ]", which is always an error. If esbuild takes the
// slash for an operator, the error is at the bracket; if it reads a regular
// expression, at the end. Since the parse fails, nothing is folded or printed.
func (p *prober) startsOperand(at int) (starts, answered bool) {
	p.budget -= at + startUpBytes
	if p.budget < 0 {
		return false, false
	}
	probe := lines{text: p.code[:at] + "/ ]"}
	for _, failure := range transform(probe.text, api.SourceMapNone, false).Errors {
		if place := failure.Location; place != nil && probe.startOf(place.Line)+place.Column == len(probe.text) {
			return true, true
		}
	}
	return false, true
}

// tokenize lists the tokens of Text, whose tree knows its regular expressions.
func (p *Program) tokenize() []token {
	var regExps map[int]bool
	var collect func(ast.Node)
	collect = func(node ast.Node) {
		if literal, ok := node.(*ast.RegExpLiteral); ok {
			regExps[int(literal.Idx)-1] = true
		}
		Children(node, collect)
	}
	return tokenize(p.Text, func(at int) (isRegExp, settled bool) {
		if regExps == nil {
			regExps = map[int]bool{}
			each(collect, p.Body...)
		}
		return regExps[at], true
	})
}
