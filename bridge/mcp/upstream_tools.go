package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
	"github.com/codemode/codemode/internal/diag"
)

// maxFlaws is how many faults of one list are reported.
const maxFlaws = 20

// A definition is a tool in a list of the protocol.
type definition struct {
	Name         string          `json:"name"`
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Annotations  annotations     `json:"annotations,omitzero"`
}

type annotations struct {
	ReadOnlyHint bool `json:"readOnlyHint"`
}

func (u *upstream) group() string { return "mcp:" + u.Name }

// list makes the server's tools the whole of its group, less those that are broken.
func (u *upstream) list(ctx context.Context, l *link.Link) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errTimeout)
	defer cancel()
	listed, err := l.Tools(ctx)
	if err != nil {
		return err
	}
	definitions, flaws := decodeDefinitions(listed)
	own := slices.Sorted(maps.Keys(definitions))
	names := u.names.name(own, u.taken)
	var tools []bridge.Tool
	for _, name := range own {
		tool := u.tool(names[name], definitions[name])
		if err := tool.Validate(); err != nil {
			if tool.OutputSchema = nil; tool.Validate() != nil {
				flaws = append(flaws, fmt.Sprintf("has a tool that is left out: %v", err))
				continue
			}
			flaws = append(flaws, fmt.Sprintf("has a tool whose data goes undescribed: %v", err))
		}
		tools = append(tools, tool)
	}
	flaws = flaws[:min(len(flaws), maxFlaws)]
	for _, flaw := range flaws {
		if !slices.Contains(u.flaws, flaw) {
			u.report(diag.Clip(flaw, reasonBytes), "")
		}
	}
	u.flaws = flaws
	return u.host.SetGroup(u.group(), tools...)
}

func decodeDefinitions(listed []json.RawMessage) (definitions map[string]definition, flaws []string) {
	definitions = map[string]definition{}
	for _, text := range listed {
		var d definition
		err := json.Unmarshal(text, &d)
		if _, twice := definitions[d.Name]; twice {
			flaws = append(flaws, fmt.Sprintf("lists the tool %q twice; the first is kept", d.Name))
		} else if err != nil || d.Name == "" {
			flaws = append(flaws, fmt.Sprintf("has a tool that is left out, as its definition is not valid: %s", text))
		} else {
			definitions[d.Name] = d
		}
	}
	return definitions, flaws
}

func (u *upstream) taken(name string) bool {
	tool, ok := u.host.Tool(name)
	return ok && tool.Group != u.group() || name == "tool_search"
}

func (u *upstream) tool(name string, d definition) bridge.Tool {
	return bridge.Tool{
		Name: name, Description: cmp.Or(d.Description, d.Title), ReadOnly: d.Annotations.ReadOnlyHint,
		InputSchema: unlessNull(d.InputSchema), OutputSchema: unlessNull(d.OutputSchema),
		Run: func(ctx context.Context, input json.RawMessage) (bridge.Result, error) {
			return u.call(ctx, d.Name, input)
		},
	}
}

func (u *upstream) call(ctx context.Context, name string, input json.RawMessage) (bridge.Result, error) {
	l, err := u.await(ctx)
	if err != nil {
		return bridge.Result{}, err
	}
	text, err := l.Call(ctx, name, input)
	var result callResult
	switch {
	case err != nil && l.Err() != nil:
		return bridge.Result{}, u.failure("was lost during the call, which may have taken effect: %v", err)
	case err != nil:
		return bridge.Result{}, u.failure("failed: %v", err)
	case json.Unmarshal(text, &result) != nil:
		return bridge.Result{}, u.failure("gave an answer that is not a tool's result")
	case result.ResultType == inputRequired:
		return bridge.Result{}, u.failure("wants to ask the user something, which codemode does not pass on")
	}
	return result.forHost()
}

func unlessNull(text json.RawMessage) json.RawMessage {
	if gjson.ParseBytes(text).Type == gjson.Null {
		return nil
	}
	return text
}
