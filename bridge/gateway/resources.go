package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/internal/script"
	"github.com/codemode/codemode/starhost"
)

const codeResourceNotFound = -32002

// A resource is known to a server by a URI, or by a template for some.
type resource struct {
	server *mcp.Server
	uri    string
}

// An offeredResource is in a client's list. It is shown under its own URI, since
// tools' results link to that, unless an earlier server has the same.
type offeredResource struct {
	resource
	shown      string
	definition json.RawMessage
}

// alias begins a URI that names its server.
func (u upstream) alias() string { return "codemode:" + url.QueryEscape(u.name) + ":" }

// callResourceTool takes the host's one path, so that rules, hooks, masking and
// the journal hold for a client's request as for a program's call.
func (u upstream) callResourceTool(ctx context.Context, t *activeRequest, tool string, input json.RawMessage) bridge.Reply {
	return t.Step().Call(ctx, bridge.Request{Name: cmp.Or(u.tools[mcpwire.Yielding(u.name, tool)], u.tools[tool]), Input: input})
}

func (c *connection) offeredResources(t *activeRequest) (resources, templates []offeredResource) {
	servers := c.having(t.life, "resources")
	lists := askEach(t.life, servers, func(ctx context.Context, u upstream) (list mcpwire.ResourceList) {
		_ = json.Unmarshal(u.callResourceTool(ctx, t, mcpwire.ListResources, nil).Data, &list) // one that is denied or fails has none
		return list
	})
	owners := map[string]*mcp.Server{}
	offer := func(u upstream, field string, definitions []json.RawMessage) (offered []offeredResource) {
		for _, definition := range definitions {
			uri := jsontext.Find(definition, field).Text()
			owners[uri] = cmp.Or(owners[uri], u.Server)
			o := offeredResource{resource{u.Server, uri}, uri, definition}
			if owners[uri] != u.Server {
				o.shown = u.alias() + uri
				o.definition = withField(definition, field, o.shown)
			}
			offered = append(offered, o)
		}
		return offered
	}
	for i, u := range servers {
		resources = append(resources, offer(u, "uri", lists[i].Resources)...)
		templates = append(templates, offer(u, "uriTemplate", lists[i].Templates)...)
	}
	return resources, templates
}

// resourceListJob lists the resources, or else the templates.
func resourceListJob[P sdk.Params](c *connection, request *sdk.ServerRequest[P], name string) job {
	j := newJob(request, "", func(t *activeRequest) (sdk.Result, error) {
		offered, templates := c.offeredResources(t)
		if name != "resources" {
			offered = templates
		}
		var definitions []json.RawMessage
		for _, o := range offered {
			definitions = append(definitions, o.definition)
		}
		return relayList(t.protocol, name, definitions), nil
	})
	j.mute = true
	return j
}

// locate returns the servers that may have a URI: those that list it, or else those
// with a template for it, or else all. It also returns the URI as they know it.
func (c *connection) locate(ctx context.Context, uri string) (likeliest []upstream, own string) {
	servers := c.having(ctx, "resources")
	for _, u := range servers {
		if own, ok := strings.CutPrefix(uri, u.alias()); ok {
			return []upstream{u}, own
		}
	}
	if len(servers) < 2 {
		return servers, uri
	}
	claims := askEach(ctx, servers, func(ctx context.Context, u upstream) claim { return u.claim(ctx, uri) })
	for i, u := range servers {
		if claims[i] == slices.Max(claims) {
			likeliest = append(likeliest, u)
		}
	}
	return likeliest, uri
}

// A claim is how surely a URI is a server's.
type claim int

const (
	unclaimed claim = iota
	fitsTemplate
	isListed
)

// claim takes a list that fails for an empty one.
func (u upstream) claim(ctx context.Context, uri string) claim {
	resources, _ := u.List(ctx, "resources/list", "resources")
	if slices.ContainsFunc(resources, func(r json.RawMessage) bool { return jsontext.Find(r, "uri").Text() == uri }) {
		return isListed
	}
	templates, _ := u.List(ctx, "resources/templates/list", "resourceTemplates")
	for _, definition := range templates {
		if template, err := uritemplate.New(jsontext.Find(definition, "uriTemplate").Text()); err == nil && template.Regexp().MatchString(uri) {
			return fitsTemplate
		}
	}
	return unclaimed
}

// read returns the first place that gives the resource, or else the first one's failure.
func (c *connection) read(t *activeRequest, uri string) (found resource, data json.RawMessage, failure *starhost.Error) {
	failure = &starhost.Error{Kind: starhost.UnknownTool}
	servers, own := c.locate(t.life, uri)
	for i, u := range servers {
		reply := u.callResourceTool(t.life, t, mcpwire.ReadResource, encode(map[string]string{"uri": own}))
		if reply.Err == nil {
			return resource{u.Server, own}, reply.Data, nil
		}
		if i == 0 {
			found, failure = resource{u.Server, own}, failureOf(reply)
		}
		if failureOf(reply).Kind == starhost.UserRejected {
			break
		}
	}
	return found, nil, failure
}

func (c *connection) unreadable(t *activeRequest, uri string, err *starhost.Error) error {
	if err.Kind != starhost.UnknownTool { // a server that the rules hide has no resources
		return c.protocolError(t, err.Message)
	}
	notFound := &jsonrpc.Error{Code: codeResourceNotFound, Message: fmt.Sprintf("there is no resource %q", uri)}
	if t.protocol >= mcpwire.RoundTrips {
		notFound.Code = jsonrpc.CodeInvalidParams
	}
	return notFound
}

func (c *connection) readResource(ctx context.Context, request *sdk.ReadResourceRequest) (sdk.Result, error) {
	p := request.Params
	j := newJob(request, "resource "+p.URI, func(t *activeRequest) (sdk.Result, error) {
		if strings.HasPrefix(p.URI, filePrefix) {
			return c.readFile(ctx, t, p.URI)
		}
		if strings.HasPrefix(p.URI, script.ToolsURI) {
			return c.readTools(t, p.URI)
		}
		_, data, failure := c.read(t, p.URI)
		if failure != nil {
			return nil, c.unreadable(t, p.URI, failure)
		}
		return relay(t.protocol, data, "contents"), nil
	})
	j.token, j.state, j.answers, j.direct = p.GetProgressToken(), p.RequestState, p.InputResponses, true
	return c.do(ctx, j)
}
