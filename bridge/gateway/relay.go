package gateway

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
)

// A relayed is a result that has the fields as a server wrote them.
type relayed struct {
	sdk.ResultBase
	fields map[string]json.RawMessage
}

func (r *relayed) MarshalJSON() ([]byte, error) {
	fields := maps.Clone(r.fields)
	if len(r.Meta) > 0 {
		fields["_meta"] = encode(r.Meta)
	}
	return jsontext.Marshal(fields)
}

// relay returns the named fields of a result, in the given version of the protocol.
func relay(protocol string, result json.RawMessage, names ...string) *relayed {
	r := &relayed{fields: map[string]json.RawMessage{}}
	for name, field := range jsontext.Find(result).Members() {
		if slices.Contains(names, name) {
			r.fields[name] = field.Bytes()
		}
	}
	if messages, ok := r.fields["messages"]; ok {
		r.fields["messages"] = messagesFor(protocol, messages)
	}
	if protocol >= mcpwire.RoundTrips {
		r.fields["resultType"], r.fields["ttlMs"], r.fields["cacheScope"] = encode(complete), encode(0), encode("private")
	}
	return r
}

// relayList returns a whole list, on one page.
func relayList(protocol, name string, items []json.RawMessage) *relayed {
	r := relay(protocol, nil)
	r.fields[name] = encode(mcpwire.OrEmpty(items))
	return r
}

func encode[T any](value T) json.RawMessage {
	text, _ := jsontext.Marshal(value) // plain data and valid JSON always encode
	return text
}

// withField returns a JSON object with a new value for one of its strings.
func withField(object json.RawMessage, name, value string) json.RawMessage {
	return jsontext.Rewrite(object, func(token jsontext.Token) string {
		if !token.IsKey && len(token.Keys) == 1 && token.Keys[0] == name {
			return value
		}
		return token.Text
	})
}

func (c *connection) maskJSON(text json.RawMessage) json.RawMessage {
	return jsontext.Rewrite(text, func(token jsontext.Token) string { return c.session.Mask(token.Text) })
}

// protocolError returns a turn's error with the code that its server gave, if one did.
func (c *connection) protocolError(t *activeRequest, message string) error {
	if err := c.visitRequired(t); err != nil {
		return err
	}
	failure := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: c.session.Mask(message)}
	if r := t.client.LastRefusal.Load(); r != nil {
		failure.Code = cmp.Or(r.Code, failure.Code)
	}
	return failure
}
