package main

import (
	"context"
	"fmt"

	"github.com/codemode/codemode/bridge"
)

// A message is one entry of the model's history. A tool's reply has an ID.
type message struct{ id, text string }

// A model answers with calls, or with a text and no calls.
type model func(history []message, tools []bridge.Definition) (text string, calls []bridge.Request)

type agent struct {
	session *bridge.Session
	model   model
	history []message
}

// handle works on one user message, until the model answers or the turn stops.
func (a *agent) handle(ctx context.Context, text string) error {
	turn, err := a.session.StartTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	a.add("user", message{text: text})
	for turn.Err() == nil {
		step := turn.Step()
		answer, calls := a.model(a.history, step.Tools())
		if len(calls) == 0 {
			a.add("model", message{text: answer})
			return nil
		}
		for _, call := range calls {
			reply := step.Call(ctx, call)
			a.add(call.Name, message{id: reply.ID, text: reply.Output})
		}
	}
	return turn.Err()
}

// compact keeps only the last message, and tells the session what was dropped.
func (a *agent) compact() error {
	var dropped []string
	for _, m := range a.history[:len(a.history)-1] {
		dropped = append(dropped, m.id)
	}
	a.history = a.history[len(a.history)-1:]
	return a.session.Compacted(dropped...)
}

func (a *agent) add(from string, m message) {
	a.history = append(a.history, m)
	fmt.Printf("%s: %.60s\n", from, m.text)
}
