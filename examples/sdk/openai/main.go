// Openai is an agent on OpenAI's Go SDK that has Code Mode, with its tools in
// strict mode. Each line of its standard input is a message of the user's. It
// needs OPENAI_API_KEY.
//
//	echo "Refund the orders that were lost." | go run ./openai
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/openai/openai-go/v3"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/provider"
	"github.com/codemode/codemode/examples/sdk/shop"
)

func main() {
	c := &conversation{client: openai.NewClient()}
	if err := shop.Serve(context.Background(), os.Stdin, os.Stdout, c.answer); err != nil {
		log.Fatal(err)
	}
}

type conversation struct {
	client  openai.Client
	history []openai.ChatCompletionMessageParamUnion
}

// answer asks the model and makes its calls, until it makes none.
func (c *conversation) answer(ctx context.Context, turn *bridge.Turn, question string) (string, error) {
	c.history = append(c.history, openai.UserMessage(question))
	for turn.Err() == nil {
		step := turn.Step()
		offer := provider.OpenAIStrict(step.Tools())
		completion, err := c.client.Chat.Completions.New(ctx, openai.ChatCompletionNewParams{
			Model: openai.ChatModelGPT6_2Sol, Messages: c.history, Tools: toolsOf(offer),
		})
		if err != nil {
			return "", err
		}
		if len(completion.Choices) == 0 {
			return "", errors.New("the model gave no answer")
		}
		message := completion.Choices[0].Message
		c.history = append(c.history, message.ToParam())
		if len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		for _, call := range message.ToolCalls {
			reply := step.Call(ctx, offer.Request(call.ID, call.Function.Name, []byte(call.Function.Arguments)))
			c.history = append(c.history, openai.ToolMessage(reply.Output, call.ID))
		}
	}
	return "", turn.Err()
}

func toolsOf(offer provider.Offer) (tools []openai.ChatCompletionToolUnionParam) {
	for _, tool := range offer.Tools {
		function := openai.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description), Strict: openai.Bool(tool.Strict)}
		// As JSON, not as the SDK's map, in which the fields would lose their order.
		function.SetExtraFields(map[string]any{"parameters": tool.Schema})
		tools = append(tools, openai.ChatCompletionFunctionTool(function))
	}
	return tools
}
