package starhost

import (
	"cmp"

	"github.com/codemode/codemode/builtins"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

// uncaught describes the exception that ended the program.
func (e *engine) uncaught(thrown *js.Thrown) *diag.Error {
	room := e.options.limit(OutputBytes) + utfMax
	failure := diag.Error{Kind: diag.ExecutionFailure, Message: builtins.Describe(e.run, thrown.Value, room)}
	if _, isText := thrown.Value.(*js.String); isText {
		failure.Message = string(jsonString(failure.Message))
	}
	if state, ok := js.InternalOf[*js.ErrorState](thrown.Value); ok {
		message, _ := thrown.Value.(*js.Object).Lookup("message")
		if state.Kind != "" && message.Value != nil {
			failure.Kind, failure.Message = state.Kind, builtins.Describe(e.run, message.Value, room)
		}
		failure.Hint = e.hintOf(state)
	}
	if failure.Kind == diag.ExecutionFailure {
		failure.Hint = e.withResultHint(failure.Hint)
	}
	return e.located(failure, cmp.Or(thrown.At, e.run.Ending.At))
}

// hintOf goes by what the error carries, and never by the words of its message.
func (e *engine) hintOf(state *js.ErrorState) string {
	switch {
	case state.LateHint != nil:
		return state.LateHint()
	case state.Hint == "" && state.Misuse != nil:
		return e.explainMisuse(*state.Misuse, e.run.Source.Subject(state.At))
	}
	return state.Hint
}

// explainTimeout names the calls that a program's deadline found open.
func explainTimeout(failure *Error, open []string) {
	switch {
	case failure.Kind != TimeoutExceeded || failure.Hint != "":
	case len(open) > 0:
		failure.Message += "; still open: " + distinct(open)
		failure.Hint = "Ask these tools for less, start independent calls together with Promise.all, or call a slow tool directly."
	default:
		failure.Hint = "Either the work is too much for this limit, or a loop or a wait does not end. Handle a part of the data in each program, " +
			"and use a Map or Set instead of nested loops."
	}
}
