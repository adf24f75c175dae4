package starhost_test

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/codemode/codemode/starhost"
)

func ExampleRun() {
	tools := starhost.Tools{
		"get_order": func(_ context.Context, input json.RawMessage) (starhost.Result, error) {
			var order struct{ ID int }
			err := json.Unmarshal(input, &order)
			return starhost.Result{Output: fmt.Sprintf(`{"total": %d}`, 10*order.ID)}, err
		},
	}
	source := `
		const orders = await Promise.all([1, 2].map((id) => tools.get_order({ id })));
		return orders.reduce((sum, order) => sum + JSON.parse(order.output).total, 0);`
	receipt := starhost.Run(context.Background(), source, starhost.Options{Tools: tools})
	fmt.Println(string(receipt.JSON()))
	// Output: {"ok":true,"value":30,"toolCalls":[{"name":"get_order","status":"completed"},{"name":"get_order","status":"completed"}]}
}

func ExampleLimits() {
	options := starhost.Options{Limits: starhost.Limits{starhost.Operations: 1000}}
	receipt := starhost.Run(context.Background(), "let n = 0;\nwhile (true) n++;", options)
	fmt.Println(receipt.Error.Kind, "on line", receipt.Error.Line)
	// Output: OperationLimitExceeded on line 2
}

func ExampleError() {
	receipt := starhost.Run(context.Background(), `const page = { rows: [], total: 0 }; page.items.length`, starhost.Options{})
	fmt.Println(receipt.Error.Message)
	fmt.Println(receipt.Error.Hint)
	// Output:
	// TypeError: Cannot read properties of undefined (reading 'length')
	// page.items is undefined: page has the keys rows, total.
}
