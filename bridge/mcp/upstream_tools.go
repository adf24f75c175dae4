package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/match"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/bridge/internal/secret"
	"github.com/codemode/codemode/bridge/internal/web"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
)

// A definition is a tool in a list of the protocol.
type definition struct {
	Name         string          `json:"name"`
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Annotations  json.RawMessage `json:"annotations,omitempty"`
	Meta         json.RawMessage `json:"_meta,omitempty"`
	Execution    execution       `json:"execution,omitzero"`
}

func (d definition) hints(name string) bool {
	return jsontext.Find(d.Annotations, name).IsTrue()
}

// isForModel is false of a tool that only the server's own user interface may call.
func (d definition) isForModel() bool {
	visibility := gjson.Parse(jsontext.Find(d.Meta, "ui", "visibility").Raw())
	return !visibility.IsArray() || slices.ContainsFunc(visibility.Array(), func(who gjson.Result) bool { return who.Str == "model" })
}

// A listing is what a server has said of its tools. It never changes.
type listing struct {
	bridge.Listing
	// digest tells whether a later list is the same.
	digest [sha256.Size]byte
	// targets has those that are on, by name.
	targets map[string]target
	// listed has the definitions as the server gave them.
	listed []json.RawMessage
}

// A target is what a call needs to know of a tool.
type target struct {
	link.Tool
	isReadOnly bool
}

type execution struct {
	TaskSupport string `json:"taskSupport"`
}

func (u *upstream) list(ctx context.Context, l *link.Link) (now listing, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errTimeout)
	defer cancel()
	listed, expires, err := l.ListTools(ctx)
	if err != nil {
		return now, err
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", l.Server().Instructions, listed))
	if before := u.state.Load(); before.link == l && before.digest == digest { // which spares the host its work
		now = before.listing
	} else {
		now = u.listingOf(l.Server(), listed)
		u.keepListing(keptListing{l.Server(), listed})
	}
	now.digest = digest
	now.Expires = expires
	return now, nil
}

func (u *upstream) listingOf(server link.Server, listed []json.RawMessage) listing {
	targets := map[string]target{}
	made := bridge.Listing{Instructions: server.Instructions, LeftOut: map[string]string{}}
	isListed := map[string]bool{}
	for i, text := range listed {
		var d definition
		switch err := json.Unmarshal(text, &d); {
		case err != nil || d.Name == "":
			made.LeftOut[cmp.Or(d.Name, fmt.Sprint("number ", i+1))] = "its definition is not valid: " + secret.Clip(string(text), reasonBytes)
		case isOn(u.Switches, d.Name, true) && d.isForModel():
			tool := u.tool(d)
			made.Tools = append(made.Tools, tool)
			if !isListed[d.Name] {
				targets[d.Name] = target{link.Tool{Name: d.Name, InputSchema: d.InputSchema, TaskOnly: d.Execution.TaskSupport == "required"}, tool.ReadOnly}
			}
		default:
			made.Off = append(made.Off, d.Name)
		}
		isListed[d.Name] = true
	}
	if server.Has("resources") {
		for _, tool := range u.resourceTools() {
			if isListed[tool.Name] { // a server's own tool keeps its name
				tool.Name = mcpwire.Yielding(u.Name, tool.Name)
			}
			made.Tools = append(made.Tools, tool)
		}
	}
	made.Notice = u.unmatched(slices.Collect(maps.Keys(isListed)))
	origin := u.origin()
	for i := range made.Tools {
		made.Tools[i].Origin = origin
	}
	return listing{Listing: made, targets: targets, listed: listed}
}

func isOn(switches []Switch, tool string, byDefault bool) bool {
	for _, s := range slices.Backward(switches) {
		if match.Tool(s.Tools, tool) {
			return s.On
		}
	}
	return byDefault
}

// unmatched ends a sentence about the switches that the user has written, and that match none of the tools.
func (u Upstream) unmatched(tools []string) string {
	var idle []string
	for _, s := range slices.Concat(u.Switches, u.Asks) {
		if s.Written != "" && !slices.ContainsFunc(tools, func(tool string) bool { return match.Tool(s.Tools, tool) }) {
			idle = append(idle, strconv.Quote(s.Written))
		}
	}
	if len(idle) == 0 {
		return ""
	}
	return "has a rule or an exclusion that matches no tool: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(idle))), ", ")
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

// tool leaves to the server what its schemas say in a way that cannot be checked.
func (u *upstream) tool(d definition) bridge.Tool {
	isReadOnly := d.hints("readOnlyHint") || match.AnyTool(u.ReadOnly, d.Name)
	tool := bridge.Tool{
		Name: d.Name, Description: cmp.Or(d.Description, d.Title), ReadOnly: isReadOnly, Idempotent: d.hints("idempotentHint"),
		InputSchema: schema.Mend(mcpwire.UnlessNull(d.InputSchema)), OutputSchema: schema.Mend(mcpwire.UnlessNull(d.OutputSchema)),
		Run: func(ctx context.Context, input json.RawMessage) (bridge.Result, error) {
			return u.call(ctx, d.Name, isReadOnly, input)
		},
	}
	if isOn(u.Asks, d.Name, false) {
		tool.Asks = bridge.AsksLikeRule
		if u.ClientAsks {
			tool.Asks = bridge.AsksLikeWrite
		}
	}
	if gjson.ParseBytes(d.Annotations).IsObject() {
		tool.Annotations = d.Annotations
	}
	if len(u.Paths) > 0 {
		tool.Paths, tool.Root = u.Paths, u.Dir
	}
	return tool
}
