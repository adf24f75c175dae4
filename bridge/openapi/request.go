package openapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/effect"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/tracing"
	"github.com/codemode/codemode/bridge/internal/web"
	"github.com/codemode/codemode/internal/version"
	"github.com/codemode/codemode/starhost"
)

func (o *operation) run(ctx context.Context, input json.RawMessage) (bridge.Result, error) {
	request, err := o.request(input)
	if err != nil {
		return bridge.Result{}, &starhost.Error{Kind: starhost.InvalidToolInput, Message: "The input is not valid: " + err.Error()}
	}
	if err := ctx.Err(); err != nil {
		return bridge.Result{}, err
	}
	if !o.readOnly() {
		var cancel context.CancelFunc
		ctx, cancel = effect.Outlast(ctx)
		defer cancel()
	}
	tracing.Send(ctx, tracing.Request{}).AddTo(request.Header)
	response, err := o.client.Do(request.WithContext(ctx))
	switch {
	case err == nil:
		defer response.Body.Close()
		return o.result(bridge.CallFrom(ctx), response)
	case ctx.Err() != nil:
		return bridge.Result{}, ctx.Err()
	case o.readOnly() || web.Unsent(err):
		return bridge.Result{}, o.failure("cannot be reached: %v", web.Cause(err))
	default:
		return bridge.Result{}, o.failure("gave no answer, though the call may have taken effect: %v", web.Cause(err))
	}
}

func (o *operation) failure(format string, args ...any) *starhost.Error {
	return &starhost.Error{Kind: starhost.ToolFailure, Message: fmt.Sprintf("The service %q ", o.service) + fmt.Sprintf(format, args...)}
}

func (o *operation) request(text json.RawMessage) (*http.Request, error) {
	input, err := jsontext.Parse(text)
	if err != nil {
		return nil, err
	}
	address, err := o.address(input)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Accept": {o.accept}, "User-Agent": {"codemode/" + version.String()}}
	for p, value := range o.given(input, inHeader) {
		text := p.style.joined(value, ",", unescaped)
		if !httpguts.ValidHeaderFieldValue(text) {
			return nil, fmt.Errorf("%s has a character that no header may, such as the end of a line", p.key)
		}
		header.Set(p.name, text)
	}
	var content io.Reader
	if value := input.Get(bodyKey); o.body != nil && value.Exists() {
		encoded, mediaType, err := o.body.encode(value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", bodyKey, err)
		}
		content = bytes.NewReader(encoded)
		header.Set("Content-Type", mediaType)
	}
	request, err := http.NewRequest(o.method, address.String(), content)
	if err != nil {
		return nil, web.Cause(err)
	}
	request.Header = header
	return request, nil
}

// given yields the parameters of one place that have a value.
func (o *operation) given(input jsontext.Value, in string) iter.Seq2[parameter, jsontext.Value] {
	return func(yield func(parameter, jsontext.Value) bool) {
		for _, p := range o.parameters {
			if value := input.Get(p.key); p.in == in && value.Kind() > jsontext.Null && !yield(p, value) {
				return
			}
		}
	}
}

// address sets only the path and the query of the server's URL.
func (o *operation) address(input jsontext.Value) (*url.URL, error) {
	path, err := o.fillPath(input)
	if err != nil {
		return nil, err
	}
	address := *o.server
	address.RawPath = strings.TrimSuffix(o.server.EscapedPath(), "/") + path
	if address.Path, err = url.PathUnescape(address.RawPath); err != nil {
		return nil, err
	}
	fixed, _ := url.ParseQuery(o.query) // what is not valid fixes nothing
	var pairs []pair
	for p, value := range o.given(input, inQuery) {
		pairs = append(pairs, p.style.pairs(p.name, value, percent)...)
	}
	for _, p := range pairs {
		if name, _ := url.QueryUnescape(p.name); fixed.Has(name) {
			return nil, fmt.Errorf("%s is set by the service's URL", name)
		}
	}
	address.RawQuery = strings.Trim(o.query+"&"+joinPairs(pairs, "&"), "&")
	return &address, nil
}

// fillPath keeps each value within its own segment.
func (o *operation) fillPath(input jsontext.Value) (string, error) {
	leaves := func(segment string) bool { return slices.Contains([]string{"", ".", ".."}, segment) }
	values := map[string]string{}
	for _, p := range o.parameters {
		if p.in != inPath {
			continue
		}
		value := input.Get(p.key)
		segment := p.style.segment(p.name, value)
		if value.Kind() <= jsontext.Null || leaves(p.style.joined(value, ",", percent)) || leaves(segment) {
			return "", fmt.Errorf(`%s is a part of the path, so it cannot be empty, "." or ".."`, p.key)
		}
		values["{"+p.name+"}"] = segment
	}
	var path strings.Builder
	literals := placeholder.Split(o.path, -1)
	for i, marked := range append(placeholder.FindAllString(o.path, -1), "") {
		path.WriteString(escapeLiteral(literals[i]) + values[marked])
	}
	return path.String(), nil
}

// escapeLiteral encodes what a description has left plain in a path, such as a space.
func escapeLiteral(text string) string {
	plain, err := url.PathUnescape(text)
	if err != nil {
		plain = text
	}
	return (&url.URL{Path: plain, RawPath: text}).EscapedPath()
}
