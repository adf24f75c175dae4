package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/bridge/internal/web"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
	"github.com/codemode/codemode/internal/diag"
)

// groupPrefix begins the group of a server's tools.
const groupPrefix = "mcp:"

// maxReported is how many of the tools left out of one list are reported.
const maxReported = 20

// A definition is a tool in a list of the protocol.
type definition struct {
	Name         string          `json:"name"`
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Annotations  annotations     `json:"annotations,omitzero"`
	Execution    execution       `json:"execution,omitzero"`
}

type annotations struct {
	ReadOnlyHint bool `json:"readOnlyHint"`
}

type execution struct {
	TaskSupport string `json:"taskSupport"`
}

// A listing is what has become of a server's list of tools.
type listing struct {
	tools   []string // by their names in the host
	leftOut []LeftOut
	off     []string // by the server's own names
	// resourceTools has the host's names for listResources and readResource, if
	// the server has resources.
	resourceTools map[string]string
}

func (u *upstream) group() string { return groupPrefix + u.Name }

// list makes the server's tools the whole of its group, less those that are broken.
func (u *upstream) list(ctx context.Context, l *link.Link) (result listing, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errTimeout)
	defer cancel()
	listed, err := l.List(ctx, "tools/list", "tools")
	if err != nil {
		return result, err
	}
	definitions, leftOut := decodeDefinitions(listed)
	own := slices.Sorted(maps.Keys(definitions))
	names := u.names.Names(own, u.taken)
	var tools []bridge.Tool
	for _, name := range own {
		if !u.isOn(name) {
			result.off = append(result.off, name)
		} else if tool, err := u.tool(names[name], definitions[name]); err != nil {
			leftOut = append(leftOut, LeftOut{name, diag.Clip(err.Error(), reasonBytes)})
		} else {
			tools = append(tools, tool)
		}
	}
	if l.Server().Has("resources") {
		given := slices.Collect(maps.Values(names)) // a server's own tool keeps its name
		result.resourceTools = u.names.Names([]string{listResources, readResource}, func(name string) bool { return u.taken(name) || slices.Contains(given, name) })
		tools = append(tools, u.resourceTools(result.resourceTools)...)
	}
	origin := u.origin()
	for i, tool := range tools {
		tools[i].Origin, result.tools = origin, append(result.tools, tool.Name)
	}
	for _, left := range leftOut[:min(len(leftOut), maxReported)] {
		if !slices.Contains(u.state.Load().leftOut, left) {
			u.report("has a tool that is left out: "+left.Reason, "")
		}
	}
	result.leftOut = leftOut
	u.host.SetGroupState(u.group(), bridge.GroupState{Instructions: u.host.Mask(l.Server().Instructions)})
	return result, u.host.SetGroup(u.group(), tools...)
}

func decodeDefinitions(listed []json.RawMessage) (definitions map[string]definition, leftOut []LeftOut) {
	definitions = map[string]definition{}
	for _, text := range listed {
		var d definition
		err := json.Unmarshal(text, &d)
		if _, twice := definitions[d.Name]; twice {
			leftOut = append(leftOut, LeftOut{d.Name, fmt.Sprintf("%q is listed twice, and the first is kept", diag.Clip(d.Name, reasonBytes))})
		} else if err != nil || d.Name == "" {
			leftOut = append(leftOut, LeftOut{d.Name, "its definition is not valid: " + diag.Clip(string(text), reasonBytes)})
		} else {
			definitions[d.Name] = d
		}
	}
	return definitions, leftOut
}

func (u Upstream) isOn(tool string) bool {
	for _, s := range slices.Backward(u.Switches) {
		// A slash in a name separates nothing.
		matches, _ := path.Match(strings.ReplaceAll(s.Tools, "/", "\x00"), strings.ReplaceAll(tool, "/", "\x00"))
		if matches || s.Tools == tool {
			return s.On
		}
	}
	return true
}

// origin leaves out the environment, the headers and a URL's password, where
// tokens come and go.
func (u Upstream) origin() string {
	if address := web.Parse(u.URL); address != nil {
		address.User = nil
		return naming.Origin(address.String())
	}
	dir, _ := filepath.Abs(u.Dir) // a process has started there
	return naming.Origin(append([]string{dir, u.Command}, u.Args...)...)
}

func (u *upstream) taken(name string) bool {
	tool, ok := u.host.Tool(name)
	return ok && tool.Group != u.group() || name == "tool_search"
}

// tool leaves to the server what its schemas say in a way that cannot be checked.
func (u *upstream) tool(name string, d definition) (bridge.Tool, error) {
	target := link.Tool{Name: d.Name, InputSchema: d.InputSchema, TaskOnly: d.Execution.TaskSupport == "required"}
	tool := bridge.Tool{
		Name: name, Description: cmp.Or(d.Description, d.Title), ReadOnly: d.Annotations.ReadOnlyHint,
		InputSchema: schema.Mend(unlessNull(d.InputSchema)), OutputSchema: schema.Mend(unlessNull(d.OutputSchema)),
		Run: func(ctx context.Context, input json.RawMessage) (bridge.Result, error) {
			return u.call(ctx, target, d.Annotations.ReadOnlyHint, input)
		},
	}
	if len(u.Paths) > 0 {
		tool.Paths, tool.Root = u.Paths, u.Dir
	}
	if tool.Validate() == nil {
		return tool, nil
	}
	tool.OutputSchema = nil // it works with its data undescribed
	return tool, tool.Validate()
}

func unlessNull(text json.RawMessage) json.RawMessage {
	if gjson.ParseBytes(text).Type == gjson.Null {
		return nil
	}
	return text
}
