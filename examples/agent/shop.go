package main

import (
	"context"
	"fmt"

	"github.com/codemode/codemode/bridge"
)

type order struct {
	ID     int    `json:"id"`
	Status string `json:"status" jsonschema:"delivered or lost"`
	Total  int    `json:"total" jsonschema:"In euros"`
}

type refund struct {
	ID int `json:"id" jsonschema:"The order's number"`
}

func shopTools() []bridge.Tool {
	list := bridge.NewTool("list_orders", "Lists this month's orders", func(context.Context, struct{}) ([]order, error) {
		return []order{{1, "delivered", 40}, {2, "lost", 25}, {3, "lost", 60}}, nil
	})
	list.ReadOnly = true
	pay := bridge.NewTool("refund_order", "Pays an order's total back", func(_ context.Context, in refund) (string, error) {
		return fmt.Sprint("refunded order ", in.ID), nil
	})
	return []bridge.Tool{list, pay}
}
