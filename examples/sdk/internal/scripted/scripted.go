// Package scripted is a model for tests: a server on loopback that follows a
// script, and refuses the tools that a provider's API would.
package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A Call is one that the model makes.
type Call struct {
	// Tool is how the name of an offered tool starts.
	Tool, Input string
	// Reply is a part of what it must get back.
	Reply string
}

// An API is what differs between providers.
type API struct {
	// Tools returns the names of a request's tools, or why it is refused.
	Tools func(request gjson.Result) ([]string, error)
	// Reply returns the last message's ID of a call, and its text.
	Reply func(request gjson.Result) (id, text string)
	// Call and Answer return the body of a response.
	Call   func(id, tool, input string) string
	Answer func(text string) string
}

// Answer is what the model says when its script has ended.
const Answer = "I refunded 85 euros."

// Script searches, calls each of the shop's tools directly, and runs a program.
// The refund's input is given, as strict mode wants another.
func Script(refund string) []Call {
	return []Call{
		{"list_orders", `{}`, `"status":"lost"`},
		{"find_customer", `{"input":{"order":2}}`, `one customer matches {"order":2}`},
		{"search_tools", `{"query":"pay an order back","limit":1}`, `"name":"orders.refund"`},
		{"orders_refund_", refund, "refunded order 2"},
		{"code", `{"code":"const { data } = await tools.list_orders(); await tools['orders.refund']({ id: 3 }); return data[1].total + data[2].total"}`, `"value":85`},
	}
}

// Serve returns the URL of a model that makes the calls, one in each response.
func Serve(t *testing.T, api API, script []Call) string {
	made := 0
	respond := func(request gjson.Result) (string, error) {
		names, err := api.Tools(request)
		if err != nil {
			return "", err
		}
		if id, text := api.Reply(request); made > 0 && (id != fmt.Sprint("call_", made) || !strings.Contains(text, script[made-1].Reply)) {
			return "", fmt.Errorf("call %d got the reply %s: %s", made, id, text)
		}
		if made == len(script) {
			return api.Answer(Answer), nil
		}
		call := script[made]
		made++
		for _, name := range names {
			if strings.HasPrefix(name, call.Tool) {
				return api.Call(fmt.Sprint("call_", made), name, call.Input), nil
			}
		}
		return "", fmt.Errorf("%s is not among %s", call.Tool, names)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // what is cut short has no tools
		response, err := respond(gjson.ParseBytes(body))
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			message, _ := json.Marshal(err.Error())
			response = fmt.Sprintf(`{"type":"error","error":{"type":"invalid_request_error","message":%s}}`, message)
		}
		fmt.Fprint(w, response)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

var validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// Check holds a tool to the rules that the providers share.
func Check(name string, schema gjson.Result) error {
	if !validName.MatchString(name) || name == "tool_search" {
		return fmt.Errorf("the name %q is not allowed", name)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if schema.Get(keyword).Exists() {
			return fmt.Errorf("%s: %s is not allowed at the top level", name, keyword)
		}
	}
	if schema.Get("type").Str != "object" || !schema.Get("properties").IsObject() {
		return fmt.Errorf("%s: the schema must be that of an object, with properties", name)
	}
	return nil
}
