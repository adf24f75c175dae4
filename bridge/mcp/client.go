package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/web"
)

// serverWait is how long a client is kept waiting for one server: for its start,
// or for an answer that can be done without.
const serverWait = 10 * time.Second

// An Upstream is an MCP server: a Command to start, or a URL that speaks
// streamable HTTP or SSE.
type Upstream struct {
	// Name begins the names of the server's tools, as in NAME_TOOL. They are
	// in the group mcp:NAME.
	Name string

	Command string
	Args    []string
	// Env is the process's whole environment, but for PATH, HOME and the like.
	Env map[string]string
	// Dir is the process's working directory; the caller's if empty.
	Dir string

	URL     string
	Headers map[string]string
	// SSE says that the URL has the older transport. That is otherwise found out.
	SSE   bool
	OAuth OAuth

	// Paths names the inputs that are paths, in each of its tools, as
	// [bridge.Tool] does. A relative path starts from Dir.
	Paths []string
	// Switches turn tools off. Of those that match a tool, the last holds.
	Switches []Switch
}

// A Switch turns off, or on again, some of a server's tools.
type Switch struct {
	// Tools is the server's own name for one, or a pattern such as "delete_*".
	Tools string
	On    bool
}

// Validate says why [Connect] would refuse the upstream.
func (u Upstream) Validate() error {
	switch {
	case u.Name == "":
		return errors.New("an MCP server needs a name")
	case (u.Command == "") == (u.URL == ""):
		return fmt.Errorf("the MCP server %q needs either a command or a url", u.Name)
	case slices.Contains(u.Paths, ""):
		return fmt.Errorf("one of the paths of the MCP server %q is empty; each names an input", u.Name)
	case u.URL != "" && web.Parse(u.URL) == nil:
		return fmt.Errorf("the url of the MCP server %q must begin with http:// or https:// and a host", u.Name)
	}
	return nil
}

// ClientOptions configure a [Client].
type ClientOptions struct {
	Upstreams []Upstream
	// OnError is told when a server is down or slow, or one of its tools is
	// left out. Each error names the server. It must not block. With none,
	// they go to the default slog logger.
	OnError func(error)
	// LoginDir is the folder in which [Login] has stored tokens. With none, a
	// server has only its headers.
	LoginDir string
}

// A Client keeps a host's catalog in step with the tools of MCP servers. It
// reconnects a server that is lost, whose tools stay listed meanwhile, and it
// never sends a call twice that may have run.
type Client struct {
	host    *bridge.Host
	options ClientOptions
	list    atomic.Pointer[[]*upstream] // what it points to never changes

	changing sync.Mutex // is held while servers are stopped and started, and guards closed
	closed   bool

	// These are set in the client of one user; see forUser.
	shared   *Client
	onChange func()

	// Each [Server] on the client adds itself and its turns.
	servers sync.Map // of *Server, to nothing
	users   sync.Map // from a turn's ID to its *user
}

// upstreams returns the servers as they are now. The caller may not change the list.
func (c *Client) upstreams() []*upstream {
	if c.shared != nil {
		return c.withShared()
	}
	return c.connected()
}

// connected returns the servers that this client itself keeps.
func (c *Client) connected() []*upstream {
	if list := c.list.Load(); list != nil {
		return *list
	}
	return nil
}

func (c *Client) userOf(turnID string) *user {
	found, _ := c.users.Load(turnID)
	u, _ := found.(*user)
	return u
}

func (c *Client) announce(n notice) {
	for s := range c.servers.Range {
		s.(*Server).announce(n)
	}
}

// Connect starts to connect to the servers, and returns at once. Each one's
// tools join the host when it has listed them. The only error is an [Upstream]
// that is not valid.
func Connect(host *bridge.Host, options ClientOptions) (*Client, error) {
	if options.OnError == nil {
		options.OnError = func(err error) { slog.Error("codemode", "error", err) }
	}
	c := &Client{host: host, options: options}
	if err := c.Replace(options.Upstreams, nil); err != nil {
		return nil, err
	}
	return c, nil
}

// Wait returns when each server has listed its tools or failed, or after 10
// seconds. A server that has outlasted one Wait is not waited for again.
func (c *Client) Wait(ctx context.Context) {
	var waiting sync.WaitGroup
	for _, u := range c.upstreams() {
		waiting.Go(func() { u.awaitStart(ctx) })
	}
	waiting.Wait()
}

// Close ends the connections and the servers' processes, and takes their tools
// out of the host.
func (c *Client) Close() {
	c.changing.Lock()
	defer c.changing.Unlock()
	c.closed = true
	stopAll(c.connected())
}

// catalogUse matches where a program or a tool's name may reach the catalog. Its
// group is set where that is by one name alone.
var catalogUse = regexp.MustCompile(`\b(?:tool_)?search\b|\btools\b(\.\w)?`)

// prepare waits for the servers that have yet to list their tools, if a program
// or a tool's name could need them. So a slow server holds up no other's calls.
func (c *Client) prepare(ctx context.Context, text string) {
	var waiting sync.WaitGroup
	for _, u := range c.unlisted() {
		if strings.Contains(text, u.names.Prefix()) {
			waiting.Go(func() { _, _ = u.await(ctx) }) // whyUnknown tells of a failure
		} else if slices.ContainsFunc(catalogUse.FindAllStringSubmatch(text, -1), func(use []string) bool { return use[1] == "" }) {
			waiting.Go(func() { u.awaitStart(ctx) })
		}
	}
	waiting.Wait()
}

// whyUnknown explains a message about an unknown tool, if a server is to blame.
func (c *Client) whyUnknown(message string) string {
	for _, u := range c.unlisted() {
		if strings.Contains(message, " "+u.names.Prefix()) {
			return u.unavailable().Message + ". Tell the user."
		}
	}
	return ""
}

func (c *Client) unlisted() []*upstream {
	return slices.DeleteFunc(slices.Clone(c.upstreams()), func(u *upstream) bool { return u.state.Load().listed })
}
