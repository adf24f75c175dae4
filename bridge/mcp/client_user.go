package mcp

import (
	"context"
	"fmt"
	"net/http"

	"github.com/codemode/codemode/bridge"
)

// forUser returns the servers as one user has them: a connection of their own to
// each for which they have headers, whose tools go into the catalog given, and
// the shared connections to the rest.
func (c *Client) forUser(catalog *bridge.Host, user *User) *Client {
	ctx, stop := context.WithCancel(context.Background())
	own := &Client{shared: c, stop: stop, options: ClientOptions{OnError: func(err error) { c.options.OnError(fmt.Errorf("for the user %q, %w", user.Name, err)) }}}
	var list []*upstream
	for _, shared := range c.upstreams() {
		config := shared.Upstream
		if config.URL == "" || user.Headers[config.Name] == nil {
			continue
		}
		config.Headers = map[string]string{}
		for _, headers := range []map[string]string{shared.Headers, user.Headers[config.Name]} {
			for key, value := range headers {
				config.Headers[http.CanonicalHeaderKey(key)] = value
			}
		}
		u := newUpstream(own, catalog, config, shared.names)
		list = append(list, u)
		own.running.Go(func() { u.keep(ctx) })
	}
	own.list.Store(&list)
	return own
}

// ownUpstreams returns the connections that are one user's alone.
func (c *Client) ownUpstreams() []*upstream {
	if c.shared == nil {
		return nil
	}
	return *c.list.Load()
}

// withShared returns the shared list, with the user's own in their places.
func (c *Client) withShared() (list []*upstream) {
	for _, u := range c.shared.upstreams() {
		for _, own := range c.ownUpstreams() {
			if own.Name == u.Name {
				u = own
			}
		}
		list = append(list, u)
	}
	return list
}

// attach tells the servers' calls whom a turn belongs to, until detach.
func (c *Client) attach(turnID string, u *user) (detach func()) {
	c.users.Store(turnID, u)
	detachShared := func() {}
	if c.shared != nil {
		detachShared = c.shared.attach(turnID, u)
	}
	return func() {
		c.users.Delete(turnID)
		detachShared()
	}
}
