package mcp_test

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/journal"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/starhost"
)

var large = bridge.Options{Code: bridge.CodeOptions{Profile: starhost.Large}, ApprovalTimeout: time.Hour}

const write130 = `for (let n = 0; n < 130; n++) await tools.write_note({ text: "n" + n })`

func (g *gateway) reload(options mcp.ServerOptions) {
	require.NoError(g.t, g.server.Reload(options, nil))
}

func (c *client) write(source string, allow ...string) (receipt string, failed bool) {
	input, _ := json.Marshal(map[string]any{"code": source, "allow": allow})
	return c.call("code_write", string(input))
}

func TestWritesInALoopTakeOneQuestion(t *testing.T) {
	inEveryForm(t, func(t *testing.T, protocol string) {
		g, notes := withNotes(t, large)
		c := g.connect(protocol, answering("accept", map[string]any{"program": true}))
		c.run(write130)
		receipt, failed := c.write(write130+"\n// again", "write_note")
		assert.False(t, failed, receipt)
		assert.Len(t, notes.all(), 260)
		require.Len(t, c.questions.all(), 2)
		assert.Equal(t, "Allow this program to call these tools without asking again?\n\nwrite_note\n\nThe program:\n"+write130+"\n// again", c.questions.all()[1])

		receipt, _ = c.write(write130, "write_notes")
		assert.Equal(t, "UnknownTool", gjson.Get(receipt, "error.kind").Str)
		receipt, _ = c.call("code_write", program(write130))
		assert.Equal(t, "InvalidToolInput", gjson.Get(receipt, "error.kind").Str)
		assert.Len(t, c.questions.all(), 2)
	})
}

func TestWhoApprovesWhat(t *testing.T) {
	for _, c := range []struct {
		approvals mcp.Approvals
		elicits   bool
		// What code, code_write, and code_write of a call that a rule asks about come to.
		want string
	}{
		{"", true, "asked asked asked"},
		{"", false, "DirectCallRequired ran DirectCallRequired"},
		{mcp.ApprovalsByClient, true, "DirectCallRequired ran asked"},
		{mcp.ApprovalsByClient, false, "DirectCallRequired ran DirectCallRequired"},
		{mcp.ApprovalsByGateway, true, "asked asked asked"},
		{mcp.ApprovalsByGateway, false, "PermissionDenied PermissionDenied PermissionDenied"},
	} {
		g, _ := withNotes(t, bridge.Options{Policy: bridge.Rules{{Tool: "read_notes", Action: bridge.Ask}}})
		g.reload(mcp.ServerOptions{Approvals: c.approvals})
		client := g.connect("2025-11-25", map[bool]answerer{true: answering("accept", nil)}[c.elicits])
		var got []string
		asked := 0
		note := func(receipt string, _ bool) {
			got = append(got, cmp.Or(gjson.Get(receipt, "error.kind").Str, map[bool]string{true: "asked", false: "ran"}[len(client.questions.all()) > asked]))
			asked = len(client.questions.all())
		}
		note(client.run(`await tools.write_note({ text: "a" })`))
		note(client.write(`await tools.write_note({ text: "a" })`, "write_note"))
		note(client.write(`await tools.read_notes()`, "read_notes"))
		assert.Equal(t, c.want, strings.Join(got, " "), "%+v", c)
	}
}

func TestAToolOfTheCatalogKeepsTheNameCodeWrite(t *testing.T) {
	own := bridge.NewTool("code_write", "", func(context.Context, struct{}) (string, error) { return "its own", nil })
	g, _ := withNotes(t, bridge.Options{Tools: []bridge.Tool{own}})
	c := g.connect("2025-11-25", nil)
	text, _ := c.call("code_write", `{}`)
	assert.Equal(t, "its own", text)
	assert.Equal(t, []string{"code", "codemode_code_write", "code_wait", "tool_search"}, c.names())
	receipt, _ := c.run(`await tools.write_note({ text: "" })`)
	assert.Contains(t, receipt, "to codemode_code_write")
}

func TestThereIsNoNinthQuestionInOneRequest(t *testing.T) {
	g, notes := withNotes(t, large)
	c := g.connect("2026-07-28", answering("accept", nil))
	receipt, failed := c.run(`try { ` + write130 + ` } catch { return "caught" }`)
	assert.True(t, failed)
	assert.Len(t, notes.all(), 8)
	assert.Contains(t, gjson.Get(receipt, "error.message").Str, "8 calls that completed")
	assert.Contains(t, gjson.Get(receipt, "error.hint").Str, `code_write, with allow: ["write_note"]`)
}

// slowly runs a test in a bubble, with a gateway that answers within 50 s.
func slowly(t *testing.T, options bridge.Options, test func(t *testing.T, g *gateway, notes *record, protocol string)) {
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		synctest.Test(t, func(t *testing.T) {
			g, notes := withNotes(t, options)
			g.reload(mcp.ServerOptions{AnswerWithin: 50 * time.Second})
			test(t, g, notes, protocol)
		})
	}
}

func TestASlowProgramAnswersEarlyAndRunsOn(t *testing.T) {
	slowly(t, large, func(t *testing.T, g *gateway, notes *record, protocol string) {
		c := g.connect(protocol, func(context.Context, *sdk.ElicitParams) *sdk.ElicitResult {
			time.Sleep(2 * time.Minute)
			return &sdk.ElicitResult{Action: "accept"}
		})
		began := time.Now()
		params := &sdk.CallToolParams{Name: "code", Arguments: map[string]string{"code": `console.log("began"); await tools.read_notes();
			await sleep(120_000); await tools.write_note({ text: "late" }); await sleep(20_000); return 7`}}
		params.SetProgressToken(1)
		result, err := c.CallTool(t.Context(), params)
		require.NoError(t, err)
		early := gjson.Parse(result.Content[0].(*sdk.TextContent).Text)
		assert.Equal(t, 50*time.Second, time.Since(began))
		assert.False(t, result.IsError)
		assert.Equal(t, `[false,"StillRunning",["began"],["completed"]]`, early.Get(`[ok,error.kind,logs,toolCalls.#.status]`).Raw)
		assert.GreaterOrEqual(t, strings.Count(c.progress.String(), "still running"), 5)

		id := object("id", early.Get("id").Str)
		receipt, _ := c.call("code_wait", id)
		assert.Equal(t, "StillRunning", gjson.Get(receipt, "error.kind").Str)
		receipt, failed := g.connect(protocol, nil).call("code_wait", id)
		assert.True(t, failed, receipt)

		time.Sleep(time.Minute)
		assert.Empty(t, c.questions.all(), "its question waits for a request")
		for range 2 {
			receipt, _ = c.call("code_wait", id)
			assert.Equal(t, "7", gjson.Get(receipt, "value").Raw, receipt)
		}
		assert.Equal(t, []string{"late"}, notes.all())
		time.Sleep(11 * time.Minute)
		_, failed = c.call("code_wait", id)
		assert.True(t, failed)
	})
}

func TestASlowProgramIsStoppedByItsClient(t *testing.T) {
	slowly(t, large, func(t *testing.T, g *gateway, _ *record, protocol string) {
		events, c := eventsOf(g), g.connect(protocol, nil)
		start := func() string {
			receipt, _ := c.run(`await sleep(200_000)`)
			return gjson.Get(receipt, "id").Str
		}
		receipt, _ := c.call("code_wait", `{"cancel":true,"id":"`+start()+`"}`)
		assert.Equal(t, "Cancelled", gjson.Get(receipt, "error.kind").Str)

		id := start()
		hurried, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := c.CallTool(hurried, &sdk.CallToolParams{Name: "code_wait", Arguments: map[string]string{"id": id}})
		require.Error(t, err)
		start()
		c.Close()
		time.Sleep(5 * time.Second)
		assert.Equal(t, 3, strings.Count(events.String(), "code cancelled"))
	})
}

func TestAProgramThatIsBeingStoppedGivesNoEarlyAnswer(t *testing.T) {
	options := large
	stubborn := bridge.NewTool("stubborn", "", func(ctx context.Context, _ struct{}) (string, error) {
		<-ctx.Done()
		time.Sleep(3 * time.Second)
		return "done", nil
	})
	stubborn.ReadOnly = true
	options.Tools = []bridge.Tool{stubborn}
	slowly(t, options, func(t *testing.T, g *gateway, _ *record, protocol string) {
		g.reload(mcp.ServerOptions{AnswerWithin: time.Second})
		c := g.connect(protocol, nil)
		receipt, _ := c.run(`await tools.stubborn()`)
		receipt, _ = c.call("code_wait", `{"cancel":true,"id":"`+gjson.Get(receipt, "id").Str+`"}`)
		assert.Equal(t, "Cancelled", gjson.Get(receipt, "error.kind").Str)
	})
}

func TestADismissedProgramIsToldTheRuleForEachOfItsTools(t *testing.T) {
	erase := bridge.NewTool("erase", "", func(context.Context, struct{}) (string, error) { return "", nil })
	g, _ := withNotes(t, bridge.Options{Tools: []bridge.Tool{erase}})
	receipt, _ := g.connect("", answering("cancel", nil)).write(`1`, "erase", "write_note")
	assert.Contains(t, gjson.Get(receipt, "error.hint").Str, `{ tool = "erase", action = "allow" } and { tool = "write_note", action = "allow" }`)
}

func durably(t *testing.T) bridge.Options {
	store, err := journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"), journal.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { store.Close() })
	options := large
	options.Store, options.Code.Durable = store, true
	return options
}

func TestCodeWaitResumesAPausedProgramAndApprovesNothing(t *testing.T) {
	g, notes := withNotes(t, durably(t))
	paused, failed := g.connect("2025-11-25", nil).run(`await tools.write_note({ text: "a" }); return 1`)
	assert.False(t, failed)
	assert.Contains(t, gjson.Get(paused, "error.hint").Str, "code_wait")
	other, id := g.connect("2026-07-28", nil), object("id", gjson.Get(paused, "id").Str)
	again, _ := other.call("code_wait", id)
	assert.Equal(t, paused, again)

	waiting, err := g.host.Approvals(t.Context(), "")
	require.NoError(t, err)
	require.NoError(t, g.host.Answer(t.Context(), waiting[0], bridge.Once))
	receipt, _ := other.call("code_wait", id)
	assert.Equal(t, "1", gjson.Get(receipt, "value").Raw)
	assert.Equal(t, []string{"a"}, notes.all())
}

func TestADrainLetsProgramsEndOrPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, _ := withNotes(t, durably(t))
		c := g.connect("2025-11-25", func(ctx context.Context, _ *sdk.ElicitParams) *sdk.ElicitResult {
			<-ctx.Done()
			return &sdk.ElicitResult{Action: "cancel"}
		})
		var (
			kinds record
			all   sync.WaitGroup
		)
		for _, source := range []string{`await sleep(9000)`, `await tools.write_note({ text: "a" })`} {
			all.Go(func() {
				receipt, _ := c.run(source)
				kinds.add(gjson.Get(receipt, "error.kind").Str)
			})
		}
		time.Sleep(time.Second)
		require.NoError(t, g.server.Ready())
		began := time.Now()
		g.server.Drain(t.Context())
		assert.InDelta(t, 8, time.Since(began).Seconds(), 0.2)
		all.Wait()
		assert.Equal(t, []string{"Paused", ""}, kinds.all())
		require.Error(t, g.server.Ready())
		_, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: "read_notes"})
		assert.ErrorContains(t, err, "shutting down")
	})
}
