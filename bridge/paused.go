package bridge

import (
	"context"
	"errors"
	"fmt"

	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/history"
)

// Approvals lists the calls that paused programs wait for and that nobody has
// answered yet, oldest first: those of one user or, given none, of all.
func (h *Host) Approvals(ctx context.Context, user string) (calls []Item, err error) {
	return history.Unanswered(ctx, h.store, user)
}

// PauseWaiting makes durable programs, from now on, pause instead of waiting for
// an answer. It is for a host that is about to close.
func (h *Host) PauseWaiting() { h.runner.PauseWaiting() }

// Answer answers a call that [Host.Approvals] has listed, with [Once] or [Reject].
// That runs nothing: see [Step.Resume]. If the call is no longer just as it was
// listed, or its program has expired, the error is [ErrStale].
func (h *Host) Answer(ctx context.Context, call Item, answer Answer) error {
	if answer != Once && answer != Reject {
		return fmt.Errorf("the answer to a paused program's call must be once or reject, not %q", answer)
	}
	return h.answer(ctx, call, answer, "")
}

// Reject is [Host.Answer] with [Reject] and the user's reason, which the model is given.
func (h *Host) Reject(ctx context.Context, call Item, reason string) error {
	return h.answer(ctx, call, Reject, h.Mask(reason))
}

func (h *Host) answer(ctx context.Context, call Item, answer Answer, reason string) error {
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	program, err := h.store.Item(ctx, call.Meta.ParentItemID)
	switch {
	case errors.Is(err, ErrNotFound), err == nil && history.HasExpired(program):
		return ErrStale
	case err != nil:
		return err
	}
	return h.store.AnswerCall(ctx, call.ID, call.Meta.Seal, answer, reason)
}
