package bridge_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/hosttest"
	"github.com/codemode/codemode/bridge/internal/memstore"
	"github.com/codemode/codemode/starhost"
)

func withCatalog(bytes int) bridge.CodeOptions {
	return bridge.CodeOptions{Profile: starhost.Large, CatalogBytes: bytes}
}

// catalog is as the description of the input code has it.
func (f *fixture) catalog() string {
	_, text, _ := strings.Cut(gjson.GetBytes(f.turn.Step().Tools()[0].InputSchema, "properties.code.description").Str, "The tools:\n")
	return text
}

func TestTheCatalogSaysAsMuchAsFitsAndNamesEachToolOnce(t *testing.T) {
	for _, c := range []struct {
		tools, bytes int
		want         string
	}{
		{20, 16 << 10, "/** The identifier of the issue */ issueId: string"},
		{60, 16 << 10, "in the account of server0 */ server0_sync_message(input: { messageId: string;"},
		{150, 16 << 10, "\nserver0_sync_project({projectId, "},
		{500, 16 << 10, ", server4_sync_project, "},
		{3000, 16 << 10, "Search finds the rest: server"},
		{3000, 100, "server0 (100)"},
	} {
		tools := catalog(c.tools)
		f := discovering(t, bridge.Options{Tools: tools, Code: withCatalog(c.bytes)})
		text, list := f.catalog(), jsonOf(f.session.Tools())
		assert.LessOrEqual(t, len(text), c.bytes)
		assert.Contains(t, text, c.want)
		if c.tools <= 500 {
			for _, tool := range tools {
				assert.Equal(t, 1, strings.Count(list, tool.Name), tool.Name)
			}
		}
	}
}

func TestASmallGroupAndTheMostUsedToolsAreDescribedBesideALargeOne(t *testing.T) {
	options := bridge.Options{Tools: append(catalog(1000), described("ship", "Prints a label")), Code: withCatalog(16 << 10), Store: memstore.New()}
	f := discovering(t, options, as(bridge.SessionInfo{User: "ann"}))
	before := f.catalog()
	assert.Contains(t, before, "/** Prints a label */ ship(")
	f.value(`return (await tools.server9_sync_project({ projectId: "p" })).output`)
	assert.Equal(t, before, f.catalog(), "it holds still for the session")

	assert.Contains(t, discovering(t, options, as(bridge.SessionInfo{User: "ann"})).catalog(), "server9_sync_project(input: {")
	assert.Equal(t, before, discovering(t, options, as(bridge.SessionInfo{User: "bob"})).catalog())
}

func TestSharedTypesAreNamedOnce(t *testing.T) {
	returning := func(name, label string) bridge.Tool {
		tool := echo(name)
		tool.OutputSchema = json.RawMessage(`{"$ref":"#/$defs/Issue","$defs":{"State":{"type":"string"},"Label":` + label + `,
			"Issue":{"properties":{"state":{"$ref":"#/$defs/State"},"labels":{"type":"array","items":{"$ref":"#/$defs/Label"}}}}}}`)
		return tool
	}
	const label = `{"properties":{"name":{"type":"string"},"color":{"type":"string"}}}`
	f := discovering(t, bridge.Options{Code: withCatalog(16 << 10), Tools: []bridge.Tool{
		returning("a", "{}"), returning("b", label), returning("c", label), returning("d", strings.Replace(label, "color", "weight", 1)),
	}})
	found := strings.Join(each(f.search(`{}`).Tools, func(m bridge.Match) string { return m.Signature }), "\n")
	for _, text := range []string{f.catalog(), found} {
		assert.Contains(t, text, "type Issue = { state?: string; labels?: Label[] };\ntype Label = { name?: string; color?: string };\n")
		assert.Equal(t, 1, strings.Count(text, "type Issue ="))
		assert.Equal(t, 3, strings.Count(text, "Result<Issue>"))
		assert.Contains(t, text, "type Issue2 = { state?: string; labels?: Label2[] };")
	}
	requireTypeScript(t, f.catalog())
}

func TestInstructionsComeInTheCatalogOrWithTheFirstReceipt(t *testing.T) {
	source := func(name, instructions string) *hosttest.Source {
		return hosttest.NewSource(name, bridge.Listing{Tools: []bridge.Tool{echo("echo")}, Instructions: instructions})
	}
	short, down := source("short", "Amounts are\nin cents."), hosttest.NewSource("gone", bridge.Listing{Unavailable: "is down: no route"})
	f := discovering(t, bridge.Options{Code: withCatalog(4000), Sources: []bridge.Source{short, source("long", strings.Repeat("Mind this. ", 200)), down}})
	text := f.catalog()
	assert.Contains(t, text, `The source "short" says: Amounts are in cents.`)
	assert.Contains(t, text, `The source "gone" is down: no route`)
	assert.NotContains(t, text, "Mind this")

	assert.Empty(t, f.code(`await tools.short_echo()`).Warnings)
	assert.Empty(t, f.open(bridge.SessionOptions{Scripted: true}).code(`await tools.long_echo()`).Warnings)
	assert.Empty(t, f.turn.Step().Run(t.Context(), bridge.Job{Source: `await tools.long_echo()`}).Receipt.Warnings)
	warnings := f.code(`await tools.long_echo()`).Warnings
	require.Len(t, warnings, 1)
	assert.Equal(t, starhost.Instructions, warnings[0].Kind)
	assert.Empty(t, f.code(`await tools.long_echo()`).Warnings)

	short.Report(bridge.Listing{Tools: []bridge.Tool{echo("echo")}, Instructions: "Amounts are\nin cents.", Unavailable: "is down: it ended"})
	assert.Equal(t, text, f.catalog(), "its calls say so")
	down.Report(bridge.Listing{})
	assert.NotContains(t, f.catalog(), "no route")
}

func TestShapesAreLearnedForEachUserAndToldOnce(t *testing.T) {
	const shape = "{ orders: { id: string /* digits */; note?: string | null }[]; more: boolean }"
	dir := t.TempDir()
	restart := func(user string) *fixture {
		tools := []bridge.Tool{saying("orders", `{"orders":[{"id":"1234567","note":"a private word"},{"id":"2"},{"id":"3","note":null}],"more":false}`), saying("greet", "hello")}
		return discovering(t, bridge.Options{Tools: tools, Code: withCatalog(16 << 10), Store: openJournal(t, dir)}, as(bridge.SessionInfo{User: user}))
	}
	f := restart("ann")
	assert.Equal(t, map[string]string{"orders": shape}, f.code(`await tools.orders(); await tools.greet()`).Shapes)
	assert.Empty(t, f.code(`await tools.orders()`).Shapes)
	assert.Contains(t, f.search(`{"query":"orders"}`).Tools[0].Signature, shape)
	f.host.Close()

	f = restart("ann")
	assert.Contains(t, f.catalog(), "Promise<Result</* observed */ "+shape+">>;")
	assert.Contains(t, f.catalog(), "Promise<Result</* observed */ undefined>>;")
	assert.Empty(t, f.code(`await tools.orders()`).Shapes)
	f.host.Close()
	assert.NotContains(t, restart("bob").catalog(), "observed")
}

func TestABriefSearch(t *testing.T) {
	tools := append(catalog(30), described("create_report", strings.Repeat("Makes one. ", 5000)), echo("delete_report"))
	f := discovering(t, bridge.Options{Tools: tools}, bridge.SessionOptions{BriefSearch: true})
	exact := f.search(`{"query":"server0_list_issue"}`)
	assert.Equal(t, []string{"server0_list_issue"}, exact.names())
	assert.Empty(t, exact.Tools[0].InputSchema)
	assert.Less(t, len(f.search(`{"query":"archive an invoice"}`).Tools), 5)
	assert.Len(t, f.search(`{"query":"archive an invoice","limit":"7"}`).Tools, 7)
	f.code(`search({ query: "invoice" })`)
	assert.Equal(t, []string{"code", "tool_search"}, f.offered())

	large := f.search(`{"query":"create_report","detail":"full"}`)
	assert.Equal(t, []string{"create_report"}, large.names())
	assert.Less(t, large.size, 24<<10)
	assert.Equal(t, []string{"code", "tool_search", "create_report"}, f.offered())
}

func TestNullIsLeftOutOfAReadsPagingInput(t *testing.T) {
	schema := json.RawMessage(`{"type":"object","properties":{"cursor":{"type":"string"},"pageToken":{"type":"string"},
		"state":{"type":"string"},"after":{"type":"string","format":"date-time"}}}`)
	read := echo("read")
	write, _ := writer("write")
	read.InputSchema = schema
	write.InputSchema = schema
	bothWays(t, func(t *testing.T, call caller) {
		f := start(t, bridge.Options{Tools: []bridge.Tool{read, write}}, as(bridge.SessionInfo{Permissions: bridge.Full}))
		assert.JSONEq(t, `{"state":"open"}`, call(f, "read", `{"cursor":null,"state":"open","pageToken":null}`).Output)
		for _, name := range []string{"state", "after"} {
			assert.Equal(t, starhost.InvalidToolInput, call(f, "read", fmt.Sprintf(`{"cursor":null,%q:null}`, name)).Kind)
		}
		assert.Equal(t, starhost.InvalidToolInput, call(f, "write", `{"cursor":null}`).Kind)
	})
}

func TestTheCatalogAndASearchSayWhichToolsAreNotReadOnly(t *testing.T) {
	write, _ := writer("a_query")
	f := discovering(t, bridge.Options{Tools: []bridge.Tool{write, echo("b_read")}, Code: withCatalog(16 << 10)})
	readers, writers, _ := strings.Cut(f.catalog(), "// Not read-only:\n")
	assert.Contains(t, readers, "b_read(")
	assert.Contains(t, writers, "a_query(")
	requireTypeScript(t, f.catalog())
	assert.JSONEq(t, `[true,false]`, string(f.code(`return search({}).tools.map((t) => t.signature.endsWith("// not read-only"))`).Value))
}

func TestShortNamesAreListedWhenNotAllFit(t *testing.T) {
	tools := []bridge.Tool{echo("user_get")}
	for i := range 200 {
		tools = append(tools, echo(fmt.Sprint("admin_get_runner_token_", i)))
	}
	text := discovering(t, bridge.Options{Tools: tools, Code: withCatalog(2000)}).catalog()
	assert.Contains(t, text, "Search finds the rest")
	assert.Contains(t, text, "user_get")
}

func TestTheCatalogGivesOnlyTheResultOfAToolThatHasItsOwnDefinition(t *testing.T) {
	ship := described("ship", "Prints a label")
	ship.InputSchema = json.RawMessage(`{"type":"object","properties":{"parcel":{"type":"string"}}}`)
	ship.OutputSchema = json.RawMessage(`{"type":"number"}`)
	f := discovering(t, bridge.Options{Tools: []bridge.Tool{ship}, Code: withCatalog(16 << 10), Defaults: bridge.Settings{CodeMode: true, PrimaryTools: []string{"ship"}}})
	list := jsonOf(f.session.Tools())
	assert.Equal(t, 1, strings.Count(list, "Prints a label"))
	assert.Equal(t, 1, strings.Count(list, "parcel"))
	assert.Contains(t, f.catalog(), "Promise<Result<number>>")
	assert.Contains(t, string(f.session.Code(t.Context()).InputSchema), "parcel", "alone, code has it all")
}
