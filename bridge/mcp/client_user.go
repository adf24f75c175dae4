package mcp

import (
	"fmt"
	"net/http"

	"github.com/codemode/codemode/bridge"
)

// forUser returns the servers as one user has them: the shared connections, but
// for those that useHeaders replaces. The tools of those go into the catalog given.
func (c *Client) forUser(name string, catalog *bridge.Host, onChange func()) *Client {
	onError := func(err error) { c.options.OnError(fmt.Errorf("for the user %q, %w", name, err)) }
	return &Client{host: catalog, shared: c, onChange: onChange, options: ClientOptions{OnError: onError}}
}

// useHeaders gives the user a connection of their own to each shared server for
// which they have headers, and ends any other.
func (c *Client) useHeaders(headers map[string]map[string]string) error {
	var (
		names []string
		own   []Upstream
	)
	for _, shared := range c.shared.upstreams() {
		config := shared.Upstream
		names = append(names, config.Name)
		if config.URL == "" || headers[config.Name] == nil {
			continue
		}
		config.Headers = map[string]string{}
		for _, layer := range []map[string]string{shared.Headers, headers[config.Name]} {
			for key, value := range layer {
				config.Headers[http.CanonicalHeaderKey(key)] = value
			}
		}
		own = append(own, config)
	}
	return c.replace(own, names, nil)
}

// ownUpstreams returns the connections that are one user's alone.
func (c *Client) ownUpstreams() []*upstream {
	if c.shared == nil {
		return nil
	}
	return c.connected()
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
