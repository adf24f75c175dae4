package starhost

import (
	"bytes"
	"encoding/json"

	"github.com/codemode/codemode/internal/diag"
)

// A Receipt is all that a model sees of a program.
type Receipt struct {
	// OK says whether the program ran to its end.
	OK bool `json:"ok"`
	// ID names a program that has not ended, and that can be taken up again.
	ID string `json:"id,omitempty"`
	// Value is the program's result, unless that is null.
	Value json.RawMessage `json:"value,omitempty"`
	// Text is what text(value) selected, in the execute profile.
	Text []string `json:"text,omitempty"`
	// Error is why the program failed.
	Error *Error `json:"error,omitempty"`
	// Logs are the console's lines.
	Logs []string `json:"logs,omitempty"`
	// Warnings tell of what went wrong without ending the program.
	Warnings []Warning `json:"warnings,omitempty"`
	// ToolCalls has each counted call, in the order of starting. Where there are
	// many, those that ended alike share an entry.
	ToolCalls []ToolCall `json:"toolCalls"`
	// Waiting has the calls that a paused program waits for.
	Waiting []WaitingCall `json:"waiting,omitempty"`
	// Found names the tools that search returned.
	Found []string `json:"found,omitempty"`
	// Truncated says that something was cut to fit the limit output_bytes.
	Truncated bool `json:"truncated,omitempty"`
}

// JSON returns the text to send to the model: compact, with no needless
// escapes, and for a receipt from [Run] within the limit output_bytes.
func (r Receipt) JSON() []byte {
	if r.ToolCalls == nil {
		r.ToolCalls = []ToolCall{}
	}
	text, err := encode(r)
	if err != nil {
		return Receipt{Error: &Error{Kind: InternalError, Message: "The receipt's value is not JSON"}}.JSON()
	}
	return text
}

func encode[T Receipt | string](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

// An Error is why a program or one of its calls failed.
type Error struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	// Line and Column count from 1 in the source as it was sent.
	Line   int `json:"line,omitempty"`
	Column int `json:"column,omitempty"`
	// Hint names the cure, where there is one.
	Hint string `json:"hint,omitempty"`
	// Status and RetryAfterMS are what a service said of a call that failed, or
	// 0. The error that a program catches has them as status and retryAfterMs.
	Status       int `json:"-"`
	RetryAfterMS int `json:"-"`
}

func (e *Error) Error() string { return string(e.Kind) + ": " + e.Message }

func (e *Error) internal() *diag.Error {
	return &diag.Error{Kind: diag.Kind(e.Kind), Message: e.Message, Line: e.Line, Column: e.Column, Hint: e.Hint, Status: e.Status, RetryAfterMS: e.RetryAfterMS}
}

// A Warning tells of something that went wrong without ending the program.
type Warning struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
}

// A ToolCall is the outcome of one call.
type ToolCall struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Error is the kind of error, if the call failed or was denied.
	Error Kind `json:"error,omitempty"`
	// Count, if not 0, makes the entry stand for that many calls.
	Count int `json:"count,omitempty"`
}

// A WaitingCall needs a person's approval.
type WaitingCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Input is the start of its JSON, as a string, if the whole does not fit.
	Input json.RawMessage `json:"input"`
}

// A Status is how a call ended.
type Status string

// The ways in which a call ends.
const (
	StatusCompleted Status = "completed"
	StatusFailed    Status = "failed"
	StatusDenied    Status = "denied"    // the host or the user refused it
	StatusCancelled Status = "cancelled" // the program ended first
	StatusAbandoned Status = "abandoned" // it ignored its cancellation, and may yet take effect
)

// The statuses of an open call, in the receipt of a program that has not ended.
const (
	StatusWaiting Status = "waiting" // for an approval
	StatusRunning Status = "running"
)
