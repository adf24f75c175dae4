package parse

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
)

// goja refuses an await or a yield in parentheses anywhere within a parameter list,
// even in the body of a function there:
//
//	function f(get = async (x) => (await x).y) {}
//
// It reads on all the same, so its tree can be used. Package early finds the awaits
// and yields that really are out of place.

func onlyAboutParameters(errors parser.ErrorList) bool {
	return !slices.ContainsFunc(errors, func(err *parser.Error) bool { return !strings.Contains(err.Message, "in formal parameter") })
}

// dropLoneSequences undoes what goja does after its first error: it makes a sequence
// of (x), which would cost a method its this, and a function its name.
func dropLoneSequences(node ast.Node) {
	for _, field := range reflect.ValueOf(node).Elem().Fields() {
		switch place := field.Addr().Interface().(type) {
		case *ast.Expression:
			*place = unlessLone(*place)
		case *[]ast.Expression:
			for i, element := range *place {
				(*place)[i] = unlessLone(element)
			}
		}
	}
	Children(node, dropLoneSequences)
}

func unlessLone(e ast.Expression) ast.Expression {
	if sequence, ok := e.(*ast.SequenceExpression); ok && len(sequence.Sequence) == 1 {
		return unlessLone(sequence.Sequence[0])
	}
	return e
}
