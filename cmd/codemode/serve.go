package main

import (
	"context"
	"errors"
	"net"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/codemode/codemode/bridge/gateway"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/cmd/internal/setup"
	"github.com/codemode/codemode/internal/hugepages"
	"github.com/codemode/codemode/starhost"
)

type serveCommand struct {
	httpFlags
	Log     string            `enum:"text,json" default:"text" placeholder:"FORM" help:"text, or json: an object a line, with one for each program and call that ends."`
	Profile *starhost.Profile `enum:"large,code" placeholder:"NAME" help:"large, the default, or code: small limits, and no timers, store or image."`
	programFlags
	catalogFlags
}

func (*serveCommand) Help() string {
	return `Puts MCP servers, and a workspace if given one, behind the tool code. Over HTTP each of the configuration's users has a bearer token; with no users it is ` + tokenVariable + `, or one made and printed at the start.

Example:

    codemode serve --mcp-config servers.json`
}

// stdioClient is the one client of a gateway on stdio, through every reload.
var stdioClient = mcp.NewAudience()

// A runningGateway is a server, and what it was made from.
type runningGateway struct {
	*gateway.Server
	host   *setup.Host
	access *access // nil on stdio
}

// ballastBytes are never touched, but count as live. A gateway holds so little that the
// collector would otherwise run for each large result, and give its pages back each time.
const ballastBytes = 16 << 20

func (c *serveCommand) Run(g globals) error {
	defer runtime.KeepAlive(make([]byte, ballastBytes))
	hugepages.Prefer(4 * ballastBytes)
	ctx, hangups := untilOneOf(os.Interrupt, syscall.SIGTERM), catchHangups()
	if c.Log == "json" {
		logAsJSON()
	}
	if err := c.check(); err != nil {
		return err
	}
	plan, err := c.plan(g)
	if err != nil {
		return err
	}
	var listener net.Listener
	if c.HTTP != "" {
		listener, err = c.listen(plan)
		if err != nil {
			return err
		}
		defer listener.Close()
	}
	// A client that goes away must not kill the process before its servers are ended.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	gw, err := c.start(ctx, g, plan)
	if err != nil {
		return err
	}
	defer gw.host.Close()
	defer gw.Close()
	defer gw.reloadAt(ctx, hangups, func() (*setup.Plan, error) { return c.plan(g) })()
	if listener != nil {
		return c.serveHTTP(ctx, listener, gw, plan.DrainTime())
	}
	if isTerminal(os.Stdin) {
		tell("waiting for an MCP client on standard input; Ctrl+C ends it")
	}
	if err := gw.Serve(ctx, os.Stdin, os.Stdout); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

func (c *serveCommand) plan(g globals) (*setup.Plan, error) {
	plan, err := setup.NewPlan(g.Config, c.addTo(c.flags(), c.Profile), warn)
	if err != nil {
		return nil, err
	}
	plan.UseGatewayDefaults()
	if c.HTTP == "" {
		plan.SetAudience(stdioClient)
	}
	return plan, nil
}

func (c *serveCommand) start(ctx context.Context, g globals, plan *setup.Plan) (gw *runningGateway, err error) {
	gw = new(runningGateway)
	if c.HTTP != "" {
		gw.access = &access{flags: c.httpFlags}
	}
	if err := gw.access.read(ctx, plan); err != nil {
		return nil, err
	}
	gw.host, err = plan.Open(ctx, g.State)
	if err != nil {
		return nil, err
	}
	if c.Log == "json" {
		gw.host.Subscribe(logEnding)
	}
	gw.Server = gateway.New(gw.host.Host, gw.options(plan))
	return gw, nil
}

// options are the server's under a plan, whose users access has read.
func (gw *runningGateway) options(plan *setup.Plan) gateway.Options {
	options := plan.GatewayOptions()
	gw.access.addTo(&options)
	return options
}
