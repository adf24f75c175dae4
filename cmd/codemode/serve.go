package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/cmd/internal/setup"
	"github.com/codemode/codemode/starhost"
)

const tokenVariable = "CODEMODE_TOKEN"

type serveCommand struct {
	HTTP    string            `placeholder:"ADDR" help:"Serve streamable HTTP at PORT, on loopback, or at HOST:PORT, instead of stdio."`
	NoAuth  bool              `help:"Ask for no bearer token over HTTP; on loopback only."`
	Profile *starhost.Profile `enum:"large,code" placeholder:"NAME" help:"large, the default, or code: small limits, and no timers, store or image."`
	programFlags
	catalogFlags
}

func (*serveCommand) Help() string {
	return `Puts MCP servers, and a workspace if given one, behind the tool code. Over HTTP the bearer token is ` + tokenVariable + `, or one made and printed at the start.

Example:

    codemode serve --mcp-config servers.json`
}

func (c *serveCommand) Run(g globals) error {
	ctx := untilSignal()
	if c.NoAuth && c.HTTP == "" {
		return setup.Usagef("--no-auth needs --http")
	}
	plan, err := setup.NewPlan(g.Config, c.addTo(c.flags(), c.Profile), warn)
	if err != nil {
		return err
	}
	plan.UseGatewayDefaults()
	var listener net.Listener
	if c.HTTP != "" {
		if listener, err = plan.Listen(c.HTTP, c.NoAuth); err != nil {
			return err
		}
		defer listener.Close()
	}
	// A client that goes away must not kill the process before its servers are ended.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	host, err := plan.Open(ctx, g.State)
	if err != nil {
		return err
	}
	defer host.Close()
	options := mcp.ServerOptions{Session: plan.Session, Client: host.Client}
	if listener != nil {
		return c.serveHTTP(ctx, listener, host, options)
	}
	if isTerminal(os.Stdin) {
		tell("waiting for an MCP client on standard input; Ctrl+C ends it")
	}
	server := mcp.NewServer(host.Host, options)
	defer server.Close()
	if err := server.Serve(ctx, os.Stdin, os.Stdout); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

func (c *serveCommand) serveHTTP(ctx context.Context, listener net.Listener, host *setup.Host, options mcp.ServerOptions) error {
	if !c.NoAuth {
		if options.Token = os.Getenv(tokenVariable); options.Token == "" {
			options.Token = rand.Text()
			tell("the token is " + options.Token)
		}
	}
	server := mcp.NewServer(host.Host, options)
	defer server.Close()
	web := &http.Server{Handler: server, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { web.Close() })()
	tell(fmt.Sprintf("listening on http://%s/mcp", listener.Addr()))
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
