package conformance

import "strings"

const deepestGenerated = 9

// exhausted reports whether only leaves may be made here, and counts a piece.
func (p *place) exhausted() bool {
	if p.depth++; p.left <= 0 || p.depth > deepestGenerated {
		return true
	}
	p.left--
	return false
}

// expression makes one that can stand anywhere without more parentheses.
func (p place) expression() *piece {
	if p.IntN(10) < 3 || p.exhausted() {
		return p.fill(p.leaf())
	}
	switch p.IntN(12) {
	case 0, 1:
		return p.fill(p.operation())
	case 2, 3:
		return p.fill(p.assignment())
	case 4:
		return p.fill("L(«#», «e»)")
	case 5:
		return p.fill(p.structure())
	case 6:
		return p.fill(p.call())
	case 7:
		return p.closure()
	}
	return p.fill(p.suspension())
}

func (p place) leaf() string {
	switch p.IntN(8) {
	case 0:
		return p.pick("0", "1", "2", "7", "(-1)", "0.5", "2147483647", `"s"`, `""`, `"3"`, "true", "false", "null", "undefined")
	case 1:
		return p.pick("V(«#», 2)", "L(«#», 1)", "L(«#», 0)", "o.g", "o.a", "xs.length")
	case 2:
		return p.target()
	case 3:
		return p.pick("(++"+p.pick(p.variables...)+")", "("+p.pick(p.variables...)+"--)")
	}
	return p.pick(p.values...)
}

func (p place) target() string {
	if len(p.members) > 0 && p.oneIn(2) {
		return p.pick(p.members...)
	}
	if p.oneIn(4) {
		return p.pick("o.a", "o.g", `L(«#», o).b`, `o[L(«#», "g")]`, "xs[«e» & 3]", "L(«#», xs)[L(«#», 1)]")
	}
	return p.pick(p.variables...)
}

func (p place) operation() string {
	variable := p.pick(p.variables...)
	return p.pick(
		"(«e» "+p.pick("-", "*", "%", "/", "&", "|", "^", "<<", ">>>")+" «e»)",
		"(«e» "+p.pick("<", "<=", ">", ">=", "===", "!==", "==", "!=")+" «e»)",
		"(«e» "+p.pick("&&", "||", "??", ",")+" «e»)",
		"(«e» "+p.pick("&&", "||", "??")+" «e»)",
		"("+p.pick("!", "- ", "+ ", "~", "typeof ", "void ")+"«e»)",
		"cut(«e» + «e»)",
		"(«e» ? «e» : «e»)",
		"cut(`${«e»}/${«e»}`)",
		// The left operand must be read before the right one changes it.
		"("+variable+" - ("+variable+" = «e») * "+variable+")",
	)
}

func (p place) assignment() string {
	return p.pick(
		"("+p.target()+" = «e»)",
		"("+p.target()+" "+p.pick("-=", "*=", "|=", "%=", "&&=", "||=", "??=")+" «e»)",
		"("+p.target()+" += «e» | 0)",
		"("+p.target()+p.pick("++", "--")+")",
		"("+p.pattern(p.target)+")",
	)
}

// pattern makes a destructuring with its source, and takes its targets in turn.
func (p place) pattern(target func() string) string {
	shape := p.pick(
		"[@, @ = «e»] = "+p.iterable(),
		"[, @, ...@] = "+p.iterable(),
		"[[@ = «e»] = "+p.iterable()+", @] = [undefined, «e»]",
		`{ a: @, [L(«#», "g")]: @, z: @ = «e» } = o`,
		"{ a: @ = «e», ...@ } = { a: «e», get b() { return L(«#», 1); } }",
		"{ p: [@], q: { r: @ = «e» } = {} } = { p: "+p.iterable()+" }",
	)
	for strings.Contains(shape, "@") {
		shape = strings.Replace(shape, "@", target(), 1)
	}
	return shape
}

func (p place) iterable() string {
	if generators := p.functions[functionKind{generator: true}]; len(generators) > 0 && p.IntN(3) > 0 {
		return p.pick(generators...) + "(«e»)"
	}
	return p.pick("I(«#», 3)", "I(«#», 1)", "[«e», 6]", "[1, 2, 3]", `"ab"`, "new Set([8, «e»])", "[P(«#», 1), 2]")
}

func (p place) structure() string {
	return p.pick(
		"[«e», «e», «e»][L(«#», 1)]",
		"[«e», ..."+p.iterable()+", «e»].length",
		`({ k: «e», [L(«#», "c")]: «e», ...o, z: «e» }).`+p.pick("k", "c", "g", "z"),
		"(«e»)?.[«e» & 1]",
		"(«e» ? o : null)?.m(«e»)",
		"o."+p.pick("m", "none")+"?.(«e»)",
		"(delete o[«e» ? \"b\" : \"z\"])",
	)
}

func (p place) call() string {
	kind := functionKind{async: p.oneIn(3), generator: p.oneIn(3)}
	if len(p.functions[kind]) == 0 {
		kind = functionKind{}
	}
	arguments := p.pick("()", "(«e»)", "(«e», «e»)", "(«e», ..."+p.iterable()+")")
	if len(p.functions[kind]) == 0 {
		return p.pick("o.m", `L(«#», o)[L(«#», "m")]`, "(0, o.m)") + arguments
	}
	call := p.pick(p.functions[kind]...) + arguments
	if kind.generator {
		call += ".next()"
	}
	return call
}

func (p place) suspension() string {
	switch {
	case p.kind.generator && p.oneIn(4):
		return "(yield* " + p.asyncIterable() + ")"
	case p.kind.generator && (!p.kind.async || p.oneIn(2)):
		return p.pick("(yield «e»)", "(yield «e»)", "(yield)")
	case p.kind.async:
		return "(await " + p.pick("«e»", "«e»", p.call(), "P(«#», «e»)", "Promise.resolve(«e»)", "(«e» ? 1 : Promise.reject(«#»))") + ")"
	}
	return p.pick("L(«#», «e»)", p.call())
}

// asyncIterable may be an async generator where that can be iterated.
func (p place) asyncIterable() string {
	if generators := p.functions[functionKind{true, true}]; p.kind.async && len(generators) > 0 && p.IntN(3) > 0 {
		return p.pick(generators...) + "(«e»)"
	}
	return p.iterable()
}

// closure makes a function that runs at once, as a job, or at the end.
func (p place) closure() *piece {
	inner := p.inside()
	inner.members = p.members
	switch p.IntN(8) {
	case 6, 7:
		return inner.callback()
	case 0:
		return inner.fill("(() => { tick(); «b»})()")
	case 1:
		inner.kind.async = true
		return inner.fill("(async () => { tick(); «b»})().catch((e) => L(«#», e))")
	case 2:
		return inner.fill("Promise.resolve().then(() => L(«#», «e»)).finally(() => L(«#», 0))")
	case 3:
		item := p.name("i")
		inner.values = with(inner.values, item)
		return inner.fill("[1, 2].map((" + item + ") => L(«#», «e»)).length")
	}
	return inner.fill("later.push(() => «e»)")
}

// callback makes a call of a method whose arrow may be lowered to a loop.
func (p place) callback() *piece {
	if p.oneIn(5) {
		difference := p.pick("a.k - b.k", "b.k - a.k", "a.k - b.k || L(«#», b.n - a.n)")
		return p.fill(`[{ k: 2, n: 0 }, { k: «e», n: 1 }, { get k() { return L(«#», 1); }, n: 2 }, { k: 2, n: 3 }, { n: 4, k: 0.5 }]` +
			".sort((a, b) => " + difference + ").map((r) => r.n).join()")
	}
	var params []string
	for range 1 + p.IntN(3) {
		params = append(params, p.name("c"))
		p.values = with(p.values, params[len(params)-1])
	}
	call := p.pick("[1, 2, 3]", `["s", , "3", 0.5]`, "[«e»]", "[]") + "." + p.pick("map", "filter", "find", "findLastIndex", "some", "every", "forEach", "reduce", "reduceRight")
	if p.oneIn(5) {
		call = "own." + p.pick("map", "filter", "reduce")
	}
	chain := strings.ReplaceAll(`{ if (@ === "s" && «e») L(«#», 1); else if (@ === "3") return «e»; else if (@ !== "so" || «e») L(«#», 2); }`, "@", params[0])
	body := p.pick("«e»", "«e» < «e»", "«e» === «e» || «e» > «e» && !«e»", "«e» ** 2 - "+params[0], "{ tick(); «b»}", chain)
	return p.fill("[" + call + "((" + strings.Join(params, ", ") + ") => " + body + p.pick("", ", 1") + ")].flat().map(show).join().slice(0, 16)")
}

// inside returns the place at the start of a function's body.
func (p place) inside() place {
	return place{generator: p.generator, depth: p.depth, variables: p.variables, values: p.values, functions: p.functions, returns: true}
}
