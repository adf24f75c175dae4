package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/cmd/internal/input"
	"github.com/codemode/codemode/cmd/internal/remote"
	"github.com/codemode/codemode/internal/printable"
	"github.com/codemode/codemode/internal/script"
	"github.com/codemode/codemode/starhost"
)

type gatewayFlag struct {
	Gateway string `placeholder:"URL" env:"CODEMODE_URL" help:"Use a gateway that is up, with the token in CODEMODE_TOKEN."`
}

var errNotForGateway = input.Usagef(`a gateway has its own tools, profile and limits: leave out the flags for those, or add --gateway "" to use none`)

func (f gatewayFlag) connect(ctx context.Context, client string, sender script.Script) (*remote.Gateway, error) {
	options := remote.Options{URL: f.Gateway, Token: strings.TrimSpace(os.Getenv(tokenVariable)), Client: client, Script: sender}
	if canAsk() {
		options.Confirm = func(asking context.Context, question string) bool {
			asking, cancel := context.WithCancel(asking)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			fmt.Fprintln(os.Stderr, printable.Input(question))
			return confirm(asking, "\nAllow?")
		}
	}
	return remote.Connect(ctx, options)
}

// A gatewayRunner brings a program's files to this machine.
type gatewayRunner struct {
	*remote.Gateway
	out string
}

func (r *gatewayRunner) Run(ctx context.Context, job bridge.Job) (outcome, error) {
	receipt, err := r.Gateway.Run(ctx, job)
	return r.outcomeOf(ctx, receipt), err
}

func (r *gatewayRunner) Resume(ctx context.Context, id string) (outcome, error) {
	receipt, err := r.Gateway.Resume(ctx, id)
	return r.outcomeOf(ctx, receipt), err
}

func (r *gatewayRunner) outcomeOf(ctx context.Context, receipt starhost.Receipt) outcome {
	if receipt.Error != nil {
		receipt.Error.Hint = flagHint(&receipt)
	}
	if receipt.Error != nil && receipt.Error.Kind == starhost.Paused { // resume gets them all
		return outcome{Receipt: receipt}
	}
	return outcome{Receipt: receipt, fault: r.download(context.WithoutCancel(ctx), receipt.Files)}
}

// download puts each file's copy in its place in the list.
func (r *gatewayRunner) download(ctx context.Context, files []starhost.File) (err error) {
	if r.out == "" && len(files) > 0 {
		r.out, err = os.MkdirTemp("", "codemode-")
		if err != nil {
			return err
		}
	}
	for i, file := range files {
		copied, err := r.Download(ctx, file, r.out)
		if err != nil {
			return fmt.Errorf("the file %s is still on the gateway: %w", file.Name, err)
		}
		files[i] = copied
	}
	return nil
}
