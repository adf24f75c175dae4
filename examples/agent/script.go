package main

import (
	"encoding/json"
	"fmt"

	"github.com/codemode/codemode/bridge"
)

const program = `
const { data } = await tools.list_orders();
const lost = data.filter((order) => order.status === "lost");
for (const order of lost) await tools.refund_order({ id: order.id });
return lost.reduce((sum, order) => sum + order.total, 0);`

// scriptedModel stands for a provider's client.
func scriptedModel() model {
	steps := 0
	return func(history []message, tools []bridge.Definition) (string, []bridge.Request) {
		var names []string
		for _, tool := range tools {
			names = append(names, tool.Name)
		}
		fmt.Println("offered:", names)

		switch steps++; steps {
		case 1:
			return "", request("tool_search", "query", "refund orders")
		case 2:
			return "", request("code", "code", program)
		case 3:
			var receipt struct{ Value json.Number }
			if err := json.Unmarshal([]byte(history[len(history)-1].text), &receipt); err != nil {
				return err.Error(), nil
			}
			return fmt.Sprintf("I refunded %s euros.", receipt.Value), nil
		default:
			return "You are welcome.", nil
		}
	}
}

func request(tool, field, value string) []bridge.Request {
	input, _ := json.Marshal(map[string]string{field: value}) // strings always encode
	return []bridge.Request{{Name: tool, Input: input}}
}
