package gotype

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/lazy"
)

var jsonNumber = lazy.Regexp(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)

// restrict adds a field's tags enum, minimum and maximum to its schema or, if it
// is a list, to that of its elements.
func (n *node) restrict(tags reflect.StructTag) error {
	if n.Items != nil {
		return n.Items.restrict(tags)
	}
	isNumber := slices.Contains(n.Type, "number") || slices.Contains(n.Type, "integer")
	for key, bound := range map[string]*json.Number{"minimum": &n.Minimum, "maximum": &n.Maximum} {
		if text, ok := tags.Lookup(key); ok {
			if !isNumber || !jsonNumber().MatchString(text) {
				return fmt.Errorf("%s must be a number, on a field of numbers", key)
			}
			*bound = json.Number(text)
		}
	}
	list, ok := tags.Lookup("enum")
	if !ok {
		return nil
	}
	n.Enum = nil
	for value := range strings.SplitSeq(list, ",") {
		value = strings.TrimSpace(value)
		switch {
		case isNumber && jsonNumber().MatchString(value):
			n.Enum = append(n.Enum, json.RawMessage(value))
		case !isNumber && slices.Contains(n.Type, "string"):
			n.Enum = append(n.Enum, json.RawMessage(jsontext.Quote(value)))
		default:
			return fmt.Errorf("enum must list strings or numbers of the field's type, not %q", value)
		}
	}
	if slices.Contains(n.Type, "null") {
		n.Enum = append(n.Enum, json.RawMessage("null"))
	}
	return nil
}
