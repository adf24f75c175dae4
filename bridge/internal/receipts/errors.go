// Package receipts makes the receipts that the engine cannot: those of a program
// that is still running, is paused, or has lost its worker.
package receipts

import (
	"context"
	"errors"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// Public returns an error as the API has it. Nil stays nil.
func Public(e *diag.Error) *starhost.Error {
	if e == nil {
		return nil
	}
	return &starhost.Error{Kind: starhost.Kind(e.Kind), Message: e.Message, Line: e.Line, Column: e.Column, Hint: e.Hint, Status: e.Status, RetryAfterMS: e.RetryAfterMS}
}

// Internal is the reverse of [Public].
func Internal(e *starhost.Error) *diag.Error {
	if e == nil {
		return nil
	}
	return &diag.Error{Kind: diag.Kind(e.Kind), Message: e.Message, Line: e.Line, Column: e.Column, Hint: e.Hint, Status: e.Status, RetryAfterMS: e.RetryAfterMS}
}

// StopReason returns why a program's context has ended.
func StopReason(ctx context.Context) *diag.Error {
	if reason, ok := errors.AsType[*starhost.Error](context.Cause(ctx)); ok && reason != nil {
		return Internal(reason)
	}
	return world.StopReason(ctx)
}
