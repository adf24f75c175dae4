package lower

import "github.com/dop251/goja/ast"

// tested is what stands before the ?. that was lowered last. The rest of its
// chain begins with it.
type tested struct{ value, this expr }

// A link is one ?. of a chain.
type link struct {
	before ast.Expression
	called bool
}

// optionalChain lowers a chain. Its value is skipped if a link is nullish, and
// otherwise what whole makes of it:
//
//	a?.b.c    undefined if nullish[a] else a[p_b][p_c]
func (l *lowerer) optionalChain(n *ast.OptionalChain, skipped expr, whole func(ast.Expression) expr) expr {
	links, spans := linksOf(n.Expression), l.spans(n)
	var from func(i int) expr
	from = func(i int) expr {
		if i < 0 {
			return whole(n.Expression)
		}
		var t tested
		if links[i].called {
			l.pushCallee(links[i].before)
			l.save()
			t.this, t.value = l.pop(), l.pop()
		} else {
			t.value = l.atLeast(repeatable, l.value(links[i].before))
		}
		return l.choose(l.nullish(t.value), spans, func() expr { return skipped }, func() expr {
			l.tested = t
			return from(i - 1)
		})
	}
	return from(len(links) - 1)
}

// linksOf lists a chain's links from the last to the first.
func linksOf(e ast.Expression) (links []link) {
	for called := false; e != nil; {
		switch n := e.(type) {
		case *ast.Optional:
			links = append(links, link{n.Expression, called})
			e, called = n.Expression, false
		case *ast.CallExpression:
			e, called = n.Callee, true
		default:
			e, _ = parts(n)
			called = false
		}
	}
	return links
}
