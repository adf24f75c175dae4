package bridge

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// fieldOf returns the value of a dotted field, which need not exist. It refuses
// a key that is there in two letter cases: a tool that ignores case, as Go's
// decoder does, could read the one that no rule has tested.
func fieldOf(input json.RawMessage, field string) (gjson.Result, error) {
	value := gjson.ParseBytes(input)
	for part := range strings.SplitSeq(field, ".") {
		if !value.IsObject() {
			return gjson.Result{}, nil
		}
		var (
			member    gjson.Result
			spellings []string
		)
		for key, candidate := range value.ForEach {
			if strings.EqualFold(key.Str, part) {
				spellings = append(spellings, key.Str)
			}
			if key.Str == part {
				member = candidate
			}
		}
		if len(spellings) > 1 {
			return gjson.Result{}, fmt.Errorf("its input has both %q and %q", spellings[0], spellings[1])
		}
		value = member
	}
	return value, nil
}

// fits reports whether the rule applies to the value of its field. Whatever
// cannot be compared counts against the call.
func (r Rule) fits(value gjson.Result) bool {
	elements := value.Array() // any other value is a list of itself, and null an empty one
	if len(elements) == 0 || slices.ContainsFunc(elements, func(e gjson.Result) bool { return e.Type != gjson.String }) {
		return r.Action != Allow
	}
	pattern := r.matcher()
	if r.Action == Allow {
		return !slices.ContainsFunc(elements, func(e gjson.Result) bool { return !pattern.MatchString(e.Str) })
	}
	return slices.ContainsFunc(elements, func(e gjson.Result) bool { return pattern.MatchString(e.Str) })
}

// stars turns the stars of quoted text into their expressions.
var stars = strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^/]*`)

// matcher is no glob of paths: there ** crosses a slash only as a whole segment.
// It also takes linear time, on text that a program chooses.
func (r Rule) matcher() *regexp.Regexp {
	flags := "(?is)"
	if r.Action == Allow {
		flags = "(?s)"
	}
	return regexp.MustCompile(flags + "^" + stars.Replace(regexp.QuoteMeta(r.Match)) + "$")
}

// inputWith returns an input that has only the text, in the dotted field.
func inputWith(field, text string) json.RawMessage {
	input := jsontext.Quote(text)
	for _, key := range slices.Backward(strings.Split(field, ".")) {
		input = "{" + jsontext.Quote(key) + ":" + input + "}"
	}
	return json.RawMessage(input)
}
