package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/internal/script"
)

// A script gets whole receipts and no early answers, and the tools that it names in
// allow are approved by whoever typed them. Package script has its side of the protocol.

const (
	// maxNamedSessions is how many of a user's are kept open. Another closes those that are idle.
	maxNamedSessions = 32
	// maxBusySessions is how many there may be that are not idle.
	maxBusySessions = 1024
	// namedIdleTime is how long ago the last request of an idle session came.
	namedIdleTime = time.Minute
)

// namedConnection returns the one that all scripts with a session's name share.
func (s *Server) namedConnection(a *account, named *script.Script) (*connection, error) {
	if err := named.Validate(); err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	c := a.named[named.Session]
	if c == nil {
		a.closeIdle()
		if len(a.named) >= maxBusySessions {
			return nil, fmt.Errorf("a user may have %d sessions in use", len(a.named))
		}
		c = s.newConnection(a)
		c.script = named
		c.opening.Do(func() { c.failed = c.open(nil) })
		if c.failed != nil {
			return nil, c.failed
		}
		a.named[named.Session] = c
	}
	c.lastUse = time.Now()
	return c, nil
}

// closeIdle loses nothing, as the journal has all that a named session keeps.
func (a *account) closeIdle() {
	for name, c := range a.named {
		c.mu.Lock()
		isIdle := len(c.turns) == 0 && time.Since(c.lastUse) > namedIdleTime
		c.mu.Unlock()
		if isIdle && len(a.named) >= maxNamedSessions {
			c.end()
			<-c.closed
			delete(a.named, name)
		}
	}
}

// stopByToken answers a script's code_wait that cancels. A script has no program's ID, so
// it gives the progress token of its request, which goes on and gets the receipt.
func (c *connection) stopByToken(token string) {
	c.mu.Lock()
	running := slices.Collect(maps.Values(c.turns))
	c.mu.Unlock()
	for _, t := range running {
		if t.token == token {
			t.stop()
		}
	}
}

// approveForScript is approve for a client that prompts nobody by itself.
func (c *connection) approveForScript(ctx context.Context, t *activeRequest, approval *bridge.Approval) error {
	canAsk := canElicit(t.can, "form")
	isTyped := approval.Allow != nil && !approval.ByRule && c.server.options.Load().Approvals != ApprovalsByGateway
	switch {
	case isTyped && approval.Planned != nil && t.script != nil && t.script.Confirmed:
		return approval.Answer(bridge.Once)
	case isTyped:
		return approval.LeaveToClient("")
	case canAsk:
		return c.ask(ctx, t, approval)
	default:
		return approval.Answer(bridge.Unattended)
	}
}

// readTools answers resources/read for a [script.ToolsURI].
func (c *connection) readTools(t *activeRequest, uri string) (sdk.Result, error) {
	fields, _ := url.ParseQuery(strings.TrimPrefix(uri, script.ToolsURI)) // what is malformed names nothing
	limit, err := strconv.Atoi(fields.Get("limit"))
	if err != nil || limit < 1 {
		limit = math.MaxInt
	}
	c.session.Sources(t.life)
	matches, err := c.session.Search(t.life, fields.Get("q"), limit)
	if err != nil {
		return nil, c.protocolError(t, err.Error())
	}
	list := mcpwire.Block{URI: uri, MIMEType: "application/json", Text: string(encode(matches))}
	return relayList(t.protocol, "contents", []json.RawMessage{encode(list)}), nil
}
