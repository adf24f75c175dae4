package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

// A Tool is something that a model can call, directly or from a program.
type Tool struct {
	Name        string
	Description string
	// Group is the server or family that the tool belongs to, if any.
	Group string
	// Origin tells apart the servers that may offer a tool under one name, by
	// their address or command. An approval of a paused program's call holds
	// only while it stays the same. No model is shown it.
	Origin string
	// InputSchema is a JSON Schema; if empty, any object is valid.
	InputSchema json.RawMessage
	// OutputSchema describes the result's Data, and may be empty.
	OutputSchema json.RawMessage
	// ReadOnly tools are allowed unless a rule says otherwise, and are the
	// only ones in planning and review.
	ReadOnly bool
	// MainOnly tools are kept from subagents.
	MainOnly bool
	// Paths names the input's fields that hold a path or a list of paths, with
	// dots between the keys of nested objects.
	Paths []string
	// Root is the folder that relative paths start from, and that the path
	// patterns of rules are relative to; the working directory if empty.
	Root string
	// Run does the work.
	Run ToolFunc
	// Begin replaces Run in a tool that depends on the order of its calls. It
	// is called in the order in which a program made them, unless one had to
	// wait, and must not block; the function that it returns does the work.
	// If that is immediate, the program's next call waits for its outcome.
	Begin func(input json.RawMessage) (run ToolFunc, immediate bool)

	invalid error // why NewTool could not derive a schema
}

// A ToolFunc runs a tool on a valid input. It must return soon after ctx ends,
// and with the error of ctx only if it has had no effect.
//
// Its error or panic is a ToolFailure, but a [*starhost.Error] of the kind
// InvalidToolInput, PermissionDenied or ValueLimitExceeded keeps that kind.
type ToolFunc func(ctx context.Context, input json.RawMessage) (Result, error)

// A Result is what a tool answers.
type Result struct {
	// Output is the text that a model reads. If Title is empty too, the model
	// that made the call directly reads Data instead.
	Output string
	// Title is the tool's name if empty.
	Title string
	// Truncated says that the tool cut its own result.
	Truncated bool
	// Meta is a JSON object, or empty.
	Meta json.RawMessage
	// Data is the result as JSON, or empty.
	Data json.RawMessage
	// Attachments reach a direct caller whole. A program sees them listed in
	// meta.attachments, and under the large profile whole in attachments.
	Attachments []Attachment
}

// An Attachment is a part of a result that is not text, such as an image.
type Attachment struct {
	Name     string
	MIMEType string
	URI      string
	Content  []byte
	// Original is the attachment as JSON in the protocol that it came by, for
	// a host that passes it on. It may be empty.
	Original json.RawMessage
}

// A Call is one use of a tool, as tools, hooks, policies and approvers see it.
type Call struct {
	// ID is the call's own, as in the journal and in events. ParentID is the
	// program's, for a call that a program made.
	ID, ParentID, TurnID string
	Session              SessionInfo
	Name                 string
	// Input holds the names of secrets, never their values.
	Input json.RawMessage

	session *Session
	root    string // the tool's

	resultLimit int
}

// ResultLimit returns the most bytes that the caller can receive in each of a
// result's output and data, or 0 if it sets no limit. A tool need hold no more.
func (c Call) ResultLimit() int { return c.resultLimit }

type callKey struct{}

// CallFrom returns the call that a tool's context belongs to. For any other
// context it returns the zero Call, which allows all and masks nothing.
func CallFrom(ctx context.Context) Call {
	call, _ := ctx.Value(callKey{}).(Call)
	return call
}

// NewTool makes a tool of a typed function, and derives both schemas from its
// types. A field is required unless it is omitempty, and its jsonschema tag is
// its description. Registering the tool reports a type that has no schema.
//
// If Out is a string, that is the output, and if it is a [Result], the result.
// Any other Out is the data, and as JSON also the output, unless it has a method
//
//	Result() bridge.Result
//
// that gives the rest of the result.
func NewTool[In, Out any](name, description string, run func(context.Context, In) (Out, error)) Tool {
	tool := Tool{Name: name, Description: description}
	tool.InputSchema, tool.invalid = schemaOf[In]()
	if out := reflect.TypeFor[Out](); tool.invalid == nil && out != reflect.TypeFor[string]() && out != reflect.TypeFor[Result]() {
		tool.OutputSchema, tool.invalid = schemaOf[Out]()
	}
	tool.Run = func(ctx context.Context, input json.RawMessage) (Result, error) {
		in, err := inputOf[In](input)
		if err != nil {
			return Result{}, failure(starhost.InvalidToolInput, "", "The input of %s is not valid: %v", name, err)
		}
		out, err := run(ctx, in)
		if err != nil {
			return Result{}, err
		}
		return resultOf(out)
	}
	return tool
}

func schemaOf[T any]() (json.RawMessage, error) {
	derived, err := jsonschema.For[T](nil)
	if err != nil {
		return nil, err
	}
	return jsontext.Marshal(derived)
}

func inputOf[In any](input json.RawMessage) (in In, err error) {
	var mismatch *json.UnmarshalTypeError
	if err = json.Unmarshal(input, &in); errors.As(err, &mismatch) {
		err = json.Unmarshal(jsontext.Canonical(input), &in) // to a schema 3.0 is an integer, but not to Go
	}
	if errors.As(err, &mismatch) {
		err = fmt.Errorf("%s cannot be the %s", mismatch.Field, mismatch.Value)
	}
	return in, err
}

func resultOf[Out any](out Out) (Result, error) {
	var result Result
	switch out := any(out).(type) {
	case string:
		return Result{Output: out}, nil
	case Result:
		return out, nil
	case interface{ Result() Result }:
		result = out.Result()
		data, err := jsontext.Marshal(out)
		result.Data = data
		return result, err
	}
	data, err := jsontext.Marshal(out)
	return Result{Output: string(data), Data: data}, err
}

// Validate says why the tool could not be registered with any host.
func (t Tool) Validate() error {
	_, err := newEntry(t)
	return err
}

func failure(kind starhost.Kind, hint, format string, args ...any) error {
	return &starhost.Error{Kind: kind, Message: fmt.Sprintf(format, args...), Hint: hint}
}
