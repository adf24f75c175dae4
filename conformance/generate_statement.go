package conformance

import (
	"maps"
	"strings"
)

// block makes n statements. What they declare is seen by those after them.
func (p place) block(n int) *piece {
	block := &piece{isStatement: true, shape: strings.Repeat("§", n)}
	for range n {
		statement := p.statement()
		statement.shape += "\n"
		statement.isStatement = true
		block.parts = append(block.parts, statement)
	}
	return block
}

func (p *place) statement() *piece {
	inner := *p
	if inner.exhausted() {
		return inner.fill(p.pick("L(«#», «e»);", "L(«#», «e»);", "if («e») "+p.jump()))
	}
	var made *piece
	switch p.IntN(16) {
	case 0, 1, 2:
		made = inner.declaration()
	case 3, 4:
		made = inner.function()
	case 5:
		made = inner.class()
	case 6, 7, 8:
		return inner.loop()
	case 9, 10:
		return inner.try()
	case 11, 12:
		return inner.branch()
	case 13:
		return inner.fill("if («e») " + p.jump())
	default:
		return inner.fill("L(«#», «e»);")
	}
	p.variables, p.values, p.functions = inner.variables, inner.values, inner.functions
	return made
}

func (p *place) declare(name string, assignable bool) {
	if p.values = with(p.values, name); assignable {
		p.variables = with(p.variables, name)
	}
}

func (p *place) declaration() *piece {
	keyword := p.pick("let", "let", "const", "var")
	var names []string
	fresh := func() string {
		names = append(names, p.name("v"))
		return names[len(names)-1]
	}
	var shape string
	switch name := p.name("v"); p.IntN(12) {
	case 0, 1, 2:
		shape = keyword + " " + p.pattern(fresh) + ";"
	case 3:
		shape = "later.push(() => " + name + "); if («e») L(«#», " + name + "); " + keyword + " " + name + " = «e»;"
	case 4:
		shape = "{ let x = L(«#», y); «b»later.push(() => x++); }"
	case 5:
		keyword, shape = "let", "let "+fresh()+";"
	default:
		shape = keyword + " " + fresh() + " = «e»;"
	}
	made := p.fill(shape)
	for _, name := range names {
		p.declare(name, keyword != "const" || p.oneIn(20))
	}
	return made
}

func (p place) jump() string {
	choices := []string{"throw «e»;"}
	if p.returns {
		choices = append(choices, "return «e»;", "return «e»;", "return;")
	}
	if p.inLoop {
		choices = append(choices, "continue;", "continue;", "break;")
	}
	if p.inSwitch {
		choices = append(choices, "break;")
	}
	for _, label := range p.labels {
		choices = append(choices, "break "+label+";")
	}
	for _, label := range p.loops {
		choices = append(choices, "continue "+label+";")
	}
	if len(choices) == 1 && !p.oneIn(8) {
		return "L(«#», «e»);"
	}
	return p.pick(choices...)
}

func (p place) branch() *piece {
	switch p.IntN(4) {
	case 0:
		label := p.name("label")
		p.labels = with(p.labels, label)
		return p.fill(label + ": { «b»}")
	case 1:
		p.inSwitch = true
		cases := []string{"case L(«#», 0): «b»", "case 1: «b»break; ", "case «e»: { «b»} ", "default: «b»"}
		p.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
		return p.fill("switch («e» & 3) { " + strings.Join(cases[:2+p.IntN(3)], "") + "}")
	}
	return p.fill(p.pick("if («e») { «b»}", "if («e») { «b»} else { «b»}", "if («e») { «b»} else if («e») { «b»} else { «b»}"))
}

func (p place) try() *piece {
	body, caught := p, p.name("e")
	handler := p
	handler.declare(caught, true)
	attempt := "try { «b»" + p.pick("", "if («e») throw «e»; ", body.jump()+" ") + "}"
	cleanup := " finally { L(«#», 0); «b»" + p.pick("", "", "if («e») "+p.jump()+" ") + "}"
	handling := " catch (" + caught + ") { L(«#», " + caught + ");\n§}"
	switch p.IntN(4) {
	case 0:
		return p.fill(attempt + cleanup)
	case 1:
		return p.fill(attempt+handling+cleanup, handler.block(1))
	case 2:
		return p.fill(attempt + " catch { «b»}")
	}
	return p.fill(attempt+handling, handler.block(2))
}

func (p place) loop() *piece {
	i, body, prefix := p.name("i"), p, ""
	body.inLoop = true
	if p.oneIn(2) {
		label := p.name("loop")
		body.labels, body.loops, prefix = with(p.labels, label), with(p.loops, label), label+": "
	}
	heads := []string{
		"for (let @ = 0; @ < 3; @++)",
		"for (var @ = 0; @ < 2; «e», @++)",
		"for (let @ = 0, f = later.push(() => @); («e», @ < 2); later.push(() => @), @++)",
		"for (" + p.pick("const", "let", "var") + " @ of " + p.iterable() + ")",
		"for (const [@ = «e»] of [[], " + p.iterable() + "])",
		"for (const @ in { a: «e», b: 2 })",
	}
	if p.kind.async {
		heads = append(heads, "for await (const @ of "+p.asyncIterable()+")", "for await (let @ of "+p.asyncIterable()+")")
	}
	shape := prefix + p.pick(heads...) + " { tick();\n§}"
	switch p.IntN(8) {
	case 0:
		shape = "{ let @ = 0; " + prefix + "while (@++ < 2 && («e» || 1)) { tick();\n§} }"
	case 1:
		shape = "{ let @ = 0; " + prefix + "do { tick();\n§} while (++@ < 3 && «e»); }"
	}
	body.declare(i, false)
	return p.fill(strings.ReplaceAll(shape, "@", i), body.block(1+p.IntN(3)))
}

// definition makes a function's parameters and body.
func (p place) definition(kind functionKind, members []string) *piece {
	a, b := p.name("a"), p.name("b")
	head := p.inside()
	head.members = members
	head.declare(a, true)
	body := head
	body.kind = kind
	body.declare(b, true)
	// Parameters can neither await nor yield, and tick first if they can recurse.
	parameters := p.pick(a+", "+b, a+", "+b, a+", "+b+" = (tick(), «e»)", a+", ..."+b, a+" = 3, { k: "+b+" = (tick(), «e») } = {}")
	end := body.fill(p.pick("«e»", "L(«#», «e»)"))
	return head.fill("("+parameters+") { tick();\n§return §; }", body.block(1+p.IntN(4)), end)
}

func (p *place) addFunction(kind functionKind, name string) {
	functions := map[functionKind][]string{}
	maps.Copy(functions, p.functions)
	functions[kind] = with(functions[kind], name)
	p.functions = functions
}

func (k functionKind) prefix(keyword string) string {
	if k.async {
		keyword = "async " + keyword
	}
	if k.generator {
		keyword += "*"
	}
	return keyword + " "
}

// use makes statements that put a function of the kind through its paces.
func (p place) use(kind functionKind, name string) string {
	switch it := p.name("it"); {
	case kind.generator:
		uses := "const " + it + " = " + name + "(«e»);"
		for range 2 + p.IntN(4) {
			step := it + "." + p.pick("next", "next", "next", "next", "return", "throw") + "(«e»)"
			switch {
			case !kind.async:
				uses += " try { L(«#», " + step + ".value); } catch (e) { L(«#», e); }"
			case p.kind.async && p.oneIn(2):
				uses += " await " + step + ".then((r) => L(r.done, r.value), (e) => L(«#», e));"
			default:
				uses += " " + step + ".then((r) => L(r.done, r.value), (e) => L(«#», e));"
			}
		}
		return uses
	case kind.async:
		return name + "(«e»).then((v) => L(«#», v), (e) => L(«#», e));"
	}
	return "try { L(«#», " + name + "(«e»)); } catch (e) { L(«#», e); }"
}

func (p *place) function() *piece {
	kind, name := functionKind{async: p.IntN(5) < 2, generator: p.oneIn(2)}, p.name("f")
	inner := *p
	if p.oneIn(6) {
		inner.addFunction(kind, name)
	}
	definition, use := inner.definition(kind, nil), p.use(kind, name)
	made := p.fill(p.pick(
		kind.prefix("function")+name+"§\n"+use,
		use+"\n"+kind.prefix("function")+name+"§",
		"const "+name+" = "+kind.prefix("function")+"§;\n"+use,
	), definition)
	p.addFunction(kind, name)
	return made
}

func (p *place) class() *piece {
	base, derived, instance := p.name("Base"), p.name("Derived"), p.name("c")
	kind := functionKind{async: p.oneIn(3), generator: p.oneIn(3)}
	field, static, constructor := p.inside(), p.inside(), p.inside()
	field.members = []string{"this.f"}
	static.returns = false
	constructor.members, constructor.returns = []string{"this.f", "this.p", "super.p"}, false
	method := p.inside()
	method.members = []string{"this.f", "this.#n"}
	made := p.fill(
		"class "+base+" { f = §; #n = §; static s = §; static {\n§}\n"+
			"get p() { tick(); return L(«#», §); } set p(v) { this.#n = L(«#», v); }\n"+
			kind.prefix("")+"m§ }\n"+
			"class "+derived+" extends (L(«#», "+base+")) { [L(«#», («e», \"k\"))] = L(«#», 1);\n"+
			"constructor(a) { super(L(«#», a));\n§} }\n"+
			"const "+instance+" = new "+p.pick(base, derived)+"(«e»);\n"+p.use(kind, instance+".m"),
		field.expression(), field.expression(), static.expression(), static.block(1),
		method.expression(), p.definition(kind, with(method.members, "this.p")), constructor.block(1))
	p.addFunction(kind, instance+".m")
	p.declare(instance+".p", true)
	return made
}
