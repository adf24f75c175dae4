package starhost_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/internal/rt"
	"github.com/codemode/codemode/starhost"
)

// The results are Node's.
func TestShortenedCodeDoesTheSameForNoMore(t *testing.T) {
	for source, want := range map[string]string{
		`[1, , 3].map((x, i, all) => 10 - x ** 2 + i * all.length)`:                                                                                                                                                                                     `[9,null,7]`,
		`[[1, 2].reduce((a, b) => a - b), ["a", "b"].reduceRight((s, x, i) => s + x + i, "")]`:                                                                                                                                                          `[-1,"b1a0"]`,
		`[[, 1].findIndex((x) => x === undefined), [0, "", 2].filter((x) => x && x), [].some((x) => !x)]`:                                                                                                                                               `[0,[2],false]`,
		`const xs = [1, 2, 3]; xs.map((x) => { let n; if (x > 1) return n; n = xs.pop(); return n })`:                                                                                                                                                   `[3,null,null]`,
		`const own = { filter: (f) => [f(1), f(5), f.length], reduce: (f) => f(1) }; [own.filter((x) => x > 2), own.reduce((a, b) => [a, b])]`:                                                                                                          `[[false,true,1],[1,null]]`,
		`const seen = []; new Map([["k", 1]]).forEach((v, k) => seen.push(k + v)); seen`:                                                                                                                                                                `["k1"]`,
		`const sum = (xs) => xs.reduce((n, x) => n + (Array.isArray(x) ? sum(x) : x), 0); sum([1, [2, [3]], 4])`:                                                                                                                                        `10`,
		`[1, 2].map((x) => () => x).map((f) => f())`:                                                                                                                                                                                                    `[1,2]`,
		`let n = 0; const a = { valueOf: () => (n++, two(1)) }, two = (x) => x + x; [1, 2].map((x) => a + x).concat(n)`:                                                                                                                                 `[3,4,2]`,
		`[{ k: [2] }, { k: ["10"] }, { get k() { return [3] } }, { k: [0.5] }].sort((a, b) => b.k[0] - a.k[0]).map((r) => r.k[0])`:                                                                                                                      `["10",3,2,0.5]`,
		`[{ n: "a" }, { n: new String("é") }, { n: "Z" }, { n: "b", k: 1 }, { n: "b", k: 0 }].sort((a, b) => b.n.localeCompare(a.n) || a.k - b.k).map((r) => r.n + (r.k ?? "")).join()`:                                                                 `"Z,é,b0,b1,a"`,
		`[[1, "b"], [0, "c"], [1, "a"]].sort((a, b) => a[0] - b[0] || a[1].localeCompare(b[1])).join(" ")`:                                                                                                                                              `"0,c 1,a 1,b"`,
		`let s = ""; for (const c of ["a", "ab", 1, "", "é", ",", "x"]) { if (c === "a") s += 1; else if (c === "é" && s) s += 2; else if (c !== ",") s += c } s`:                                                                                       `"1ab12x"`,
		`const cut = (s) => { let i = 0, v = ""; while (i < 9 && s[i] !== "," && s[i] !== "é" && s[i] !== "ab" && s[i]) v += s[i++]; return v }; ["xa,b", "üaéz", "q", ["x", "ab"], 5].map(cut)`:                                                        `["xa","üa","q","x",""]`,
		`function* cells(s) { let c = ""; for (let i = 0; i < s.length; i++) switch (s[i]) { case ",": yield c; c = ""; case " ": break; default: c += s[i] } yield c } [...cells("a b,,c")]`:                                                           `["ab","","c"]`,
		`async function f(x) { switch (x) { case 0: return "zero"; default: return "none"; case await 1: return "one"; case 2: return "two" } } await Promise.all([0, 1, 2, 3].map(f))`:                                                                 `["zero","one","two","none"]`,
		`function* g() { out: for (let i = 0; ; i++) { do { if (i > 3) break out; if (i % 2) continue out; else yield [i].map((x) => x)[0] } while (false) } for (;;) { break; yield } } [...g()]`:                                                      `[0,2]`,
		`const a = [1, 2, 3], seen = []; for (let i = 0; i < a.length; i++) { if (a.length < 5) a.push(0); if (i === 1) { i += 2; continue } seen.push(i) } seen`:                                                                                       `[0,4]`,
		`const f = (n) => { let s = ""; for (let i = n; i > 0; i--) { try { s += i + f(i - 1) } catch {} if (n === 1) throw 0 } return s }; f(3)`:                                                                                                       `"311"`,
		"const seen = []; let n = 9, by = 2; for (let i = \"1\"; i <= n; i += by) seen.push(i); for (let i = 0n; i < 2; i++) seen.push(`${i}`); for (let i = 0; i < n; i += by) seen.push(n -= by++); seen":                                             `["1","0","1",7,4]`,
		`let s = ""; a: for (let i = 0.5; i < 3; i++) for (let j = 0; j < i; j++) { if (j > 1) break a; if (j) continue a; s += i } s`:                                                                                                                  `"0.51.52.5"`,
		`const f = (a, b = a + 1, ...c) => [a, b, c]; function g(a = 1, ...b) { arguments[1] = 0; return [a, b, arguments.length] } [f(), f(1), f(1, undefined, 3), f(...Array(20).keys())[2].length, g(), g(2, 3)]`:                                    `[[null,null,[]],[1,2,[]],[1,2,[3]],18,[1,[],0],[2,[3],2]]`,
		`const f = (x) => { let s = ""; switch (x) { case 0: case (s += "t", 1): { s += "a"; break } case 2: if (s) break; s += "b"; break; case 3: return "c"; default: s += "d" } return s }; [0, 1, 2, 3, 4].map(f)`:                                 `["a","ta","t","c","td"]`,
		`const odd = Object.assign([0, 0], { *[Symbol.iterator]() { yield "i"; yield 2 } }); [[["x", 1], odd, "y3", ["z", 0.5]].sort(([, a], [k, b]) => b - a).map(([k]) => k), Object.entries({ b: 1, a: 2 }).sort(([a], [b]) => a.localeCompare(b))]`: `[["y","i","x","z"],[["a",2],["b",1]]]`,
		`let reads = 0; const it = { [Symbol.iterator]: () => ({ next: () => ({ get value() { return ++reads } }) }) }; const [, a, , b] = it; [a, b, reads, [1, 2].map((x) => x > 0 && (x < 2 || x > 5))]`:                                             `[1,2,2,[true,false]]`,
		`const m = new Map([[1, "a"]]), seen = []; m.forEach((v, k, all, none) => { if (k < 3) all.set(k + 1, v + k); seen.push(v, none) }); [seen, Array.from("ab", (c, i, none) => c + i + none), Array.from({ length: 2 }, (c, i) => i)]`:            `[["a",null,"a1",null,"a12",null],["a0undefined","b1undefined"],[0,1]]`,
		`function* g() { try { yield* [1, 2, 3] } finally { seen.push("end") } } const seen = []; [g().find((x) => x > 1), g().every((x, i) => i < 1), g().reduce((s, x, i) => s + x * i), g().some((x) => x > 5), seen]`:                               `[2,false,9,false,["end","end","end","end"]]`,
		"const f = (a) => {\nfor (let i = 0;\ni < a.length; i++); };\nf()":                                                                                                                                                                              `Cannot read properties of undefined (reading 'length') at 3`,
		"[1, null].map((x) =>\n1 +\nx.y)":    `Cannot read properties of null (reading 'y') at 3`,
		"[1, 1n].map((x) => 1 +\n(x\n-\n1))": `Cannot mix BigInt and other types, use explicit conversions at 4`,
		"const xs = [1, 2]; Object.defineProperty(xs, 1, { get: Map.prototype.has });\nxs.map(\n(x) => x)": `Method Map.prototype.has called on incompatible receiver [object Array] at 2`,
	} {
		plain, plainCost := runProfiled(rt.WithPlainCode(t.Context()), source)
		short, cost := runProfiled(t.Context(), source)
		assert.Equal(t, plain, short, source)
		assert.LessOrEqual(t, cost, plainCost, source)
		if short.Error != nil {
			assert.Contains(t, fmt.Sprint(short.Error.Message, " at ", short.Error.Line), want, source)
		} else {
			assert.JSONEq(t, want, string(short.Value), source)
		}
	}
}

func runProfiled(ctx context.Context, source string) (receipt starhost.Receipt, operations int) {
	profile := meter.Profile{}
	receipt = starhost.Run(meter.WithProfile(ctx, profile), source, starhost.Options{Dialect: starhost.Standard})
	for _, n := range profile {
		operations += n
	}
	return receipt, operations
}

func TestStringsThatShareTheirBytesStayApart(t *testing.T) {
	const source = `
		let s = ""; const kept = [];
		for (const c of "abcdefgh\ud83d") kept.push(s += c);
		const one = s + "x", other = s + "y", pair = s + "\ude00";
		[kept[5] + "!", kept[6], one.at(-1), other.at(-1), pair === "abcdefgh😀"]`
	assert.JSONEq(t, `["abcdef!","abcdefg","x","y",true]`, value(t, source, starhost.Options{}))
}

func TestACopyOfATableIsItsOwn(t *testing.T) {
	const source = `
		const table = {};
		for (let i = 0; i < 200; i++) table["k" + i] = i;
		const copy = { ...table, k5: "five", more: 1 };
		delete copy.k0; table.k1 = "changed"; Object.freeze(table); copy.k2 = "free";
		const again = { ...Object.defineProperty(copy, "got", { get: () => 7, enumerable: true, configurable: true }) };
		[table.k0, table.k5, "more" in table, copy.k1, Object.keys(again).slice(0, 2), again.k2, Object.getOwnPropertyDescriptor(again, "got").value]`
	assert.JSONEq(t, `[0,5,false,1,["k1","k2"],"free",7]`, value(t, source, starhost.Options{Dialect: starhost.Standard}))
}
