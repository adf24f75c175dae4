package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/starhost"
)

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
