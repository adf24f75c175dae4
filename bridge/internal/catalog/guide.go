package catalog

import (
	"fmt"

	"github.com/codemode/codemode/internal/dialect"
	"github.com/codemode/codemode/starhost"
)

const codeOpening = `Runs a JavaScript or TypeScript program that calls tools, and returns only its result and logs. Do a whole task in one.
It is the body of an async function: use await, and return JSON data. `

const codeCalls = `- tools.NAME(input) resolves to {data?, output, blocks?, truncated, meta?%s}. Use data: the JSON result, parsed. Plain text has only output, so with no type use data ?? output. A failed call rejects with an Error that has a kind. A guessed input is safe to try: a wrong one returns the signature.
- search({query, detail: "signature"}) returns {tools: [{name, signature}]}.
`

const codeClosing = "Calls that completed have taken effect even if the program then fails.\n"

const (
	smallWorld = "It has no import, fetch, process or timers, and keeps nothing between runs.\n"
	largeWorld = "It has Intl, Buffer, timers, and require for path, crypto, zlib, util, assert, url and querystring, but no fs, fetch or process.\n"
)

const largeGlobals = `- await sleep(ms) between retries. store(key, value) and load(key) keep JSON for later programs; variables are not kept. image(result) shows you its image. save(name, text or bytes or attachment) hands the user a file.
- CSV.parse(text, {header?, delimiter?}) gives an object of strings for each row. CSV.stringify(rows), YAML.parse and YAML.stringify are global too.
`

const executeRules = `Runs a JavaScript or TypeScript program that reads the workspace, in a process of its own, and returns only what it selects. Use it to read many files or filter large results.
The program is the body of an async function: use await. ` + smallWorld + `- tools.NAME(input) resolves to the tool's data. A failed call rejects with an Error that has a kind. Only the tools below can be called: call any other, and any that needs approval, directly.
- text(value) selects a string or JSON data for you to read. A final expression is not shown.
You get {ok, text, value, error, logs, warnings, toolCalls}.
`

const standardRefusals = "Refused: eval, Function, Proxy, decorators, namespace and <T>x.\n"

const (
	workspaceExample = `const { data } = await tools.list_files({ glob: "*.md", limit: 3 });
const files = await Promise.all(data.files.map((path) => tools.read_file({ path })));
return files.map((f) => f.output.split("\n")[0]);`
	madeUpExample = `const { data } = await tools.shop_list_orders({ state: "late" });
const buyers = await Promise.all(data.orders.map((o) => tools.shop_get_buyer({ id: o.buyer })));
return buyers.map((b) => b.data.email);`
	executeExample = `const { files } = await tools.list_files({ glob: "*.md", limit: 3 });
for (const path of files) text((await tools.read_file({ path })).content.split("\n")[0]);`
	textExample = `text(Object.keys(tools));`
)

// A Guide tells a model how to write programs.
type Guide struct {
	Profile starhost.Profile
	Dialect starhost.Dialect
	// Limits has every limit.
	Limits starhost.Limits
	// TimeZone is the user's, if that is known.
	TimeZone string
	// HasWorkspace says that the examples that read files would run.
	HasWorkspace bool
}

// rules gives what a program has, the limits in force, and what the dialect refuses.
func (g Guide) rules() string {
	text, budgetScope := codeOpening+smallWorld+fmt.Sprintf(codeCalls, "")+codeClosing, "a program"
	switch traits := g.Profile.Traits(); {
	case traits.Selects:
		text, budgetScope = executeRules, "a turn"
	case traits.Node:
		text = codeOpening + largeWorld + fmt.Sprintf(codeCalls, ", attachments?: [{mimeType, text or base64}]") + largeGlobals + codeClosing
	}
	operations, refused := "", standardRefusals
	if n := g.Limits[starhost.Operations]; n > 0 {
		operations = fmt.Sprintf(" %d operations,", n)
	}
	if g.Dialect == starhost.Confined {
		refused = dialect.Refusals()
	}
	return fmt.Sprintf("%s%sLimits: %d tool calls %s (%d at once), %g s,%s %s of memory, %s of source, %s from a call, %s returned to you.\n%s",
		text, g.dates(), g.Limits[starhost.ToolCalls], budgetScope, g.Limits[starhost.ConcurrentCalls], float64(g.Limits[starhost.TimeoutMS])/1000, operations,
		size(g.Limits[starhost.MemoryBytes]), size(g.Limits[starhost.SourceBytes]), size(g.Limits[starhost.ResultBytes]), size(g.Limits[starhost.OutputBytes]),
		refused)
}

func (g Guide) dates() string {
	if g.TimeZone == "" {
		return "Dates are UTC.\n"
	}
	return "Dates are UTC; the user's time zone is " + g.TimeZone + ".\n"
}

func (g Guide) example() string {
	heading, example := "Example", ""
	switch {
	case g.Profile.Traits().Selects && g.HasWorkspace:
		example = executeExample
	case g.Profile.Traits().Selects:
		example = textExample
	case g.HasWorkspace:
		example = workspaceExample
	default:
		heading, example = "Example, with made-up tools", madeUpExample
	}
	return heading + ":\n```js\n" + example + "\n```\n"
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
