package setup

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/internal/loopback"
	"github.com/codemode/codemode/starhost"
)

const (
	// gatewayToolCalls is for the code profile.
	gatewayToolCalls = 64
	// gatewaySlots are few because nothing compacts a client's history.
	gatewaySlots = 16
)

// UseGatewayDefaults puts the gateway's defaults beneath what the plan says.
func (p *Plan) UseGatewayDefaults() {
	o := &p.options
	o.Defaults = bridge.Settings{CodeMode: true, ToolDiscovery: true}
	o.Slots = gatewaySlots
	o.Code.Profile = cmp.Or(o.Code.Profile, starhost.Large)
	if o.Code.Profile == starhost.Code {
		o.Code.Dialect = cmp.Or(o.Code.Dialect, starhost.Standard)
		o.Code.Limits = starhost.Limits{starhost.ToolCalls: gatewayToolCalls}.With(o.Code.Limits)
	} else if !p.workerIsSet {
		o.Code.Worker = true
	}
	if o.Code.Worker {
		o.SpareWorkers = 1
	}
}

// Listen opens the address of --http, on loopback if that names no host. An MCP
// server at that address is codemode itself, and leaves the plan.
func (p *Plan) Listen(address string, noAuth bool) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		return nil, Usagef("--http must be PORT or HOST:PORT, such as 8787")
	}
	if host = cmp.Or(host, "127.0.0.1"); noAuth && !loopback.Host(host) {
		return nil, Usagef("--no-auth works on loopback only, and %s is not that", host)
	}
	p.upstreams = slices.DeleteFunc(p.upstreams, func(u mcp.Upstream) bool {
		endpoint, err := url.Parse(u.URL)
		return err == nil && endpoint.Port() == port && (endpoint.Hostname() == host || loopback.Host(endpoint.Host))
	})
	return net.Listen("tcp", net.JoinHostPort(host, port))
}
