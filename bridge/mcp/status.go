package mcp

import "slices"

// A State is how a server behind a [Client] stands.
type State string

// The states of a server.
const (
	StateStarting State = "starting"
	StateReady    State = "ready"
	StateDown     State = "down"
	// StateNeedsLogin is down for want of credentials.
	StateNeedsLogin State = "needs login"
)

// A Status is what is known of one server.
type Status struct {
	Name  string
	State State
	// Reason is why it is down, and Stderr the end of its standard error then.
	// That is for the user alone, as it may hold what a model should not see.
	Reason, Stderr string
	// Tools are the names of its tools in the host.
	Tools   []string
	LeftOut []LeftOut
	// Off has the server's own names for the tools that a [Switch] turns off.
	Off []string
}

// A LeftOut is a tool that a server lists and the host does not have.
type LeftOut struct {
	// Tool is the server's own name for it, if it has one.
	Tool   string
	Reason string
}

// Status returns that of each server, in the order of the options.
func (c *Client) Status() []Status {
	upstreams := c.upstreams()
	statuses := make([]Status, len(upstreams))
	for i, u := range upstreams {
		s := u.state.Load()
		statuses[i] = Status{Name: u.Name, State: StateStarting, Tools: slices.Clone(s.tools), LeftOut: slices.Clone(s.leftOut), Off: slices.Clone(s.off)}
		switch status := &statuses[i]; {
		case s.link != nil:
			status.State = StateReady
		case s.needsLogin:
			status.State, status.Reason = StateNeedsLogin, s.err.Error()
		case s.err != nil:
			status.State, status.Reason, status.Stderr = StateDown, s.err.Error(), s.stderr
		}
	}
	return statuses
}
