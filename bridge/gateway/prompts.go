package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/bridge/mcp"
)

// A prompt is one of a server's. It is named as a tool would be.
type prompt struct {
	server     *mcp.Server
	name, own  string
	definition json.RawMessage
}

func (c *connection) prompts(ctx context.Context) []prompt {
	servers := c.having(ctx, "prompts")
	var all []string
	for _, u := range upstreamsIn(c.session.Sources(noWait)) {
		all = append(all, u.name)
	}
	return slices.Concat(askEach(ctx, servers, func(ctx context.Context, u upstream) (prompts []prompt) {
		listed, _ := u.List(ctx, "prompts/list", "prompts") // a failure costs only this server's
		var own []string
		for _, definition := range listed {
			if name := jsontext.Find(definition, "name").Text(); name != "" {
				own = append(own, name)
				prompts = append(prompts, prompt{server: u.Server, own: name, definition: definition})
			}
		}
		names := naming.New(u.name, all).Names(own, func(string) bool { return false })
		for i, p := range prompts {
			prompts[i].name = names[p.own]
		}
		return prompts
	})...)
}

// prompt also knows one by its server's own name for it, if no other has that:
// a server's texts may name its prompts.
func (c *connection) prompt(ctx context.Context, name string) (prompt, error) {
	prompts := c.prompts(ctx)
	if i := slices.IndexFunc(prompts, func(p prompt) bool { return p.name == name }); i >= 0 {
		return prompts[i], nil
	}
	if prompts = slices.DeleteFunc(prompts, func(p prompt) bool { return p.own != name }); len(prompts) == 1 {
		return prompts[0], nil
	}
	return prompt{}, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("there is no prompt %q", name)}
}

func (c *connection) listPrompts(ctx context.Context, request *sdk.ListPromptsRequest) (sdk.Result, error) {
	var listed []json.RawMessage
	for _, p := range c.prompts(ctx) {
		listed = append(listed, c.maskJSON(withField(p.definition, "name", p.name)))
	}
	return relayList(request.ProtocolVersion(), "prompts", listed), nil
}

func (c *connection) getPrompt(ctx context.Context, request *sdk.GetPromptRequest) (sdk.Result, error) {
	params := request.Params
	j := newJob(request, "prompt "+params.Name, func(t *activeRequest) (sdk.Result, error) {
		p, err := c.prompt(t.life, params.Name)
		if err != nil {
			return nil, err
		}
		sent := map[string]json.RawMessage{"name": encode(p.own)}
		if params.Arguments != nil {
			sent["arguments"] = encode(params.Arguments)
		}
		return c.forward(t, p.server, "prompts/get", sent, "description", "messages")
	})
	j.token, j.state, j.answers, j.direct = params.GetProgressToken(), params.RequestState, params.InputResponses, true
	return c.do(ctx, j)
}

// complete asks the server that has the prompt or the template.
func (c *connection) complete(ctx context.Context, request *sdk.CompleteRequest) (sdk.Result, error) {
	params := request.Params
	if params.Ref == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "a completion needs a ref"}
	}
	j := newJob(request, "", func(t *activeRequest) (sdk.Result, error) {
		server, ref := c.completer(t, *params.Ref)
		if server == nil || !server.Has("completions") {
			return relay(t.protocol, json.RawMessage(`{"completion":{"values":[]}}`), "completion"), nil
		}
		sent := map[string]json.RawMessage{"ref": encode(&ref), "argument": encode(params.Argument)}
		if params.Context != nil {
			sent["context"] = encode(params.Context)
		}
		return c.forward(t, server, "completion/complete", sent, "completion")
	})
	j.mute = true
	return c.do(ctx, j)
}

// completer returns the server of a reference, or nil, and the reference as
// that server knows it. A template that the rules hide has none.
func (c *connection) completer(t *activeRequest, ref sdk.CompleteReference) (*mcp.Server, sdk.CompleteReference) {
	if ref.Type == "ref/prompt" {
		p, _ := c.prompt(t.life, ref.Name) // an unknown one has nothing to complete
		ref.Name = p.own
		return p.server, ref
	}
	resources, templates := c.offeredResources(t)
	for _, offered := range slices.Concat(templates, resources) {
		if offered.shown == ref.URI {
			ref.URI = offered.uri
			return offered.server, ref
		}
	}
	return nil, ref
}

// forward sends a request that is no tool's, and returns those fields of its result.
func (c *connection) forward(t *activeRequest, server *mcp.Server, method string, params map[string]json.RawMessage, fields ...string) (sdk.Result, error) {
	result, err := server.Request(t.life, method, params)
	if err != nil {
		return nil, c.protocolError(t, err.Error())
	}
	return relay(t.protocol, c.maskJSON(mcpwire.MaskBlobs(result, c.session.Mask)), fields...), nil
}
