package bridge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/starhost"
)

const (
	descriptionBytes = 8 << 10
	indexBytes       = 1 << 10
)

const codeLesson = `Runs a JavaScript or TypeScript program that calls tools, and returns only its result and logs. Use it to chain calls, make them in parallel, or filter large results.
The program is the body of an async function: use await, and return JSON data. It has no import, fetch, process or timers, and keeps nothing between runs.
- tools.NAME(input) resolves to {output, title, truncated, meta?, data?}. output is text: if it is JSON, use JSON.parse(r.output). A failed call rejects with an Error that has a kind. A call may wait for the user's approval.
- search({query, limit}) returns {tools: [{name, description, inputSchema, signature}]} at once. Any tool that it finds can be called.
You get {ok, value, error, logs, warnings, toolCalls}. Calls that completed have taken effect even if the program then fails.
`

const executeLesson = `Runs a JavaScript or TypeScript program that reads the workspace, in a process of its own, and returns only what it selects. Use it to read many files or filter large results.
The program is the body of an async function: use await. It has no import, fetch, process or timers, and keeps nothing between runs.
- tools.NAME(input) resolves to the tool's data. A failed call rejects with an Error that has a kind. Only the tools below can be called: call any other, and any that needs approval, directly.
- text(value) selects a string or JSON data for you to read. A final expression is not shown.
You get {ok, text, value, error, logs, warnings, toolCalls}.
`

const confinedLesson = `Refused: .constructor, .prototype, __proto__, Object.defineProperty and its kin, new.target, tagged templates, enum, Symbol, BigInt, WeakMap, atob, TextEncoder, extending a built-in other than Error, and regular expressions with backreferences or nested repeats. Match long text line by line.
`

const standardLesson = "Refused: eval, Function, Proxy, Reflect, Intl, decorators and namespace.\n"

const (
	codeExample = `const { data } = await tools.list_files({ glob: "*.md", limit: 3 });
const files = await Promise.all(data.files.map((path) => tools.read_file({ path })));
return files.map((f) => f.output.split("\n")[0]);`
	searchExample = `const found = search({ query: "list open issues", limit: 3 });
return found.tools.map((t) => t.signature); // next: await tools.NAME({ ... })`
	executeExample = `const { files } = await tools.list_files({ glob: "*.md", limit: 3 });
for (const path of files) text((await tools.read_file({ path })).content.split("\n")[0]);`
	textExample = `text(Object.keys(tools));`
)

const resultType = "type Result<Data = unknown> = { output: string; title: string; truncated: boolean; meta?: object; data?: Data };\n"

func (o offer) describeCode() string {
	example := searchExample
	if o.hasWorkspace() {
		example = codeExample
	}
	text := codeLesson + o.host.code.lesson("a program", example)
	signatures, signed := signaturesWithin(descriptionBytes-indexBytes-len(text)-len(resultType), o.primary(), true)
	if len(signed) > 0 {
		text += "\n" + resultType + signatures + "\n"
	}
	return text + indexOf(slices.DeleteFunc(o.entries(), func(e *entry) bool { return signed[e] }))
}

func (o offer) describeExecute() string {
	example := textExample
	if o.hasWorkspace() {
		example = executeExample
	}
	text := executeLesson + o.host.execute.lesson("a turn", example)
	signatures, _ := signaturesWithin(descriptionBytes-len(text), o.forExecute(), false)
	return text + "\n" + signatures
}

// hasWorkspace reports whether the examples that read files would run.
func (o offer) hasWorkspace() bool {
	tools := o.lookUpAll([]string{"list_files", "read_file"})
	return len(tools) == 2 && tools[0].Group == "workspace" && tools[1].Group == "workspace"
}

// lesson gives the limits in force, what the dialect refuses, and an example.
func (r runner) lesson(budgetScope, example string) string {
	operations, refused := "", standardLesson
	if n := r.limits[starhost.Operations]; n > 0 {
		operations = fmt.Sprintf(" %d operations,", n)
	}
	if r.dialect == starhost.Confined {
		refused = confinedLesson
	}
	return fmt.Sprintf("Limits: %d tool calls %s (%d at once), %g s,%s %s of memory, %s of source, %s from a call, %s returned to you.\n%sExample:\n```js\n%s\n```\n",
		r.limits[starhost.ToolCalls], budgetScope, r.limits[starhost.ConcurrentCalls], float64(r.limits[starhost.TimeoutMS])/1000, operations,
		size(r.limits[starhost.MemoryBytes]), size(r.limits[starhost.SourceBytes]), size(r.limits[starhost.ResultBytes]), size(r.limits[starhost.OutputBytes]),
		refused, example)
}

func size(bytes int) string {
	switch {
	case bytes%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", bytes>>20)
	case bytes%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", bytes>>10)
	default:
		return fmt.Sprintf("%d bytes", bytes)
	}
}

// signaturesWithin declares as many of the tools as fit, and says which did.
func signaturesWithin(room int, entries []*entry, wrapped bool) (string, map[*entry]bool) {
	const patience = 8 // tools that do not fit, before the rest are left untried
	var signatures []schema.Signature
	signed := map[*entry]bool{}
	room -= len(schema.Declare()) + len("\n\n")
	for i, e := range entries {
		if i-len(signed) == patience {
			break
		}
		if s := e.signature(wrapped); len(s.Types)+len(s.Method) <= room {
			signatures, signed[e], room = append(signatures, s), true, room-len(s.Types)-len(s.Method)
		}
	}
	return schema.Declare(signatures...), signed
}

// indexOf counts the tools of each group, the largest groups first.
func indexOf(entries []*entry) string {
	if len(entries) == 0 {
		return ""
	}
	counts := map[string]int{}
	for _, e := range entries {
		counts[cmp.Or(e.Group, "other")]++
	}
	groups := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	text := "\nsearch finds these too, by group (number of tools):"
	for i, group := range groups {
		if len(text) > indexBytes-128 {
			return fmt.Sprintf("%s and %d more groups.", text, len(groups)-i)
		}
		text += fmt.Sprintf(" %s (%d),", oneLine(group, 64), counts[group])
	}
	return strings.TrimSuffix(text, ",") + "."
}
