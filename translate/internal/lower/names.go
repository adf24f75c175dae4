package lower

import (
	"math"
	"strconv"
	"strings"

	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
)

// isReserved lists Starlark's keywords and the names that the lowering spells
// itself. Temporaries start with an underscore, which no other name does.
func isReserved(name string) bool {
	switch name {
	case "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif", "else", "except",
		"finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "load", "nonlocal", "not", "or", "pass",
		"raise", "return", "try", "while", "with", "yield",
		rt.ConstantsName, rt.MainName, "frame", "sent", returning:
		return true
	}
	return false
}

const longestName = 32

// unique returns a Starlark name that looks like text, and that nothing else in
// the program has. So no name ever shadows another.
func (l *lowerer) unique(text string) string {
	base := strings.Map(func(c rune) rune {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' {
			return c
		}
		return '_'
	}, text[:min(len(text), longestName)])
	if base == "" || base[0] == '_' || base[0] <= '9' {
		base = "v" + base
	}
	name, uses := base, l.names[base]
	for taken := uses > 0 || isReserved(name); taken; taken = l.names[name] > 0 {
		uses++
		name = base + "_" + strconv.Itoa(uses)
		l.names[base] = uses
	}
	l.names[name] = 1
	return name
}

// newConstant adds a constant that has an identity or a state of its own.
func (l *lowerer) newConstant(c rt.Constant, name string) expr {
	id := l.ident(l.unique(name))
	switch c.(type) {
	case rt.Number, rt.BigInt, rt.Text:
		l.operandOf[id] = len(l.Constants)
	}
	if c == rt.One {
		l.operandOf[id] = len(l.Constants)
	}
	l.Constants, l.targets = append(l.Constants, c), append(l.targets, id)
	return expr{id, fixed}
}

// constant names c, once for all its uses.
func constant[C rt.Constant](l *lowerer, c C, prefix, name string) expr {
	if id := l.shared[c]; id != nil {
		l.nesting.use(id.Name)
		return expr{id, fixed}
	}
	x := l.newConstant(c, prefix+name[:min(len(name), longestName)])
	l.shared[l.Constants[len(l.Constants)-1]] = x.node.(*syntax.Ident)
	return x
}

func (l *lowerer) op(op *rt.Operation) expr { return constant(l, op, "", op.Name) }

// apply is op[x].
func (l *lowerer) apply(op *rt.Operation, x expr, at file.Idx) expr { return l.index(l.op(op), x, at) }

func (l *lowerer) undefined() expr { return l.op(rt.Undefined) }

func (l *lowerer) boolean(b bool) expr {
	if b {
		return l.op(rt.True)
	}
	return l.op(rt.False)
}

func (l *lowerer) text(text string) expr { return constant(l, rt.Text(text), "s_", text) }

func (l *lowerer) number(f float64) expr {
	name := ""
	if n := int32(f); float64(n) == f {
		name = strconv.Itoa(int(n))
	}
	return constant(l, rt.Number(math.Float64bits(f)), "n_", name)
}

// property returns the index that reads or writes a key known from the text.
func (l *lowerer) property(key js.Key) expr {
	if i, ok := key.Index(); ok {
		return l.number(float64(i))
	}
	return constant(l, rt.Property(key), "p_", string(key))
}

// wtf8 converts the parser's strings, which are ASCII or UTF-16 after a mark.
func wtf8(s unistring.String) string {
	units := s.AsUtf16()
	if units == nil {
		return string(s)
	}
	text := make([]byte, 0, 2*len(units))
	for _, unit := range units[1:] {
		text = js.AppendRune(text, rune(unit))
	}
	return string(text)
}
