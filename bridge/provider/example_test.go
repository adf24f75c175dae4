package provider_test

import (
	"fmt"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/provider"
)

func ExampleOpenAIStrict() {
	offer := provider.OpenAIStrict([]bridge.Definition{{ // or step.Tools()
		Name: "orders.list", InputSchema: []byte(`{"properties":{"limit":{"type":"integer"}}}`),
	}})
	fmt.Println(offer.Tools[0].Name, string(offer.Tools[0].Schema))
	request := offer.Request("call_1", offer.Tools[0].Name, []byte(`{"limit":null}`))
	fmt.Println(request.Name, string(request.Input))
	// Output:
	// orders_list_bf46af6d {"type":"object","properties":{"limit":{"type":["integer","null"]}},"required":["limit"],"additionalProperties":false}
	// orders.list {}
}
