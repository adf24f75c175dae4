package main

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/internal/setup"
)

type settingsCommand struct {
	Message string `arg:"" optional:"" help:"A settings.set or settings.get message, as JSON."`
}

func (*settingsCommand) Help() string {
	return `Each top-level key of a patch replaces that key's whole value.

Example:

    codemode settings '{"type":"settings.set","patch":{"experimental":{"code_mode":true}}}'`
}

func (c *settingsCommand) Run(ctx context.Context, g globals) error {
	if _, err := setup.LoadConfig(g.Config); err != nil {
		return err
	}
	host, err := setup.Open(ctx, g.State, bridge.Options{})
	if err != nil {
		return err
	}
	defer host.Close()
	answer, err := host.Configure(ctx, json.RawMessage(cmp.Or(c.Message, `{"type":"settings.get"}`)))
	if err != nil {
		return err
	}
	return printJSON(answer)
}
