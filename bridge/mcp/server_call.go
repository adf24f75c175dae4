package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/starhost"
)

func (c *connection) callTool(ctx context.Context, request *sdk.CallToolRequest) (sdk.Result, error) {
	p := request.Params
	call := bridge.Request{Name: p.Name, Input: unlessNull(p.Arguments)}
	switch client := c.server.options.Client; {
	case p.RequestState != "":
	case call.Name == "code":
		client.prepare(ctx, gjson.GetBytes(call.Input, "code").Str)
	default:
		client.prepare(ctx, call.Name)
	}
	j := newJob(request, "tool "+p.Name, func(t *turn) (sdk.Result, error) {
		return c.resultOf(t.Step().Call(t.traced, call), t.protocol)
	})
	tool, _ := c.server.host.Tool(p.Name)
	j.token, j.state, j.answers, j.direct = p.GetProgressToken(), p.RequestState, p.InputResponses, strings.HasPrefix(tool.Group, groupPrefix)
	return c.do(ctx, j)
}

// resultOf names the server that is to blame for a tool that is unknown.
func (c *connection) resultOf(reply bridge.Reply, protocol string) (sdk.Result, error) {
	if reply.Error == nil || reply.Error.Kind != starhost.UnknownTool {
		return forClient(reply, protocol), nil
	}
	why := c.server.options.Client.whyUnknown(reply.Error.Message)
	var receipt starhost.Receipt
	if json.Unmarshal([]byte(reply.Output), &receipt) != nil || receipt.Error == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: strings.TrimSpace(reply.Error.Message + ". " + cmp.Or(why, reply.Error.Hint))}
	}
	if why != "" && !receipt.Truncated {
		receipt.Error.Hint = why
		reply.Output = string(receipt.JSON())
	}
	return forClient(reply, protocol), nil
}
