package bridge

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/briefing"
	"github.com/codemode/codemode/bridge/internal/learned"
	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/bridge/internal/readiness"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// A programHost has the tools of one run of code, of execute or of a saved program. It is
// the [program.Host] that takes the run's calls along the path.
type programHost struct {
	*program.Run
	// self is the call that runs it, and root the outermost program, or itself.
	self    *call
	root    *programHost
	session *Session
	// shown is what the program sees in its tools object. Each call is judged
	// afresh, by the catalog and the policy of its own moment.
	shown     view
	sightings learned.Sightings
	// isForScript says that no model reads its receipt.
	isForScript bool

	mu    sync.Mutex // guards found
	found []string   // what search returned, the latest first
}

func (c *call) newProgram(config *program.Config) *programHost {
	session, options := c.session, c.session.config.Load()
	p := &programHost{self: c, session: session, shown: session.view(), isForScript: options.Scripted}
	p.root = p
	p.Run = session.programs.NewRun(c.ID, c.record, config, options.client(), p)
	p.Stop = c.stop
	return p
}

// newProgram returns that of a call of code or execute, which stop ends.
func (s *Step) newProgram(request Request, config *program.Config, stop context.CancelCauseFunc) *programHost {
	c := s.newCall(request, ProgramItem)
	c.stop = stop
	c.runs = c.newProgram(config)
	if config.ReadsWorkspace {
		c.tool = executeEntry()
		c.runs.Budget = &s.turn.executeCalls
		c.runs.Line = s.turn.executeLine
	} else {
		c.tool = codeEntry()
		c.declared, _ = world.Tally(request.Allow)
	}
	c.Name = c.tool.Name
	return c.runs
}

func (s *Step) callProgram(ctx context.Context, request Request, config *program.Config) Reply {
	return s.turn.within(ctx, request.ID, func(ctx context.Context, stop context.CancelCauseFunc) Reply {
		readiness.AwaitNeeded(ctx, s.turn.session.readiness, gjson.GetBytes(request.Input, "code").Str+" "+strings.Join(request.Allow, " "))
		p := s.newProgram(request, config, stop)
		p.isForScript = p.isForScript || request.isJob
		return p.deliver(ctx, p.self.take(ctx))
	}).ofProgram(config)
}

// deliver has the program's writes forgotten once the model hears that it succeeded.
func (p *programHost) deliver(ctx context.Context, reply Reply) Reply {
	switch {
	case reply.Err != nil:
	case p.session.config.Load().ConfirmsDelivery:
		reply.delivered = sync.OnceFunc(p.ForgetWrites)
	case ctx.Err() == nil:
		p.ForgetWrites()
	}
	return reply
}

// start runs a new program, whose input has been checked and approved.
func (p *programHost) start(ctx context.Context) outcome {
	p.Source = p.self.parsed.Get("code").GoText()
	p.HoldTo(p.self.planned)
	p.Allow(p.self.declared)
	if p.self.asksForPreview() {
		p.Preview = new(program.Preview)
		defer p.session.programs.Previews.Keep(p.self.programText(), p.Preview)
	}
	return p.perform(ctx)
}

// perform runs an outermost program.
func (p *programHost) perform(ctx context.Context) outcome {
	if p.Args == nil {
		p.Args = p.session.vault().JSON(json.RawMessage(gjson.GetBytes(p.self.Input, "args").Raw))
	}
	receipt, images := p.Perform(ctx)
	if receipt.Error == nil || receipt.Error.Kind != starhost.Paused {
		news := briefing.News{Groups: p.sightings.Groups(), Sources: p.shown.Sources(), IsForScript: p.isForScript}
		if p.Learns {
			news.Shapes = p.session.briefing.Learn(ctx, &p.sightings)
		}
		receipt = p.session.briefing.AddTo(receipt, news, p.Limits[starhost.OutputBytes])
	}
	p.mu.Lock()
	found := p.found
	p.mu.Unlock()
	if !p.session.config.Load().BriefSearch {
		p.session.activate(p.self.ID, found)
	}
	return outcome{Result: Result{Title: p.self.Name, Attachments: images}, receipt: &receipt, err: receipt.Error}
}

// Progress returns the receipt so far of one of the session's programs, if that
// is running: its ID, its logs and its calls, with the error StillRunning.
func (s *Session) Progress(id string) (receipt starhost.Receipt, isRunning bool) {
	return s.programs.Progress(id)
}
