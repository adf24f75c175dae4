package mcp

import (
	"context"
	"encoding/json"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
	"github.com/codemode/codemode/starhost"
)

// subscribe reads the resource first: that finds its server, and only a client
// that may read it may watch it. One that does not exist yet can be watched.
func (c *connection) subscribe(ctx context.Context, request *sdk.SubscribeRequest) error {
	uri := request.Params.URI
	j := newJob(request, "", func(t *turn) (sdk.Result, error) {
		found, reply := c.read(t, uri)
		if reply.Error != nil && reply.Error.Kind != starhost.ToolFailure {
			return nil, c.unreadable(t, uri, reply.Error)
		}
		_, err := found.server.use(t.life, bridge.Call{TurnID: t.ID()}, func(l *link.Link, _ *link.Caller) (json.RawMessage, error) {
			return nil, found.server.subscriptions.add(t.life, l, found.uri)
		})
		if err != nil {
			return nil, c.protocolError(t, err.Error())
		}
		c.setWatch(uri, found)
		return nil, nil
	})
	j.mute = j.protocol >= roundTrips // where a subscription has no round trip
	_, err := c.do(ctx, j)
	return err
}

func (c *connection) unsubscribe(_ context.Context, request *sdk.UnsubscribeRequest) error {
	c.setWatch(request.Params.URI, resource{})
	return nil
}

// setWatch says what a URI of the client's stands for, or with the zero value
// that it is not watched, and ends the subscription that it stood for before.
func (c *connection) setWatch(uri string, watched resource) {
	c.mu.Lock()
	earlier := c.watched[uri]
	delete(c.watched, uri)
	if watched.server != nil {
		c.watched[uri] = watched
	}
	c.mu.Unlock()
	if u := earlier.server; u != nil {
		ctx, cancel := context.WithTimeout(c.server.life, serverWait)
		defer cancel()
		u.subscriptions.remove(ctx, u.state.Load().link, earlier.uri)
	}
}

// watching returns the client's URIs for a resource, or for one that it is a
// part of. With the zero value it returns them all.
func (c *connection) watching(changed resource) (uris []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for uri, watched := range c.watched {
		within := changed.uri == watched.uri || strings.HasPrefix(changed.uri, strings.TrimSuffix(watched.uri, "/")+"/")
		if changed.server == nil || changed.server == watched.server && within {
			uris = append(uris, uri)
		}
	}
	return uris
}
