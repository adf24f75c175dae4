package mcp

import (
	"slices"

	"github.com/codemode/codemode/bridge"
)

// A fit is all that a connection's session options are made from.
type fit struct {
	options *ServerOptions
	user    *User
	// ownStates changes when one of the user's own connections does.
	ownStates []*state
	// fixed says that a search must not change the list of tools.
	fixed bool
	// write and wait are the names of the gateway's own two tools.
	write, wait string
}

func (c *connection) fitNow(fixed bool) fit {
	f := fit{options: c.server.options.Load(), user: c.account.user.Load(), fixed: fixed, write: c.freeName("write"), wait: c.freeName("wait")}
	for _, u := range c.account.client.ownUpstreams() {
		f.ownStates = append(f.ownStates, u.state.Load())
	}
	return f
}

// freeName lets a tool of the catalog keep the name that it has.
func (c *connection) freeName(verb string) string {
	name := "code_" + verb
	for {
		if _, isTaken := c.server.host.Tool(name); !isTaken {
			return name
		}
		name = "codemode_" + name
	}
}

// refit gives the session new options if anything that they are made from has
// changed. Protocol is that of a request, or nil.
func (c *connection) refit(protocol *string) error {
	c.fitting.Lock()
	defer c.fitting.Unlock()
	before := c.fit
	now := c.fitNow(before.fixed)
	if protocol != nil {
		now.fixed = *protocol >= roundTrips
	}
	if now.options == before.options && now.user == before.user && now.fixed == before.fixed &&
		now.write == before.write && now.wait == before.wait && slices.Equal(now.ownStates, before.ownStates) {
		return nil
	}
	c.fit = now
	err := c.session.Update(c.sessionOptions())
	if err != nil {
		c.fit = before
	}
	return err
}

func (c *connection) currentFit() fit {
	c.fitting.Lock()
	defer c.fitting.Unlock()
	return c.fit
}

// sessionOptions are for a client that can elicit. The turns of any other ask nobody.
func (c *connection) sessionOptions() bridge.SessionOptions {
	options, approvals := c.fit.options.Session, c.fit.options.Approvals
	options.ID, options.Transient = c.sharedID, c.sharedID == ""
	options.Approver, options.GroupApprovals = c.ask, true
	options.ClientApproves, options.AskOnlyByRule = approvals != ApprovalsByGateway, approvals == ApprovalsByClient
	options.WriteTool, options.FixedTools = c.fit.write, c.fit.fixed
	c.account.addTo(&options)
	return options
}
