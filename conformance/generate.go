package conformance

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/rt"
	"github.com/codemode/codemode/starhost"
)

// prelude gives a generated program its trace, and values whose use shows in
// it. Every function and loop calls tick, so that every program ends.
const prelude = `const t = [];
let fuel = 300;
const tick = () => { if (--fuel < 0) throw "fuel"; };
const show = (v) => v instanceof Error ? v.name : Array.isArray(v) ? "[" + v.length + "]"
  : typeof v === "object" || typeof v === "function" ? typeof v : Object.is(v, -0) ? "-0" : String(v).slice(0, 16);
const L = (id, v) => { t.push(id + ":" + show(v)); return v; };
const cut = (v) => typeof v === "string" ? v.slice(0, 12) : v;
const V = (id, n) => ({ valueOf: () => L(id, n) });
const I = (id, n) => ({ [Symbol.iterator]() { L(id, "open"); let i = 0; return {
  next: () => ({ value: L(id, i), done: i++ >= n }), return: () => (L(id, "close"), {}) }; } });
const P = (id, v) => ({ then(resolve) { resolve(L(id, v)); } });
const o = { a: 1, b: 2, get g() { return L("get", this.a); }, set g(v) { this.a = L("set", v); }, m(v) { return L(this === o, v); } };
const xs = [3, 4, 5], later = [];
const byHand = (f) => [f(), f(1), f("s", 2, 3, 4, 5)].map(show).join();
const own = { map: byHand, filter: byHand, reduce: byHand, sort: byHand };
`

// The try block also makes a name that shrinking has left undeclared an error
// at run time, as it is in Node.
const programShape = `try {
§} catch (e) { L("uncaught", e); }
for (const f of later.slice(0, 20)) try { L("later", f()); } catch (e) { L("later", e); }
for (let i = 0; i < 12; i++) await L("drain", i);
return t.slice();
`

// A recursion through nested classes takes several frames for each tick.
var generatedLimits = starhost.Limits{starhost.CallDepth: 4096, starhost.OutputBytes: 1 << 20}

// CheckGenerated compares the engine with Node on the random program of a seed,
// both with the pass that shortens its code and without.
// If they differ, it returns the smallest part of the program that it finds to
// differ too, and how.
func CheckGenerated(ctx context.Context, node *Node, seed uint64) (source string, differences []string, err error) {
	program := generate(seed)
	compare := func() (differences []string, legal bool) {
		source := prelude + program.String()
		var want Want
		if want, err = node.run(nodeRequest{Source: source, Plain: true}); err != nil {
			return nil, false
		}
		options := starhost.Options{Dialect: starhost.Standard, Limits: generatedLimits}
		differences = want.Differences(starhost.Run(ctx, source, options))
		for _, difference := range want.Differences(starhost.Run(rt.WithPlainCode(ctx), source, options)) {
			differences = append(differences, "without the shortening pass: "+difference)
		}
		return differences, !want.isParseError()
	}
	differences, legal := compare()
	if err == nil && !legal {
		differences = append(differences, "Node does not parse the generated program")
	} else if len(differences) > 0 {
		program.shrink(func() bool {
			found, legal := compare()
			if legal && len(found) > 0 {
				differences = found
			}
			return legal && len(found) > 0
		})
	}
	return prelude + program.String(), differences, cmp.Or(err, ctx.Err())
}

// A piece is a statement or an expression of a generated program.
type piece struct {
	shape       string // with § for each part
	parts       []*piece
	isStatement bool
}

func (p *piece) String() string {
	var text strings.Builder
	for i, literal := range strings.Split(p.shape, "§") {
		if i > 0 {
			text.WriteString(p.parts[i-1].String())
		}
		text.WriteString(literal)
	}
	return text.String()
}

// shrink replaces parts with simpler ones for as long as the program still fails.
func (p *piece) shrink(stillFails func() bool) {
	for shrunk := true; shrunk; {
		shrunk = p.shrinkParts(stillFails)
	}
}

func (p *piece) shrinkParts(stillFails func() bool) (shrunk bool) {
	for i, part := range p.parts {
		for _, simpler := range part.simpler() {
			if p.parts[i] = simpler; stillFails() {
				part, shrunk = simpler, true
				break
			}
		}
		p.parts[i] = part
		shrunk = part.shrinkParts(stillFails) || shrunk
	}
	return shrunk
}

// simpler lists what could stand in the piece's place, the simplest first.
func (p *piece) simpler() []*piece {
	least := &piece{shape: "(0)"}
	if p.isStatement {
		least = &piece{isStatement: true}
	}
	if p.shape == least.shape {
		return nil
	}
	list := []*piece{least}
	for _, part := range p.parts {
		if part.isStatement == p.isStatement {
			list = append(list, part)
		}
	}
	return list
}

// A generator makes one program.
type generator struct {
	*rand.Rand
	names int
	left  int // how many more compound pieces the program may have
}

// A place is what the code at some point of the program can use. Its slices are
// clipped before they grow, so that a copy is a scope of its own.
type place struct {
	*generator
	depth            int
	variables        []string // that can be assigned
	values           []string // all that can be read
	functions        map[functionKind][]string
	labels, loops    []string // loops holds the labels that can be continued
	inLoop, inSwitch bool
	kind             functionKind
	returns          bool
	members          []string // what a method can read and write through this
}

type functionKind struct{ async, generator bool }

func generate(seed uint64) *piece {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.left = 30 + g.IntN(120)
	top := place{generator: g, kind: functionKind{async: true}, variables: []string{"x", "y"}, values: []string{"x", "y"}}
	return &piece{shape: "let x = 1, y = 2;\n" + programShape, parts: []*piece{top.block(4 + g.IntN(5))}}
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func with(list []string, more ...string) []string { return append(slices.Clip(list), more...) }

// fill makes a piece from a template. It generates each «e», an expression, and
// each «b», a block's statements, numbers each «#», and takes each § from parts.
func (p place) fill(template string, parts ...*piece) *piece {
	made := &piece{}
	for {
		before, rest, found := strings.Cut(template, "«")
		for range strings.Count(before, "§") {
			made.parts, parts = append(made.parts, parts[0]), parts[1:]
		}
		if made.shape += before; !found {
			return made
		}
		var hole string
		switch hole, template, _ = strings.Cut(rest, "»"); hole {
		case "e":
			made.shape, made.parts = made.shape+"§", append(made.parts, p.expression())
		case "b":
			made.shape, made.parts = made.shape+"\n§", append(made.parts, p.block(1+p.IntN(3)))
		default:
			made.shape += p.name("")
		}
	}
}
