package link

import (
	"errors"
	"net/http"
	"slices"

	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/internal/web"
	"github.com/codemode/codemode/internal/lazy"
)

const (
	codeParseError         = -32700
	codeMethodNotFound     = -32601
	codeInternalError      = -32603
	codeConnectionClosed   = -32000
	codeRequestTimeout     = -32001
	codeHeaderMismatch     = -32020
	codeUnsupportedVersion = -32022
	// detailBytes is how much of an error's data or body is shown.
	detailBytes = 2000
)

var (
	errForgotten = errors.New("it has forgotten the session")
	errNoAnswer  = errors.New("it ended the request with no answer, so the call may have taken effect")
)

// A StatusError is an answer over HTTP that is no success.
type StatusError struct {
	Status int
	Header http.Header

	detail string
	inside error // a mcpwire.Refusal, errForgotten or nil
}

func (e *StatusError) Error() string {
	text := "it answered " + web.Status(e.Status)
	if web.LeavesOpen(e.Status) {
		text += ", though the request may have taken effect"
	}
	if e.detail != "" {
		text += ": " + e.detail
	}
	return text
}

func (e *StatusError) Unwrap() error { return e.inside }

// Unrun is the failure of a request that the server has certainly not run.
type Unrun struct{ error }

func (u Unrun) Unwrap() error { return u.error }

// turnedAway is the failure of a request that the server got, and neither ran nor would run.
type turnedAway struct{ error }

func (t turnedAway) Unwrap() error { return t.error }

// mayHaveRun is true of every failure but those that show that a request did not run.
func mayHaveRun(err error) bool {
	if failed, ok := errors.AsType[*StatusError](err); ok {
		return web.LeavesOpen(failed.Status) && !errors.As(err, new(Unrun))
	}
	if errors.As(err, new(Unrun)) || errors.As(err, new(turnedAway)) {
		return false
	}
	return !errors.As(err, new(*mcpwire.Refusal)) || HasGivenUp(err)
}

var givingUp = lazy.Regexp(`(?i)timed out|timeout|connection closed`)

// HasGivenUp reports whether a server answered that it lost the one behind it, or stopped waiting
// for it, as a proxy built on an official SDK does. The codes have other uses, so the words count too.
func HasGivenUp(err error) bool {
	refusal, ok := errors.AsType[*mcpwire.Refusal](err)
	return ok && slices.Contains([]int64{codeConnectionClosed, codeRequestTimeout, codeInternalError}, refusal.Code) && givingUp().MatchString(refusal.Message)
}

func hasStatus(err error, statuses ...int) bool {
	var failed *StatusError
	return errors.As(err, &failed) && slices.Contains(statuses, failed.Status)
}

func hasCode(err error, code int64) bool {
	refusal, ok := errors.AsType[*mcpwire.Refusal](err)
	return ok && refusal.Code == code
}

// IsHeaderMismatch reports whether a server turned a call away for its headers,
// as it does when the tool's schema has changed.
func IsHeaderMismatch(err error) bool { return hasCode(err, codeHeaderMismatch) }
