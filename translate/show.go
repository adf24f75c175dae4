package translate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/numtext"
	"github.com/codemode/codemode/internal/printable"
	"github.com/codemode/codemode/internal/rt"
	"github.com/codemode/codemode/translate/internal/parse"
	"github.com/codemode/codemode/translate/internal/scope"
	"github.com/codemode/codemode/translate/internal/unparse"
)

// shownBytes is how much of a source line or a constant a comment repeats.
const shownBytes = 160

// Lines splits a source into the lines that positions count.
func Lines(source string) []string { return parse.Lines(source) }

// JavaScript returns the program with its types dropped.
func (p *Program) JavaScript() string { return p.parsed.JavaScript() }

// Starlark returns the tree that runs, as text, with the source's lines above
// what they became. The program must have been translated with Debug.
func (p *Program) Starlark(source string) string {
	fill, lines, shown := p.tree.File.Stmts[0].(*syntax.AssignStmt), Lines(source), 0
	return unparse.Statements(p.tree.File.Stmts, func(statement syntax.Stmt) string {
		if statement == fill {
			return p.legend(fill.LHS.(*syntax.TupleExpr).List)
		}
		line, _ := p.Position(int(p.tree.Origins[statement]))
		if line == 0 || line == shown {
			return ""
		}
		shown = line
		return fmt.Sprintf("%d: %s", line, printable.Line(diag.Clip(strings.TrimSpace(lines[line-1]), shownBytes)))
	})
}

// legend says what each constant is, but for those that are what they are named.
func (p *Program) legend(names []syntax.Expr) string {
	var text strings.Builder
	for i, constant := range p.Constants {
		if meaning := p.meaningOf(constant); meaning != "" {
			fmt.Fprintf(&text, "%s: %s\n", names[i].(*syntax.Ident).Name, printable.Line(diag.Clip(meaning, shownBytes)))
		}
	}
	return text.String()
}

func (p *Program) meaningOf(constant rt.Constant) string {
	switch c := constant.(type) {
	case rt.Text:
		return fmt.Sprintf("the string %q", string(c))
	case rt.Number:
		return "the number " + numtext.Format(math.Float64frombits(uint64(c)))
	case rt.Exact:
		return "the number " + string(c) + ", with all its digits"
	case rt.BigInt:
		return "the BigInt " + c.Value.String()
	case rt.RegExp:
		return "makes /" + c.Pattern + "/" + c.Flags
	case rt.Property:
		return fmt.Sprintf("the property %q", string(c))
	case rt.Field:
		return fmt.Sprintf("defines the property %q", string(c))
	case rt.Method:
		return fmt.Sprintf("the method %q, to call with this and %d more", string(c.Key), c.Arguments)
	case rt.Invoke:
		return fmt.Sprintf("calls %s with the next %d of the indexes", cmp.Or(string(c.Key), "the function"), c.Arguments)
	case rt.WithConstant:
		operand := strings.TrimPrefix(cmp.Or(p.meaningOf(p.Constants[c.Operand]), "1"), "the number ")
		return "gives " + operation("the index", c.Operator, operand, c.IsLeft)
	case rt.WithName:
		return "gives " + operation("the first index", c.Operator, "the second", c.IsLeft)
	case rt.Count:
		return "counts a loop's variable from the first index, as far as the second, by the third"
	case rt.Keep:
		return fmt.Sprintf("gives the index, and keeps it in slot %d of the frame", c)
	case rt.BeginsLike:
		return "is false if the index is none of the strings that it is then compared with"
	case rt.IsOther:
		return "is true only if that character is none of the strings that it is then compared with"
	case *rt.Function:
		if c.Order != nil {
			return fmt.Sprintf("a sort does not call it where both arguments have a number at %q that decides", c.Order.Path)
		}
	case *rt.Record:
		return fmt.Sprintf("makes an object with the keys %q", c.Keys)
	case *rt.Template:
		return fmt.Sprintf("puts values between %q", c.Pieces)
	case *rt.TagStrings:
		return fmt.Sprintf("a tag's strings %q", c.Raw)
	}
	return ""
}

func operation(x string, op syntax.Token, y string, swapped bool) string {
	if swapped {
		x, y = y, x
	}
	return x + " " + strings.Replace(op.String(), "//", ">>>", 1) + " " + y
}

// Scopes returns a table of where each variable lives, and why.
func (p *Program) Scopes() string {
	var variables []*scope.Variable
	for _, s := range p.info.Scopes {
		variables = append(variables, s.Variables...)
	}
	for _, f := range p.info.All {
		variables = append(append(variables, f.Parameters.Variables...), f.Body.Variables...)
	}
	variables = slices.DeleteFunc(variables, func(v *scope.Variable) bool { return v.Declared == nil })
	slices.SortFunc(variables, func(a, b *scope.Variable) int { return cmp.Compare(a.Declared.Idx, b.Declared.Idx) })

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "AT\tVARIABLE\tLIVES IN\tWHY")
	for _, v := range slices.Compact(variables) {
		line, column := p.parsed.Position(v.Declared.Idx)
		where, why := placeOf(v)
		fmt.Fprintf(table, "%d:%d\t%s\t%s\t%s\n", line, column, p.parsed.Name(v.Declared), where, why)
	}
	table.Flush()
	return text.String()
}

func placeOf(v *scope.Variable) (where, why string) {
	var reasons []string
	where = "local " + cmp.Or(v.Label, "(unused)")
	if v.Slot >= 0 {
		where, reasons = fmt.Sprintf("slot %d", v.Slot), append(reasons, "its scope holds a yield or an await")
	}
	if v.Boxed != "" {
		where, reasons = "a box in "+where, append(reasons, v.Boxed)
	}
	switch {
	case v.ByValue:
		reasons = append(reasons, "closures take it by value")
	case v.Captured:
		reasons = append(reasons, "closures share it")
	}
	return where, cmp.Or(strings.Join(reasons, "; "), "nothing needs more")
}
