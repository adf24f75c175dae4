package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

// executeTools are all that execute reaches.
var executeTools = []string{"read_file", "list_files", "search_text", "git_status", "git_diff"}

func reachedByExecute(e *entry) bool { return e.ReadOnly && slices.Contains(executeTools, e.Name) }

const programSchema = `{"type":"object","properties":{"code":{"type":"string","description":"The program, in JavaScript or TypeScript"}},"required":["code"]}`

var (
	codeEntry    = ownEntry(codeName, "", programSchema)
	executeEntry = ownEntry(executeName, "", programSchema)
)

// A program is one run of code or execute, and the engine's Toolbox for it.
type program struct {
	runner
	self *call
	// shown is what the program sees in its tools object. Each call is judged
	// afresh, by the catalog and the policy of its own moment.
	shown  view
	budget *atomic.Int64

	mu       sync.Mutex
	children []*call
	last     <-chan struct{} // closed when the latest child has started
	found    []string        // what search returned, the latest first
}

type programReply struct {
	Reply
	receipt starhost.Receipt
}

func (s *Step) callProgram(ctx context.Context, request Request, r runner) programReply {
	p := &program{runner: r, shown: s.turn.session.view(), budget: new(atomic.Int64)}
	tool := *codeEntry()
	if r.profile == starhost.Execute {
		tool, p.budget = *executeEntry(), &s.turn.executeCalls
	}
	var answer programReply
	tool.Run = func(ctx context.Context, _ json.RawMessage) (Result, error) {
		input, _ := p.self.value.(map[string]any)
		source, _ := input["code"].(string)
		answer.receipt = p.run(ctx, source)
		result := Result{Output: string(answer.receipt.JSON()), Title: request.Name, Truncated: answer.receipt.Truncated}
		if answer.receipt.Error != nil {
			return result, answer.receipt.Error
		}
		return result, nil
	}
	p.self = s.newCall(request, ProgramItem, &tool)
	answer.Reply = s.direct(ctx, p.self)
	if !answer.receipt.OK && answer.receipt.Error == nil { // it was refused before it ran
		answer.receipt.Error = answer.Error
		answer.Output = string(answer.receipt.JSON())
	}
	return answer
}

func (p *program) run(ctx context.Context, source string) starhost.Receipt {
	h := p.self.step.host
	options := starhost.Options{Profile: p.profile, Dialect: p.dialect, Limits: p.limits, Tools: p}
	if p.profile == starhost.Code {
		options.Search = p.search
	}
	if p.worker { // first, so that waiting for a worker holds up no other program
		if err := awaitSlot(ctx, h.workers.Slots, &options); err != nil {
			return starhost.Receipt{Error: err}
		}
	}
	if err := awaitSlot(ctx, h.programs, &options); err != nil {
		if p.worker {
			<-h.workers.Slots
		}
		return starhost.Receipt{Error: err}
	}
	defer func() { <-h.programs }()
	defer p.wrapUp()
	if p.worker {
		return h.workers.Run(ctx, source, options)
	}
	return starhost.Run(ctx, source, options)
}

// awaitSlot puts a token in slots, and takes the wait off the program's time.
func awaitSlot(ctx context.Context, slots chan struct{}, options *starhost.Options) *starhost.Error {
	select {
	case slots <- struct{}{}:
		return nil
	default:
	}
	start, timeout := time.Now(), options.Limits[starhost.TimeoutMS]
	select {
	case slots <- struct{}{}:
		options.Limits = options.Limits.With(starhost.Limits{starhost.TimeoutMS: max(1, timeout-int(time.Since(start).Milliseconds()))})
		return nil
	case <-time.After(time.Duration(min(timeout, 1<<31-1)) * time.Millisecond):
		return &starhost.Error{
			Kind:    starhost.TimeoutExceeded,
			Message: fmt.Sprintf("The program did not start within its %d ms: the host was running %d others", timeout, cap(slots)),
			Hint:    "Nothing has run. Send it again.",
		}
	case <-ctx.Done():
		cause := &starhost.Error{Kind: starhost.Cancelled, Message: "The program was cancelled before it started"}
		errors.As(context.Cause(ctx), &cause)
		return cause
	}
}

// wrapUp leaves no child open in the journal, and activates what was found.
func (p *program) wrapUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, child := range p.children {
		child.abandon()
	}
	p.self.session.activate(p.self.ID, p.found)
}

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
	p.found = append(found, slices.DeleteFunc(p.found, func(name string) bool { return slices.Contains(found, name) })...)
	p.found = p.found[:min(len(p.found), p.self.step.host.slots())]
	return text, err
}
