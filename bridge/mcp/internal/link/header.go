package link

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"
)

// routingHeader repeats the parts of a request that a proxy may route by, as
// the protocol demands from RoundTrips on.
func (r Request) routingHeader() http.Header {
	header := http.Header{"Mcp-Method": {r.Method}}
	maps.Copy(header, r.header)
	switch r.Method {
	case "tools/call", "prompts/get":
		header.Set("Mcp-Name", headerValue(gjson.ParseBytes(r.Params["name"]).Str))
	case "resources/read":
		header.Set("Mcp-Name", headerValue(gjson.ParseBytes(r.Params["uri"]).Str))
	}
	return header
}

// inputHeader has the inputs that the schema marks with x-mcp-header.
func inputHeader(schema, input json.RawMessage) http.Header {
	header := http.Header{}
	var walk func(schema, value gjson.Result)
	walk = func(schema, value gjson.Result) {
		if name := schema.Get("x-mcp-header").Str; httpguts.ValidHeaderFieldName(name) && value.Type != gjson.Null && value.Type != gjson.JSON {
			header.Set("Mcp-Param-"+name, headerValue(value.String()))
		}
		if value.IsObject() {
			members := value.Map()
			for name, property := range schema.Get("properties").Map() {
				walk(property, members[name])
			}
		}
	}
	if bytes.Contains(schema, []byte("x-mcp-header")) {
		walk(gjson.ParseBytes(schema), gjson.ParseBytes(input))
	}
	return header
}

// headerValue wraps in base64 what a header cannot hold as it is.
func headerValue(text string) string {
	const opening, closing = "=?base64?", "?="
	if text == strings.TrimSpace(text) && !strings.HasPrefix(text, opening) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	return opening + base64.StdEncoding.EncodeToString([]byte(text)) + closing
}
