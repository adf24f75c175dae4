// Package shop is what the two agents share: a host with a shop's tools, and the
// loop over a user's messages.
package shop

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/codemode/codemode/bridge"
)

// An Agent answers one message of the user's, within a turn.
type Agent func(ctx context.Context, turn *bridge.Turn, question string) (string, error)

// Serve gives each line of in to the agent, and prints its answer.
func Serve(ctx context.Context, in io.Reader, out io.Writer, agent Agent) error {
	host, err := bridge.New(bridge.Options{
		Tools:           tools(),
		Policy:          bridge.Rules{{Tool: "orders.refund", Action: bridge.Allow}},
		Defaults:        bridge.Settings{CodeMode: true, ToolDiscovery: true, PrimaryTools: []string{"list_orders", "find_customer"}},
		MaxDirectOutput: 64 << 10,
	})
	if err != nil {
		return err
	}
	defer host.Close()
	session, err := host.OpenSession(ctx, bridge.SessionOptions{})
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		turn, err := session.StartTurn(ctx)
		if err != nil {
			return err
		}
		answer, err := agent(ctx, turn, lines.Text())
		turn.End()
		if err != nil {
			return err
		}
		fmt.Fprintln(out, answer)
	}
	return lines.Err()
}

type order struct {
	ID     int    `json:"id"`
	Status string `json:"status" jsonschema:"delivered or lost"`
	Total  int    `json:"total" jsonschema:"In euros"`
}

type refund struct {
	ID     int    `json:"id" jsonschema:"The order's number"`
	Reason string `json:"reason,omitempty"`
}

// tools are three that no provider takes as they are: one has no input, one a
// dot in its name, and one a union for its input.
func tools() []bridge.Tool {
	list := bridge.NewTool("list_orders", "Lists this month's orders", func(context.Context, struct{}) ([]order, error) {
		return []order{{1, "delivered", 40}, {2, "lost", 25}, {3, "lost", 60}}, nil
	})
	list.ReadOnly = true
	pay := bridge.NewTool("orders.refund", "Pays an order's total back", func(_ context.Context, in refund) (string, error) {
		return fmt.Sprint("refunded order ", in.ID), nil
	})
	find := bridge.Tool{
		Name: "find_customer", Description: "Finds a customer by an order or an address", ReadOnly: true,
		InputSchema: json.RawMessage(`{"oneOf": [
			{"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]},
			{"type": "object", "properties": {"email": {"type": "string"}}, "required": ["email"]}]}`),
		Run: func(_ context.Context, input json.RawMessage) (bridge.Result, error) {
			return bridge.Result{Output: "one customer matches " + string(input)}, nil
		},
	}
	return []bridge.Tool{list, pay, find}
}
