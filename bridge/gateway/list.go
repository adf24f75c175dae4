package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
)

// firstListTime is how long a connection's first list waits for servers.
const firstListTime = 3 * time.Second

// A listResult is the answer to tools/list, on one page.
type listResult struct {
	sdk.ResultBase
	*sdk.Cacheable
	ResultType string   `json:"resultType,omitempty"`
	Tools      []listed `json:"tools"`
}

// listed is a tool as a client is told of it.
type listed struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"inputSchema"`
	Annotations hints           `json:"annotations,omitzero"`
}

type hints struct {
	ReadOnly    bool   `json:"readOnlyHint"`
	Destructive *bool  `json:"destructiveHint,omitempty"`
	Idempotent  *bool  `json:"idempotentHint,omitempty"`
	OpenWorld   *bool  `json:"openWorldHint,omitempty"`
	Title       string `json:"title,omitempty"`
}

// hintsOf passes on those annotations that have the types which a client demands.
func hintsOf(d bridge.Definition) hints {
	given := jsontext.Find(d.Annotations)
	flag := func(name string) *bool {
		if value := given.Get(name); value.Kind() == jsontext.Boolean {
			return new(value.IsTrue())
		}
		return nil
	}
	return hints{d.ReadOnly, flag("destructiveHint"), flag("idempotentHint"), flag("openWorldHint"), given.Get("title").Text()}
}

// listTools leaves out the output schemas. A search shows them as signatures,
// and one that a client could not compile would cost it the whole list.
func (c *connection) listTools(ctx context.Context, request *sdk.ListToolsRequest) (sdk.Result, error) {
	if request.Params != nil && request.Params.Cursor != "" {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "there is no such cursor"}
	}
	c.firstList.Do(func() { c.awaitSources(ctx) })
	protocol := request.ProtocolVersion()
	if err := c.refit(&protocol); err != nil {
		return nil, err
	}
	result := &listResult{Tools: []listed{}}
	if protocol >= mcpwire.RoundTrips {
		result.ResultType, result.Cacheable = complete, &sdk.Cacheable{CacheScope: "private"}
	}
	defer c.session.Listed()
	for _, d := range c.tools() {
		if from := request.ClientInfo(); from != nil && d.Name == c.server.host.Names().Code && strings.HasPrefix(from.Name, "codex") {
			d = withCatalogInDescription(d)
		}
		result.Tools = append(result.Tools, listed{d.Name, d.Description, objectSchema(d.InputSchema), hintsOf(d)})
		if d.Name == c.server.host.Names().Code {
			result.Tools = append(result.Tools, ownTools(d.Name)...)
		}
	}
	return result, nil
}

// withCatalogInDescription is for Codex, which drops the descriptions in a large schema.
// Other clients keep those, and some cut a tool's own at 2 KB.
func withCatalogInDescription(code bridge.Definition) bridge.Definition {
	given := gjson.GetBytes(code.InputSchema, "properties.code.description")
	if input, tools, ok := strings.Cut(given.Str, catalog.Heading); ok {
		code.Description += catalog.Heading + tools
		code.InputSchema = bytes.Replace(code.InputSchema, []byte(given.Raw), []byte(jsontext.Quote(input)), 1)
	}
	return code
}

// awaitSources waits briefly for the sources that are starting, as many clients
// keep their first list for good.
func (c *connection) awaitSources(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, firstListTime)
	defer cancel()
	c.session.Sources(ctx)
}

// tools returns what the session offers, and tells the client if that is new.
func (c *connection) tools() []bridge.Definition {
	c.listing.Lock()
	defer c.listing.Unlock()
	if offered := c.session.Tools(); !reflect.DeepEqual(offered, c.offered) {
		c.offered = offered
		// Only a change to the SDK's own list, which is never shown, makes it notify.
		c.sdk.AddTool(&sdk.Tool{Name: "changed", InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
	}
	return c.offered
}

// objectSchema gives a schema the form that the protocol demands, for want of
// which a client refuses the whole list: the type object, and an object for
// each property. The host still checks inputs against the schema as it was.
func objectSchema(schema json.RawMessage) json.RawMessage {
	parsed := gjson.ParseBytes(schema)
	fits := parsed.Get("type").Str == "object"
	properties := map[string]json.RawMessage{}
	for name, property := range parsed.Get("properties").Map() {
		properties[name] = json.RawMessage(property.Raw)
		if !property.IsObject() {
			properties[name], fits = json.RawMessage("{}"), false
		}
	}
	fields := map[string]json.RawMessage{}
	for name, field := range parsed.Map() {
		if field.Type != gjson.Null {
			fields[name] = json.RawMessage(field.Raw)
		} else if name == "properties" || name == "required" {
			fits = false
		}
	}
	if fits {
		return schema
	}
	fields["type"] = json.RawMessage(`"object"`)
	fields["properties"], _ = jsontext.Marshal(properties) // valid JSON always encodes
	mended, _ := jsontext.Marshal(fields)
	return mended
}
