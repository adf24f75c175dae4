package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
	"github.com/codemode/codemode/starhost"
)

const (
	noInput  = `{"type":"object","properties":{}}`
	uriInput = `{"type":"object","properties":{"uri":{"type":"string"}},"required":["uri"]}`

	described    = `"name":{"type":"string"},"description":{"type":"string"},"mimeType":{"type":"string"}`
	listedOutput = `{"type":"object","required":["resources","resourceTemplates"],"properties":{
		"resources":{"type":"array","items":{"type":"object","required":["uri"],"properties":{"uri":{"type":"string"},` + described + `}}},
		"resourceTemplates":{"type":"array","items":{"type":"object","required":["uriTemplate"],"properties":{"uriTemplate":{"type":"string"},` + described + `}}}}}`
	contentsOutput = `{"type":"object","required":["contents"],"properties":{"contents":{"type":"array","items":{"type":"object","required":["uri"],
		"properties":{"uri":{"type":"string"},"mimeType":{"type":"string"},"text":{"type":"string"},"blob":{"type":"string","description":"base64"}}}}}}`
)

// resourceTools returns the two tools through which a server's resources are read.
func (u *upstream) resourceTools() []bridge.Tool {
	return []bridge.Tool{{
		Name: mcpwire.ListResources, Description: "Lists the resources of " + u.Name + ", and the templates for the URIs of others",
		InputSchema: json.RawMessage(noInput), OutputSchema: json.RawMessage(listedOutput), ReadOnly: true, Run: u.listResources,
	}, {
		Name: mcpwire.ReadResource, Description: "Reads a resource of " + u.Name + " by its URI",
		InputSchema: json.RawMessage(uriInput), OutputSchema: json.RawMessage(contentsOutput), ReadOnly: true, Run: u.readResource,
	}}
}

func (u *upstream) listResources(ctx context.Context, _ json.RawMessage) (bridge.Result, error) {
	data, err := use(ctx, u, func(l *link.Link, _ *link.Caller) (json.RawMessage, error) {
		list, err := resourcesOf(ctx, l)
		if err != nil {
			return nil, err
		}
		return jsontext.Marshal(list)
	})
	return bridge.Result{Output: string(data), Data: data}, err
}

func resourcesOf(ctx context.Context, l *link.Link) (mcpwire.ResourceList, error) {
	resources, err := l.List(ctx, "resources/list", "resources")
	if err != nil {
		return mcpwire.ResourceList{}, err
	}
	templates, err := l.List(ctx, "resources/templates/list", "resourceTemplates")
	if errors.As(err, new(*mcpwire.Refusal)) { // by which some say that they have none
		err = nil
	}
	return mcpwire.ResourceList{Resources: mcpwire.OrEmpty(resources), Templates: mcpwire.OrEmpty(templates)}, err
}

func (u *upstream) readResource(ctx context.Context, input json.RawMessage) (bridge.Result, error) {
	text, err := use(ctx, u, func(l *link.Link, caller *link.Caller) (json.RawMessage, error) {
		params := link.Params{"uri": json.RawMessage(gjson.GetBytes(input, "uri").Raw)}
		return l.Request(ctx, link.Request{Method: "resources/read", Params: params, Caller: caller})
	})
	if err != nil {
		return bridge.Result{}, err
	}
	var contents []mcpwire.Block
	written := jsontext.Find(text, "contents").Raw()
	if json.Unmarshal([]byte(written), &contents) != nil {
		return bridge.Result{}, u.failure("gave an answer that is not a resource's contents")
	}
	result := bridge.Result{Data: json.RawMessage(`{"contents":` + written + `}`)}
	var texts []string
	for _, c := range contents {
		if c.Blob == nil {
			texts = append(texts, c.Text)
		} else {
			result.Attachments = append(result.Attachments, starhost.Attachment{MIMEType: c.MIMEType, URI: c.URI, Content: c.Blob})
		}
	}
	if result.Attachments != nil {
		result.Data = mcpwire.MaskBlobs(result.Data, maskOf(bridge.CallFrom(ctx)))
	}
	result.Output = strings.Join(texts, "\n")
	if len(texts) > 1 {
		result.Blocks = texts
	}
	return result, nil
}

// subscriptions count the clients that watch each of a server's resources. They
// outlast a link. mu is held while the server is told, so that it hears of the
// changes in their order.
type subscriptions struct {
	mu       sync.Mutex
	watchers map[string]int
}

func (s *subscriptions) add(ctx context.Context, l *link.Link, uri string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchers[uri] == 0 {
		if err := l.Subscribe(ctx, uri); err != nil {
			return err
		}
	}
	s.watchers[uri]++
	return nil
}

// remove takes a nil link for one that is lost.
func (s *subscriptions) remove(ctx context.Context, l *link.Link, uri string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers[uri]--
	if s.watchers[uri] == 0 {
		delete(s.watchers, uri)
		if l != nil {
			l.Unsubscribe(ctx, uri)
		}
	}
}

func (s *subscriptions) isEmpty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.watchers) == 0
}

// restore tells a new link of them all.
func (s *subscriptions) restore(ctx context.Context, l *link.Link) {
	ctx, cancel := context.WithTimeout(ctx, serverWait)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, uri := range slices.Sorted(maps.Keys(s.watchers)) {
		_ = l.Subscribe(ctx, uri) // the resource may be gone
	}
}
