package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/starhost"
)

const (
	summaryBytes = 120
	hintBytes    = 2048
	// hookPatience is how long a call's hooks may hold up the calls behind it.
	hookPatience = 100 * time.Millisecond
	journalHint  = "The host's journal cannot be written; tell the user."
)

// A Hook is trusted code that sees each call that the policy has not denied,
// those of code and execute too. It returns a new input, nil to leave the input
// as it is, or an error to refuse the call as PermissionDenied.
type Hook func(ctx context.Context, call Call) (json.RawMessage, error)

// open records the call, once those that were made before it have been.
func (c *call) open() *starhost.Error {
	if c.ahead != nil {
		<-c.ahead
	}
	if c.tool == nil {
		c.tool = c.step.host.catalog.Load().lookUp(c.Name)
	}
	c.value, c.malformed = jsontext.Decode(c.Input)
	c.repeats = c.step.turn.repeated(c.kind, repeats{name: c.Name, input: bytes.Clone(c.Input), value: c.value})
	item := Item{
		ID: c.ID, Kind: c.kind, Name: oneLine(c.step.host.masker.Text(c.Name), maxNameBytes), Status: StatusPending, Input: c.recordedInput(),
		Meta: ItemMeta{ParentItemID: c.ParentID, SessionID: c.Session.ID, TurnID: c.TurnID, Summary: c.summary()},
	}
	if err := c.record.open(item); err != nil {
		return notRecorded(c.Name, err)
	}
	return nil
}

func notRecorded(name string, err error) *starhost.Error {
	return &starhost.Error{Kind: starhost.ToolFailure, Message: fmt.Sprintf("%s did not run, because it could not be recorded: %v", name, err), Hint: journalHint}
}

func (c *call) recordedInput() json.RawMessage {
	masker := c.step.host.masker
	if c.malformed != nil {
		return json.RawMessage(jsontext.Quote(masker.Text(string(c.Input))))
	}
	return masker.JSON(c.Input)
}

// summary shows paths alone: any other field could hold a file's contents.
func (c *call) summary() string {
	if c.tool == nil || c.malformed != nil {
		return ""
	}
	return oneLine(c.step.host.masker.Text(strings.Join(c.tool.pathsIn(c.Input), " ")), summaryBytes)
}

func oneLine(text string, size int) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, diag.Clip(text, size))
}

func (c *call) validate(ctx context.Context) error {
	switch {
	case c.tool == nil:
		return c.unknownTool()
	case c.inExecute() && !reachedByExecute(c.tool):
		return c.directCallRequired("cannot be called from execute")
	}
	err := c.malformed
	if err == nil {
		err = c.tool.validator.Validate(ctx, c.Input)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	hint := "Its input schema is " + string(c.tool.InputSchema)
	if !c.tool.own {
		hint = "Its signature is " + schema.Declare(schema.Sign(c.Name, "", c.tool.InputSchema, nil, !c.inExecute()))
	}
	if !c.session.view().visible(c.tool) {
		hint = ""
	}
	return failure(starhost.InvalidToolInput, diag.Clip(hint, hintBytes), "The input of %s is not valid: %v", c.Name, err)
}

func (c *call) unknownTool() error {
	name, hint := diag.Clip(c.Name, maxNameBytes), ""
	if nearest := diag.Nearest(name, names(c.session.view().entries()), 3); len(nearest) > 0 {
		hint = "Did you mean " + strings.Join(nearest, " or ") + "?"
	}
	return failure(starhost.UnknownTool, hint, "There is no tool %s", name)
}

func (c *call) directCallRequired(why string) error {
	return failure(starhost.DirectCallRequired, "Call "+c.Name+" directly, as a tool call of its own, outside a program.", "%s %s", c.Name, why)
}

func (c *call) inExecute() bool { return c.program != nil && c.program.profile == starhost.Execute }

func (c *call) checkPolicy(ctx context.Context) (err error) {
	v := c.session.view()
	c.Session = v.session
	c.verdict, err = v.judge(ctx, c.Call, c.tool, c.tool.pathsIn(c.Input))
	return err
}

func (c *call) runHooks(ctx context.Context) error {
	hooks := c.step.host.options.Hooks
	if len(hooks) > 0 {
		defer time.AfterFunc(hookPatience, c.yield).Stop()
	}
	for _, hook := range hooks {
		shown := c.Call
		shown.Input = bytes.Clone(c.Input) // an edit in place must not go unchecked
		input, err := detached(ctx, func() (json.RawMessage, error) { return hook(ctx, shown) })
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return failure(starhost.PermissionDenied, "", "%s was refused by a hook: %v", c.Name, err)
		}
		if input != nil && !bytes.Equal(input, c.Input) {
			c.rewrite(bytes.Clone(input))
			if err := c.validate(ctx); err != nil {
				return err
			}
		}
		if err := c.checkPolicy(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) rewrite(input json.RawMessage) {
	c.Input = input
	c.value, c.malformed = jsontext.Decode(input)
	c.record.note(func(item *Item) {
		if item.Meta.OriginalInput == nil {
			item.Meta.OriginalInput = item.Input
		}
		item.Input, item.Meta.Summary = c.recordedInput(), c.summary()
	})
}

func (c *call) substituteSecrets() json.RawMessage {
	if c.tool.own { // or a secret bound to "*" would reach a program's source
		return c.Input
	}
	return c.step.host.substituteSecrets(c.Name, c.Input)
}
