package translate

import (
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/translate/internal/parse"
)

// globals tells the scope pass what a program may name without declaring it.
type globals struct {
	Options
	program *parse.Program
}

func (g *globals) Has(name string) bool {
	return g.Library.HasGlobal(name) && (name != "search" || g.Search) && (name != "text" || g.Text)
}

func (g *globals) HasMember(key js.Key) bool { return g.Library.HasMember(key) }

// outside has the names by which programs elsewhere reach the world, and what
// to say of each before the general rule.
var outside = map[string]string{
	"There is no network.":                             "fetch XMLHttpRequest WebSocket axios http https Request Response Headers",
	"There are no modules.":                            "require module exports",
	"There is no process or file system.":              "process Deno Bun fs path os child_process exec execSync spawn __dirname __filename",
	"There is no browser.":                             "window document navigator localStorage location alert",
	"There are no timers: remove the wait or delay.":   "setTimeout setInterval setImmediate clearTimeout clearInterval sleep AbortController AbortSignal",
	"This is not Python: use console.log and .length.": "print len range str int dict list True False None",
}

// instead has the cure for each name that a dialect, or a profile, lacks.
var instead = map[string]string{
	"Write the code in the program itself, and read data with JSON.parse.":            "eval Function",
	"Declare a variable instead: there is no global object.":                          "globalThis global self",
	"Use plain properties, Object.keys and the in operator.":                          "Proxy Reflect",
	"Use toLocaleString, toLocaleDateString or localeCompare, which follow en-US.":    "Intl",
	"Use Promise.resolve().then(callback).":                                           "queueMicrotask",
	"Use Date.now().":                                                                 "performance",
	"Work with strings and arrays; the standard dialect has atob, btoa, TextEncoder.": "Buffer Blob ArrayBuffer DataView",
	"Use an array of numbers.": "Uint8Array Int8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array " +
		"Float32Array Float64Array",
	"The confined dialect has no symbols: use a string key, and a generator method to iterate.": "Symbol",
	"The confined dialect has no BigInt: use numbers, or keep long IDs as strings.":             "BigInt",
	"Use a Map, a Set or a plain reference.":                                                    "WeakMap WeakSet WeakRef",
	"Make an array with [...iterable], and use its methods.":                                    "Iterator",
	"The confined dialect does not encode bytes: work with the text, or let a tool do it.":      "atob btoa TextEncoder TextDecoder",
	"The confined dialect has no crypto: use a counter, or Math.random().":                      "crypto",
	"Return the result, or use console.log.":                                                    "text",
	"Object.keys(tools) lists the tools.":                                                       "search",
}

func advice(table map[string]string, name string) string {
	for text, names := range table {
		if slices.Contains(strings.Fields(names), name) {
			return text
		}
	}
	return ""
}

func (g *globals) Explain(name string, variables []string) string {
	var tools []string
	if g.Tools != nil {
		tools = g.Tools()
	}
	if slices.Contains(tools, name) {
		return "It is a tool: write await tools." + name + "({…})."
	}
	if lack := advice(outside, name); lack != "" {
		return lack + " " + parse.ThroughTools
	}
	if cure := advice(instead, name); cure != "" {
		return cure
	}
	if foreign := g.program.Foreign(); foreign != "" {
		return foreign
	}
	known := slices.DeleteFunc(g.Library.GlobalNames(), func(global string) bool { return !g.Has(global) })
	switch near, tool := diag.Nearest(name, append(variables, known...), 1), diag.Nearest(name, tools, 1); {
	case slices.Contains(variables, name):
		return "It is declared in another block or function. Declare it where both can see it."
	case len(near) > 0:
		return "Did you mean " + near[0] + "?"
	case len(tool) > 0:
		return "Did you mean tools." + tool[0] + "?"
	}
	return "Declare it with const or let; nothing is kept from an earlier program. " + parse.ThroughTools
}
