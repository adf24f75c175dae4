package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
)

// A relayed is a result that has the fields as a server wrote them.
type relayed struct {
	sdk.ResultBase
	fields map[string]json.RawMessage
}

func (r *relayed) MarshalJSON() ([]byte, error) {
	fields := maps.Clone(r.fields)
	if len(r.Meta) > 0 {
		fields["_meta"] = encode(r.Meta)
	}
	return jsontext.Marshal(fields)
}

// relay returns the named fields of a result, in the given version of the protocol.
func relay(protocol string, result json.RawMessage, names ...string) *relayed {
	r := &relayed{fields: map[string]json.RawMessage{}}
	for _, name := range names {
		if field := gjson.GetBytes(result, name); field.Exists() {
			r.fields[name] = json.RawMessage(field.Raw)
		}
	}
	if protocol >= roundTrips {
		r.fields["resultType"], r.fields["ttlMs"], r.fields["cacheScope"] = encode(complete), encode(0), encode("private")
	}
	return r
}

// relayList returns a whole list, on one page.
func relayList(protocol, name string, items []json.RawMessage) *relayed {
	r := relay(protocol, nil)
	r.fields[name] = encode(orEmpty(items))
	return r
}

func encode[T any](value T) json.RawMessage {
	text, _ := jsontext.Marshal(value) // plain data and valid JSON always encode
	return text
}

// withField returns a JSON object with a new value for one of its strings.
func withField(object json.RawMessage, name, value string) json.RawMessage {
	return jsontext.Rewrite(object, func(token jsontext.Token) string {
		if !token.IsKey && len(token.Keys) == 1 && token.Keys[0] == name {
			return value
		}
		return token.Text
	})
}

func (c *connection) maskJSON(text json.RawMessage) json.RawMessage {
	return jsontext.Rewrite(text, func(token jsontext.Token) string { return c.session.Mask(token.Text) })
}

// protocolError returns a turn's error with the code that its server gave, if one did.
func (c *connection) protocolError(t *turn, message string) error {
	if err := c.visitRequired(t); err != nil {
		return err
	}
	failure := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: c.session.Mask(message)}
	if r := t.user.lastRefusal.Load(); r != nil {
		failure.Code = cmp.Or(r.Code, failure.Code)
	}
	return failure
}

// having returns the servers that declare a capability, once all have started.
func (c *Client) having(ctx context.Context, capability string) (servers []*upstream) {
	c.Wait(ctx)
	for _, u := range c.upstreams() {
		if u.state.Load().server.Has(capability) {
			servers = append(servers, u)
		}
	}
	return servers
}

// askEach asks the servers side by side, and gives each 10 seconds. One that is
// down or slow costs only its own answer, which stays the zero value.
func askEach[T any](ctx context.Context, servers []*upstream, ask func(context.Context, *upstream, *link.Link) T) []T {
	ctx, cancel := context.WithTimeout(ctx, serverWait)
	defer cancel()
	answers := make([]T, len(servers))
	var asking sync.WaitGroup
	for i, u := range servers {
		if l := u.state.Load().link; l != nil {
			asking.Go(func() { answers[i] = ask(ctx, u, l) })
		}
	}
	asking.Wait()
	return answers
}

// A notice is a server's notification about its resources, its prompts or a visit.
type notice struct {
	from   *upstream
	method string
	about  string // a resource's URI, or a visit's ID
}

// pass tells the client of a notice.
func (c *connection) pass(n notice) {
	// Only a change to the SDK's own lists, which are never shown, makes it notify.
	switch n.method {
	case link.ResourcesChanged:
		c.sdk.AddResource(&sdk.Resource{URI: "codemode:changed"}, nil)
	case link.PromptsChanged:
		c.sdk.AddPrompt(&sdk.Prompt{Name: "changed"}, nil)
	case link.VisitEnded:
		c.endVisit(visit{n.from.Name, n.about})
	case link.ResourceUpdated:
		for _, uri := range c.watching(resource{n.from, n.about}) {
			_ = c.sdk.ResourceUpdated(c.life, &sdk.ResourceUpdatedNotificationParams{URI: uri}) // it has no error to give
		}
	}
}
