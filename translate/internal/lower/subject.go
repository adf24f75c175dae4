package lower

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/translate/internal/parse"
)

// subjects remembers which expression each instruction calls, iterates or reads
// from, so that an error can name it.
type subjects struct {
	program *parse.Program
	noted   []subject
	byPlace map[file.Idx]ast.Expression // made for the first error
	// unspent is by offset, and nil for a program that catches nothing.
	unspent map[int]int
}

type subject struct {
	at         file.Idx
	expression ast.Expression
}

func (s *subjects) note(at file.Idx, e ast.Expression) { s.noted = append(s.noted, subject{at, e}) }

// at notes an expression at its own start, which it returns.
func (s *subjects) at(e ast.Expression) file.Idx {
	s.note(e.Idx0(), e)
	return e.Idx0()
}

// Subject implements js.Source.
func (s *subjects) Subject(offset int) string {
	if s.byPlace == nil {
		s.byPlace = make(map[file.Idx]ast.Expression, len(s.noted))
		for _, noted := range s.noted {
			s.byPlace[noted.at] = noted.expression
		}
	}
	if text := s.text(s.byPlace[file.Idx(offset)], maxLinks); text != js.Unnamed {
		return text
	}
	return ""
}

// A subject shows this many links of a chain, each of at most this many bytes.
const (
	maxLinks     = 12
	maxLinkBytes = 60
)

// text spells an expression as V8's messages do.
func (s *subjects) text(e ast.Expression, links int) string {
	if links == 0 {
		return "…"
	}
	switch n := e.(type) {
	case *ast.Identifier:
		return diag.Clip(s.program.Name(n), maxLinkBytes)
	case *ast.DotExpression:
		return s.text(n.Left, links-1) + "." + diag.Clip(n.Identifier.Name.String(), maxLinkBytes)
	case *ast.PrivateDotExpression:
		return s.text(n.Left, links-1) + ".#" + diag.Clip(n.Identifier.Name.String(), maxLinkBytes)
	case *ast.BracketExpression:
		if key, known := knownKey(n); known {
			return s.text(n.Left, links-1) + "." + diag.Clip(string(key), maxLinkBytes)
		}
		return s.text(n.Left, links-1) + "[" + s.text(n.Member, min(links-1, 3)) + "]"
	case *ast.CallExpression:
		return s.text(n.Callee, links-1) + "(...)"
	case *ast.OptionalChain:
		return s.text(n.Expression, links)
	case *ast.Optional:
		return s.text(n.Expression, links) + "?"
	case *ast.ThisExpression:
		return "this"
	case *ast.NullLiteral:
		return n.Literal
	case *ast.BooleanLiteral:
		return n.Literal
	case *ast.NumberLiteral:
		return diag.Clip(n.Literal, maxLinkBytes)
	case *ast.StringLiteral:
		return `"` + diag.Clip(n.Value.String(), maxLinkBytes) + `"`
	}
	return js.Unnamed
}
