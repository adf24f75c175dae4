package bridge

import (
	"cmp"
	"context"
	"errors"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/starhost"
)

// Resume takes up a paused program of the session's user, from any host on the
// same store. It is replayed to where it stood, and then runs on with the time
// that it had left. The reply is as for code: it may pause again.
func (s *Step) Resume(ctx context.Context, id string) Reply {
	config := s.code
	reply := s.turn.within(ctx, id, func(ctx context.Context, stop context.CancelCauseFunc) Reply {
		s.turn.session.Sources(ctx)
		stored, err := s.turn.session.programs.Claim(ctx, id, s.checkTools)
		if err != nil {
			known, _ := errors.AsType[*starhost.Error](err)
			return failedReply(id, cmp.Or(known, diag.Errorf(diag.InvalidToolInput, "The program %q cannot be resumed: %v", id, err)))
		}
		config = stored.Config
		p := s.newProgram(Request{ID: id, Input: stored.Item.Input}, config, stop)
		p.Resume(stored)
		p.self.parse()
		p.session.host.announce(p.self.record.Item())
		ctx, untrace := p.self.record.Trace(ctx, s.turn.id)
		defer untrace()
		return p.deliver(ctx, p.self.close(ctx, p.perform(ctx)))
	})
	return reply.ofProgram(config)
}

// checkTools refuses a program that the policy denies now. It also keeps one that has
// waited for days from being lost to a server that is down, or to a forgotten flag.
func (s *Step) checkTools(ctx context.Context, item Item) error {
	v := s.turn.session.view()
	if _, err := v.judge(ctx, Call{ID: item.ID, Name: codeName, Input: item.Input}, codeEntry(), nil); err != nil || item.Status != starhost.StatusPaused {
		return err
	}
	waiting, err := history.All(ctx, s.turn.session.host.store, Query{ParentID: item.ID, Status: starhost.StatusWaiting})
	for _, call := range waiting {
		if call.Meta.Approval != string(Reject) && v.LookUp(call.Name) == nil {
			return failure(starhost.UnknownTool, cmp.Or(v.WhyNot(call.Name), "Resume it with the servers and the workspace that it began with."),
				"The program %q is still paused: it waits to call %s, and there is no such tool here", item.ID, call.Name)
		}
	}
	return err
}

// Replay runs a durable program again against its log, and returns the receipt.
// It calls no tool, stores nothing and waits for no timer. If the program does
// not do what its log says, the receipt's error is ReplayMismatch.
func (h *Host) Replay(ctx context.Context, id string) (starhost.Receipt, error) {
	return h.runner.Replay(ctx, id)
}
