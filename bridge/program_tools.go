package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

// executeTools are all that execute reaches.
var executeTools = []string{"read_file", "list_files", "search_text", "git_status", "git_diff"}

func reachedByExecute(e *entry) bool { return e.ReadOnly && slices.Contains(executeTools, e.Name) }

// Names lists the tools that the program can call.
func (p *program) Names() []string {
	if p.profile == starhost.Execute {
		return names(p.shown.forExecute())
	}
	return names(p.shown.entries())
}

func (v view) forExecute() []*entry {
	return slices.DeleteFunc(v.lookUpAll(executeTools), func(e *entry) bool { return !reachedByExecute(e) })
}

func names(entries []*entry) []string {
	list := make([]string, len(entries))
	for i, e := range entries {
		list[i] = e.Name
	}
	return list
}

// Has is true also of a tool that execute cannot reach, so that a call of it is
// told to be made directly.
func (p *program) Has(name string) bool { return p.shown.visible(p.shown.catalog.lookUp(name)) }

// Begin gives a call its place in the budget and in the order of starting.
func (p *program) Begin(request starhost.Call) func(context.Context) (starhost.Result, error) {
	c := p.self.step.newCall(Request{Name: request.Name, Input: request.Input}, CallItem, nil)
	c.ParentID, c.program, c.cancel, c.hold = p.self.ID, p, p.self.cancel, request.Hold
	if c.overBudget = p.budget.Add(1) > int64(p.limits[starhost.ToolCalls]); !c.overBudget {
		p.mu.Lock()
		p.children, p.last = append(p.children, c), c.follow(p.last)
		p.mu.Unlock()
	}
	return func(ctx context.Context) (starhost.Result, error) {
		result, err := c.take(ctx)
		c.forget()
		switch {
		case err == nil:
			return p.resolve(result), nil
		case err.Kind == starhost.Cancelled:
			return starhost.Result{}, context.Canceled
		default:
			return starhost.Result{}, err
		}
	}
}

// forget drops the bulk of a finished call, which its program still lists.
func (c *call) forget() {
	c.value, c.Input = nil, nil
	c.record.note(func(item *Item) { *item = Item{Status: item.Status} })
}

func (p *program) budgetSpent() *starhost.Error {
	scope, hint := "program", "Make fewer calls, or split the work among several programs."
	if p.profile == starhost.Execute {
		scope, hint = "turn", "Go on with direct calls."
	}
	return &starhost.Error{
		Kind: starhost.ToolCallLimitExceeded, Hint: hint,
		Message: fmt.Sprintf("This %s has made all of its %d tool calls (the limit tool_calls)", scope, p.limits[starhost.ToolCalls]),
	}
}

// resolve returns a result as a program sees it, with its attachments listed.
func (p *program) resolve(result Result) starhost.Result {
	resolved := starhost.Result{Output: result.Output, Title: result.Title, Truncated: result.Truncated, Meta: result.Meta, Data: result.Data}
	if len(result.Attachments) == 0 {
		return resolved
	}
	type listed struct {
		Name     string `json:"name,omitempty"`
		MIMEType string `json:"mimeType,omitempty"`
		URI      string `json:"uri,omitempty"`
		Bytes    int    `json:"bytes"`
	}
	list := make([]listed, min(len(result.Attachments), maxListed))
	for i := range list {
		a := result.Attachments[i]
		list[i] = listed{oneLine(a.Name, summaryBytes), oneLine(a.MIMEType, summaryBytes), oneLine(a.URI, hintBytes), len(a.Content)}
	}
	meta := map[string]json.RawMessage{}
	for key, value := range gjson.ParseBytes(result.Meta).ForEach {
		meta[key.Str] = json.RawMessage(value.Raw)
	}
	meta["attachments"], _ = jsontext.Marshal(list) // plain data always encodes
	resolved.Meta, _ = jsontext.Marshal(meta)
	return resolved
}

const maxListed = 256

func (p *program) search(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
	text, found, err := p.self.session.view().search(ctx, input)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.found = slices.Concat(found, slices.DeleteFunc(p.found, func(name string) bool { return slices.Contains(found, name) }))
	p.found = p.found[:min(len(p.found), p.self.step.host.slots())]
	return text, err
}
