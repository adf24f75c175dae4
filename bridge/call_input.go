package bridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/match"
	"github.com/codemode/codemode/bridge/internal/paths"
	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/printable"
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

func (c *call) parse() { c.parsed, c.malformed = jsontext.Check(c.Input) }

func (c *call) recordedInput() json.RawMessage {
	masker := c.session.vault()
	if c.malformed != nil {
		return json.RawMessage(jsontext.Quote(masker.Text(string(c.Input))))
	}
	return masker.JSON(c.Input)
}

// shown is the call as it may be put before a person or another model.
func (c *call) shown() Call {
	shown := c.Call
	shown.Input = bytes.Clone(c.recordedInput())
	return shown
}

// summary shows paths alone: any other field could hold a file's contents.
func (c *call) summary() string {
	if c.tool == nil || c.malformed != nil || len(c.tool.Paths) == 0 {
		return ""
	}
	return printable.Label(c.session.vault().Text(strings.Join(match.Strings(c.Input, c.tool.Paths), " ")), summaryBytes)
}

func (c *call) validate(ctx context.Context) error {
	switch {
	case c.tool == nil:
		return unknownTool(c.Name, c.session.view())
	case c.tool.isKept:
		return failure(starhost.ToolFailure, "Try again in a moment.", "%s did not run: its server is still starting", c.Name)
	case c.inExecute() && !reachedByExecute(c.tool):
		return directCallRequired(c.Name, "cannot be called from execute")
	}
	err := c.malformed
	if err == nil {
		err = c.tool.validator.ValidateParsed(ctx, c.parsed.Value)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil {
		return cmp.Or(c.refuseMask(), c.validateProgram(ctx))
	}
	if meant := c.meantInput(); meant != nil {
		c.rewrite(meant)
		return c.validate(ctx)
	}
	hint := "Its input schema is " + string(c.tool.card.InputSchema)
	if !c.tool.own {
		hint = "Its signature is " + c.signature()
	}
	if !c.session.view().visible(c.tool) {
		hint = ""
	}
	return failure(starhost.InvalidToolInput, strings.TrimSpace(diag.Clip(hint, hintBytes)+"\n"+c.tool.InputHint), "The input of %s is not valid: %v", c.Name, err)
}

// meantInput returns what an input that is not valid plainly stands for, or nil.
func (c *call) meantInput() json.RawMessage {
	switch {
	case c.malformed != nil || !c.tool.ReadOnly:
		return nil
	case c.tool == searchEntry():
		return catalog.WithLimitAsNumber(c.Input)
	default:
		return c.tool.card.WithoutNullPaging(c.Input)
	}
}

// signature is that of the tool's input, with its descriptions if a hint has room for them.
func (c *call) signature() string {
	tool := schema.Tool{Name: c.Name, Input: c.tool.card.InputSchema, IsBare: c.inExecute()}
	if whole := tool.Signature(); len(whole) < hintBytes {
		return whole
	}
	tool.IsBrief = true
	return tool.Signature()
}

func (c *call) validateProgram(ctx context.Context) error {
	if c.runs == nil {
		return nil
	}
	if err := c.runs.check(ctx); err != nil {
		return err
	}
	for _, name := range c.declared {
		if !c.runs.shown.Has(name) {
			return unknownTool(name, c.session.view())
		}
	}
	return nil
}

func unknownTool(name string, v view) error {
	name = diag.Clip(name, maxNameBytes)
	return diag.NoSuchTool(name, v.WhyNot(name), catalog.Names(v.All()))
}

func directCallRequired(tool, why string) error {
	return failure(starhost.DirectCallRequired, "Call "+tool+" directly, as a tool call of its own, outside a program.", "%s %s", tool, why)
}

// judge checks the tool and the policy as they stand now.
func (c *call) judge(ctx context.Context) (err error) {
	v := c.session.view()
	c.Session = v.session
	if !c.tool.own {
		now := v.LookUp(c.Name)
		if now == nil || now.Origin != c.tool.Origin || now.Group != c.tool.Group {
			return failure(starhost.PermissionDenied, "Make the call again.", "%s did not run: it was removed, or came to lead elsewhere, while the call waited", c.Name)
		}
		c.tool = now
	}
	if err := c.checkMayWrite(); err != nil {
		return err
	}
	c.verdict, err = v.judge(ctx, c.Call, c.tool, paths.WithReadings(match.Strings(c.Input, c.tool.Paths)))
	if err == nil && c.tool.Origin != "" && len(c.tool.Paths) == 0 && c.Session.Permissions != Full {
		c.verdict.askAbout(paths.SensitiveIn(c.Input))
	}
	return err
}

func (c *call) runHooks(ctx context.Context) error {
	hooks := c.session.host.options.Hooks
	if len(hooks) > 0 {
		defer c.ticket.MayBeSlow()()
	}
	for _, hook := range hooks {
		shown := c.Call
		shown.Input = bytes.Clone(c.Input) // an edit in place must not go unchecked
		input, err := guard.Detached(ctx, func() (json.RawMessage, error) { return hook(ctx, shown) })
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
		if err := c.judge(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) rewrite(input json.RawMessage) {
	c.Input = input
	c.parse()
	recorded, summary := c.recordedInput(), c.summary()
	c.record.Note(func(item *Item) {
		if item.Meta.OriginalInput == nil {
			item.Meta.OriginalInput = item.Input
		}
		item.Input, item.Meta.Summary = recorded, summary
	})
}
