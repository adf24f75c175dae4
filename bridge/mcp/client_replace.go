package mcp

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
)

// Replace makes upstreams the client's servers. One that is just as it was keeps
// its connection. The others are stopped, which fails their open calls and takes
// their tools out of the host. Then between is called, if it is not nil, and then
// the new ones start: that is the time to revoke grants. An error changes nothing.
func (c *Client) Replace(upstreams []Upstream, between func()) error {
	names, err := namesOf(upstreams)
	if err != nil {
		return err
	}
	return c.replace(upstreams, names, between)
}

// replace is given the names of all servers, among which these are named.
func (c *Client) replace(upstreams []Upstream, names []string, between func()) error {
	c.changing.Lock()
	defer c.changing.Unlock()
	if c.closed {
		return errors.New("the MCP client is closed")
	}
	gone := slices.Clone(c.connected())
	var list, added []*upstream
	for _, config := range upstreams {
		namer := naming.New(config.Name, names)
		isSame := func(u *upstream) bool { return reflect.DeepEqual(u.Upstream, config) && u.names.Equal(namer) }
		if i := slices.IndexFunc(gone, isSame); i >= 0 {
			list, gone = append(list, gone[i]), slices.Delete(gone, i, i+1)
		} else {
			u := newUpstream(c, config, namer)
			list, added = append(list, u), append(added, u)
		}
	}
	c.list.Store(&list) // so that a program that needs a new server waits for it
	stopAll(gone)
	if between != nil {
		between()
	}
	for _, u := range added {
		u.start()
	}
	for _, u := range gone {
		u.announceLists(u.state.Load().server)
	}
	return nil
}

// namesOf checks the servers.
func namesOf(upstreams []Upstream) (names []string, err error) {
	for _, u := range upstreams {
		if err := u.Validate(); err != nil {
			return nil, err
		}
		if slices.Contains(names, u.Name) {
			return nil, fmt.Errorf("two MCP servers are named %q", u.Name)
		}
		names = append(names, u.Name)
	}
	return names, nil
}

// stopAll ends the servers side by side.
func stopAll(upstreams []*upstream) {
	for _, u := range upstreams {
		u.stop()
	}
	for _, u := range upstreams {
		<-u.stopped
	}
}

// announceLists tells the clients that the server's resources and prompts have
// come or gone.
func (u *upstream) announceLists(server link.Server) {
	if server.Has("resources") {
		u.hear(link.ResourcesChanged, nil)
	}
	if server.Has("prompts") {
		u.hear(link.PromptsChanged, nil)
	}
}
