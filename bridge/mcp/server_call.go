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
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

func (c *connection) callTool(ctx context.Context, request *sdk.CallToolRequest) (sdk.Result, error) {
	p, host := request.Params, c.server.host
	call, j := bridge.Request{Name: p.Name, Input: unlessNull(p.Arguments)}, newJob(request, "tool "+p.Name, nil)
	j.token, j.state, j.answers = p.GetProgressToken(), p.RequestState, p.InputResponses
	if j.state != "" {
		return c.resume(ctx, j)
	}
	if err := c.refit(&j.protocol); err != nil {
		return nil, err
	}
	switch own := c.currentFit(); call.Name {
	case own.wait:
		return c.wait(ctx, j, call)
	case own.write:
		var invalid *starhost.Error
		call, invalid = asCode(call, host.Names().Code)
		if invalid != nil {
			return refusedProgram(invalid, j.protocol), nil
		}
	}
	needs := call.Name
	if call.Name == host.Names().Code {
		call.ID = newProgramID()
		j.programID, needs = call.ID, gjson.GetBytes(call.Input, "code").Str+" "+strings.Join(call.Allow, " ")
	}
	tool, _ := host.Tool(call.Name)
	j.direct = strings.HasPrefix(tool.Group, groupPrefix)
	j.work = func(t *turn) (sdk.Result, error) {
		c.account.client.prepare(t.life, needs)
		if err := c.refit(nil); err != nil {
			return nil, err
		}
		return c.resultOf(t, t.Step().Call(t.life, call))
	}
	return c.do(ctx, j)
}

// resultOf adds what only the gateway knows: how a paused program goes on, and
// the server that is to blame for a tool that is unknown.
func (c *connection) resultOf(t *turn, reply bridge.Reply) (sdk.Result, error) {
	protocol := t.protocol
	if reply.Error != nil && reply.Error.Kind == starhost.Paused {
		t.paused = true
		hint := "Do not send it again. Ask the user to run codemode approve ID (or reject), then call " + c.currentFit().wait + " with the id."
		reply.Output = strings.Replace(reply.Output, jsontext.Quote(reply.Error.Hint), jsontext.Quote(hint), 1)
		reply.Error = nil // it has not failed
	}
	if reply.Error != nil && reply.Error.Kind == starhost.ToolFailure {
		if err := c.visitRequired(t); err != nil {
			return nil, err
		}
	}
	if reply.Error == nil || reply.Error.Kind != starhost.UnknownTool {
		return forClient(reply, protocol), nil
	}
	why := c.account.client.whyUnknown(reply.Error.Message)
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
