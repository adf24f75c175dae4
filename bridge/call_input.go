package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/paths"
	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/printable"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

const (
	summaryBytes = 120
	hintBytes    = 2048
)

// A Hook is trusted code that sees each call that the policy has not denied,
// those of code and execute too. It returns a new input, nil to leave the input
// as it is, or an error to refuse the call as PermissionDenied.
type Hook func(ctx context.Context, call Call) (json.RawMessage, error)

// A subject is what the steps of the path work on: a call, what is known of it
// so far, and its record.
type subject struct {
	Call
	tool      *entry // nil if there is none of that name
	inExecute bool
	// declared has a program's [Request.Allow].
	declared []string
	record   record

	parsed    jsontext.Checked // the input
	malformed error            // why there is none
	verdict   verdict
}

func (s *subject) parse() { s.parsed, s.malformed = jsontext.Check(s.Input) }

func (s *subject) recordedInput() json.RawMessage {
	masker := s.session.vault().masker
	if s.malformed != nil {
		return json.RawMessage(jsontext.Quote(masker.Text(string(s.Input))))
	}
	return masker.JSON(s.Input)
}

// shown is the call as it may be put before a person or another model.
func (s *subject) shown() Call {
	shown := s.Call
	shown.Input = bytes.Clone(s.recordedInput())
	return shown
}

// summary shows paths alone: any other field could hold a file's contents.
func (s *subject) summary() string {
	if s.tool == nil || s.malformed != nil || len(s.tool.Paths) == 0 {
		return ""
	}
	return printable.Label(s.session.vault().masker.Text(strings.Join(s.tool.pathsIn(s.Input), " ")), summaryBytes)
}

func (s *subject) validate(ctx context.Context) error {
	switch {
	case s.tool == nil:
		return unknownTool(s.Name, s.session.view())
	case s.inExecute && !reachedByExecute(s.tool):
		return directCallRequired(s.Name, "cannot be called from execute")
	}
	for _, name := range s.declared {
		if v := s.session.view(); !v.Has(name) {
			return unknownTool(name, v)
		}
	}
	err := s.malformed
	if err == nil {
		err = s.tool.validator.ValidateParsed(ctx, s.parsed.Value)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	hint := "Its input schema is " + string(s.tool.card.InputSchema)
	if !s.tool.own {
		hint = "Its signature is " + schema.Declare(schema.Sign(s.Name, "", s.tool.card.InputSchema, nil, !s.inExecute))
	}
	if !s.session.view().visible(s.tool) {
		hint = ""
	}
	return failure(starhost.InvalidToolInput, diag.Clip(hint, hintBytes), "The input of %s is not valid: %v", s.Name, err)
}

func unknownTool(name string, v view) error {
	name = diag.Clip(name, maxNameBytes)
	hint := v.WhyNot(name)
	if nearest := diag.Nearest(name, catalog.Names(v.All()), 3); hint == "" && len(nearest) > 0 {
		hint = "Did you mean " + strings.Join(nearest, " or ") + "?"
	}
	return failure(starhost.UnknownTool, hint, "There is no tool %s", name)
}

func directCallRequired(tool, why string) error {
	return failure(starhost.DirectCallRequired, "Call "+tool+" directly, as a tool call of its own, outside a program.", "%s %s", tool, why)
}

// judge checks the policy as it stands now.
func (s *subject) judge(ctx context.Context) (err error) {
	v := s.session.view()
	s.Session = v.session
	s.verdict, err = v.judge(ctx, s.Call, s.tool, paths.WithReadings(s.tool.pathsIn(s.Input)))
	return err
}

func runHooks(ctx context.Context, hooks []Hook, s *subject, ticket *world.Ticket) error {
	if len(hooks) > 0 {
		defer ticket.MayBeSlow()()
	}
	for _, hook := range hooks {
		shown := s.Call
		shown.Input = bytes.Clone(s.Input) // an edit in place must not go unchecked
		input, err := detached(ctx, func() (json.RawMessage, error) { return hook(ctx, shown) })
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return failure(starhost.PermissionDenied, "", "%s was refused by a hook: %v", s.Name, err)
		}
		if input != nil && !bytes.Equal(input, s.Input) {
			s.rewrite(bytes.Clone(input))
			if err := s.validate(ctx); err != nil {
				return err
			}
		}
		if err := s.judge(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *subject) rewrite(input json.RawMessage) {
	s.Input = input
	s.parse()
	recorded, summary := s.recordedInput(), s.summary()
	s.record.note(func(item *Item) {
		if item.Meta.OriginalInput == nil {
			item.Meta.OriginalInput = item.Input
		}
		item.Input, item.Meta.Summary = recorded, summary
	})
}

// substituted is the input as the tool gets it.
func (s *subject) substituted() json.RawMessage {
	if s.tool.own { // or a secret bound to "*" would reach a program's source
		return s.Input
	}
	return s.session.vault().substitute(s.Name, s.Input)
}
