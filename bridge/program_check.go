package bridge

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/codemode/codemode/starhost"
)

// check refuses a program that may write, before anyone is asked about it, if its text
// shows that it would fail on the way.
func (p *programHost) check(ctx context.Context) error {
	if !p.IsChecked {
		return nil
	}
	source := p.self.parsed.Get("code").GoText()
	// The text alone must tell whether to look, as one with a mistake has no tree.
	namesWriter := slices.ContainsFunc(toolInSource().FindAllStringSubmatch(source, -1), func(match []string) bool { return p.Writes(match[1] + match[2]) })
	if !namesWriter && !p.DeclaresWrites() {
		return nil
	}
	const longest = time.Minute
	ctx, cancel := context.WithTimeout(ctx, time.Duration(min(p.Limits[starhost.TimeoutMS], int(longest.Milliseconds())))*time.Millisecond)
	defer cancel()
	if mistakes := p.Check(ctx, source, p); mistakes != nil && ctx.Err() == nil {
		return mistakes
	}
	return nil
}

// Writes implements world.Checker.
func (p *programHost) Writes(tool string) bool {
	return p.shown.Has(tool) && !p.shown.LookUp(tool).isReadOnly()
}

// DeclaresWrites implements world.Checker.
func (p *programHost) DeclaresWrites() bool { return len(p.self.declared) > 0 }

// CheckInput implements world.Checker. An input with a secret is left to its call.
func (p *programHost) CheckInput(ctx context.Context, tool string, input []byte) *starhost.Error {
	if bytes.Contains(input, []byte("{{secret:")) {
		return nil
	}
	c := p.self.step.newCall(Request{Name: tool, Input: input}, CallItem)
	c.tool = p.shown.LookUp(tool)
	c.parse()
	mistake, _ := errors.AsType[*starhost.Error](c.validate(ctx))
	return mistake
}
