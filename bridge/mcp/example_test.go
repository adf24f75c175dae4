package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/starhost"
)

// A daemon's programs call the tools of an MCP server.
func ExampleConnect() {
	ctx := context.Background()
	host, err := bridge.New(bridge.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer host.Close()

	// Here the server is this very program, which has a tool named echo.
	shop := mcp.Upstream{Name: "shop", Command: os.Args[0], Args: []string{"fake", "shop"}}
	client, err := mcp.Connect(host, mcp.ClientOptions{Upstreams: []mcp.Upstream{shop}})
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()
	client.Wait(ctx)

	session, err := host.OpenSession(ctx, bridge.SessionOptions{})
	if err != nil {
		log.Panic(err)
	}
	turn, err := session.StartTurn(ctx)
	if err != nil {
		log.Panic(err)
	}
	defer turn.End()
	receipt := turn.Step().Run(ctx, starhost.Code, `return (await tools.shop_echo({ text: "tea" })).output`)
	fmt.Println(string(receipt.JSON()))
	// Output: {"ok":true,"value":"tea","toolCalls":[{"name":"shop_echo","status":"completed"}]}
}

// An MCP client runs a program against a daemon's own tools, over HTTP.
func ExampleNewServer() {
	ctx := context.Background()
	stock := bridge.NewTool("stock", "How many are left of each item", func(context.Context, struct{}) (map[string]int, error) {
		return map[string]int{"tea": 3, "rice": 4}, nil
	})
	stock.ReadOnly = true
	host, err := bridge.New(bridge.Options{Tools: []bridge.Tool{stock}, Defaults: bridge.Settings{CodeMode: true, ToolDiscovery: true}})
	if err != nil {
		log.Fatal(err)
	}
	defer host.Close()

	server := mcp.NewServer(host, mcp.ServerOptions{})
	defer server.Close()
	web := httptest.NewServer(server) // or server.Serve(ctx, os.Stdin, os.Stdout)
	defer web.Close()

	client, err := sdk.NewClient(&sdk.Implementation{Name: "editor"}, nil).Connect(ctx, &sdk.StreamableClientTransport{Endpoint: web.URL}, nil)
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()
	result, err := client.CallTool(ctx, &sdk.CallToolParams{Name: "code", Arguments: json.RawMessage(`{"code": "(await tools.stock({})).data.tea"}`)})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Content[0].(*sdk.TextContent).Text)
	// Output: {"ok":true,"value":3,"toolCalls":[{"name":"stock","status":"completed"}]}
}
