package bridge

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// Take implements program.Host.
func (p *programHost) Take(ctx context.Context, made *program.Call, input json.RawMessage) (Result, error) {
	growStack(0)
	c := &call{step: p.self.step, kind: CallItem, record: made.Record, stop: p.self.stop, parent: p, made: made, ticket: made.Ticket, waited: made.Waited}
	c.Call = c.step.describe(Request{ID: made.ID, Name: made.Name, Input: input})
	c.ParentID = p.root.self.ID
	c.resultLimit = p.Limits[starhost.ResultBytes]
	c.tool = c.session.liveTool(ctx, c.Name)
	reply := c.take(ctx)
	if reply.Err == nil && c.record.Item().Status == starhost.StatusCompleted {
		p.sightings.Add(c.tool.Card(), c.Input, reply.Result, p.Learns)
	}
	return reply.Result, reply.Err
}

// AskAboutTools implements program.Host.
func (p *programHost) AskAboutTools(ctx context.Context, q world.Question) (answer world.Answer, err error) {
	switch q.Topic {
	case world.HasTool:
		// That includes what execute cannot reach, so that its call is told to be made directly.
		answer.Yes = p.shown.Has(q.Key)
	case world.ToolNames:
		answer.Names = p.toolNames()
	case world.Writers:
		answer.Names = slices.DeleteFunc(p.toolNames(), func(name string) bool { return p.shown.LookUp(name).isReadOnly() })
	case world.WhyNoTool:
		answer.Body = []byte(p.whyNoTool(q.Key))
	case world.Search:
		return p.search(ctx, q.Body)
	}
	return answer, nil
}

func (p *programHost) toolNames() []string {
	if p.ReadsWorkspace {
		return catalog.Names(p.shown.forExecute())
	}
	return catalog.Names(p.shown.All())
}

func (p *programHost) whyNoTool(name string) string {
	now := p.session.view()
	if now.Has(name) {
		return "It has become available since the program started. Send the program again."
	}
	return now.WhyNot(name)
}

func (p *programHost) search(ctx context.Context, input json.RawMessage) (world.Answer, error) {
	found, notes, err := p.session.search(ctx, input, false)
	if err != nil {
		return world.Answer{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.found = slices.Concat(found.Names, slices.DeleteFunc(p.found, func(name string) bool { return slices.Contains(found.Names, name) }))
	p.found = p.found[:min(len(p.found), p.session.host.options.Slots)]
	return world.Answer{Body: found.JSON(), Notes: notes}, nil
}

// Origin implements program.Host.
func (p *programHost) Origin(name string) (origin string, exists bool) {
	if tool := p.shown.LookUp(name); tool != nil {
		return tool.Origin, true
	}
	return "", false
}

// Logged implements program.Host.
func (p *programHost) Logged(line string) {
	if host := p.session.host; host.options.OnLog != nil {
		host.report(guard.Do(func() error {
			host.options.OnLog(p.root.self.Call, line)
			return nil
		}))
	}
}

// TimerFired implements program.Host.
func (p *programHost) TimerFired() { p.self.step.turn.calls.TimerFired() }
