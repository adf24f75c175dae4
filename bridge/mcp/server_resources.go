package mcp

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
	"github.com/tidwall/gjson"
	"github.com/yosida95/uritemplate/v3"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
	"github.com/codemode/codemode/starhost"
)

const codeResourceNotFound = -32002

// A resource is known to a server by a URI, or by a template for some.
type resource struct {
	server *upstream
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
func (u *upstream) alias() string { return "codemode:" + url.QueryEscape(u.Name) + ":" }

// callResourceTool takes the host's one path, so that rules, hooks, masking and
// the journal hold for a client's request as for a program's call.
func (u *upstream) callResourceTool(ctx context.Context, t *turn, tool string, input json.RawMessage) bridge.Reply {
	return t.Step().Call(ctx, bridge.Request{Name: u.state.Load().resourceTools[tool], Input: input})
}

func (c *connection) offeredResources(t *turn) (resources, templates []offeredResource) {
	servers := c.account.client.having(t.life, "resources")
	lists := askEach(t.life, servers, func(ctx context.Context, u *upstream, _ *link.Link) (list resourceList) {
		_ = json.Unmarshal(u.callResourceTool(ctx, t, listResources, nil).Data, &list) // one that is denied or fails has none
		return list
	})
	owners := map[string]*upstream{}
	offer := func(u *upstream, field string, definitions []json.RawMessage) (offered []offeredResource) {
		for _, definition := range definitions {
			uri := gjson.GetBytes(definition, field).Str
			owners[uri] = cmp.Or(owners[uri], u)
			o := offeredResource{resource{u, uri}, uri, definition}
			if owners[uri] != u {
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
	j := newJob(request, "", func(t *turn) (sdk.Result, error) {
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

// locate returns the servers that may have a URI, likeliest first: those that
// list it, or else those with a template for it, or else all.
func (c *Client) locate(ctx context.Context, uri string) (places []resource) {
	servers := c.having(ctx, "resources")
	for _, u := range servers {
		if own, ok := strings.CutPrefix(uri, u.alias()); ok {
			return []resource{{u, own}}
		}
	}
	claims := make([]claim, len(servers))
	if len(servers) > 1 {
		claims = askEach(ctx, servers, func(ctx context.Context, _ *upstream, l *link.Link) claim {
			list, _ := resourcesOf(ctx, l) // one that fails claims nothing
			return list.claim(uri)
		})
	}
	for i, u := range servers {
		if claims[i] == slices.Max(claims) {
			places = append(places, resource{u, uri})
		}
	}
	return places
}

// A claim is how surely a URI is a server's.
type claim int

const (
	unclaimed claim = iota
	fitsTemplate
	isListed
)

func (list resourceList) claim(uri string) claim {
	if slices.ContainsFunc(list.Resources, func(r json.RawMessage) bool { return gjson.GetBytes(r, "uri").Str == uri }) {
		return isListed
	}
	for _, definition := range list.Templates {
		if template, err := uritemplate.New(gjson.GetBytes(definition, "uriTemplate").Str); err == nil && template.Regexp().MatchString(uri) {
			return fitsTemplate
		}
	}
	return unclaimed
}

// read returns the first place that gives the resource, or else the first one's failure.
func (c *connection) read(t *turn, uri string) (found resource, reply bridge.Reply) {
	reply.Error = &starhost.Error{Kind: starhost.UnknownTool}
	for i, place := range c.account.client.locate(t.life, uri) {
		attempt := place.server.callResourceTool(t.life, t, readResource, encode(map[string]string{"uri": place.uri}))
		if i == 0 || attempt.Error == nil {
			found, reply = place, attempt
		}
		if attempt.Error == nil || attempt.Error.Kind == starhost.UserRejected {
			break
		}
	}
	return found, reply
}

func (c *connection) unreadable(t *turn, uri string, err *starhost.Error) error {
	if err.Kind != starhost.UnknownTool { // a server that the rules hide has no resources
		return c.protocolError(t, err.Message)
	}
	notFound := &jsonrpc.Error{Code: codeResourceNotFound, Message: fmt.Sprintf("there is no resource %q", uri)}
	if t.protocol >= roundTrips {
		notFound.Code = jsonrpc.CodeInvalidParams
	}
	return notFound
}

func (c *connection) readResource(ctx context.Context, request *sdk.ReadResourceRequest) (sdk.Result, error) {
	p := request.Params
	j := newJob(request, "resource "+p.URI, func(t *turn) (sdk.Result, error) {
		_, reply := c.read(t, p.URI)
		if reply.Error != nil {
			return nil, c.unreadable(t, p.URI, reply.Error)
		}
		return relay(t.protocol, reply.Data, "contents"), nil
	})
	j.token, j.state, j.answers, j.direct = p.GetProgressToken(), p.RequestState, p.InputResponses, true
	return c.do(ctx, j)
}
