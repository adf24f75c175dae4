package gateway

import (
	"cmp"
	"slices"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
)

// A fit is all that a connection's session options are made from.
type fit struct {
	options *Options
	user    *User
	// fixed says that a search must not change the list of tools.
	fixed bool
}

// refit gives the session new options if anything that they are made from has
// changed. Protocol is that of a request, or nil when the host's sources may have changed too.
func (c *connection) refit(protocol *string) error {
	c.fitting.Lock()
	defer c.fitting.Unlock()
	now := fit{c.server.options.Load(), c.account.user.Load(), c.fit.fixed}
	if protocol != nil {
		now.fixed = *protocol >= mcpwire.RoundTrips
	}
	if now == c.fit && protocol != nil {
		return nil
	}
	sources := c.sources(now)
	if now == c.fit && slices.Equal(sources, c.own) {
		return nil
	}
	err := c.session.Update(c.sessionOptions(now, sources))
	if err == nil {
		c.fit = now
		c.own = sources
	}
	return err
}

func (c *connection) sessionOptions(f fit, sources []bridge.Source) bridge.SessionOptions {
	options := f.options.Session
	options.ID = c.sharedID
	options.Transient = c.sharedID == ""
	options.Approver = c.approve
	options.ConfirmsDelivery = true
	options.Remote = !c.isLocal
	options.FixedTools = f.fixed
	options.BriefSearch = true
	options.User = cmp.Or(f.user.Name, options.User)
	options.Secrets = slices.Concat(options.Secrets, f.user.Secrets)
	options.Sources = sources
	if len(f.user.Rules) > 0 {
		options.Policy = f.user.Rules
	}
	if c.script != nil {
		options.Scripted = true
		options.ID, options.WriteScope = c.script.Names(options.User)
		options.Transient = options.ID == ""
		options.Limits = options.Limits.With(f.options.ScriptLimits)
	}
	return options
}
