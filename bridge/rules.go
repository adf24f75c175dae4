package bridge

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/codemode/codemode/bridge/internal/match"
	"github.com/codemode/codemode/bridge/internal/paths"
)

// Rules is a [Policy]: of the rules that match, deny beats ask beats allow. Do not
// change rules that a host has; give it new ones.
type Rules []Rule

// A Rule gives an action to the calls that match its patterns.
type Rule struct {
	// Tool is a pattern for the tool's name, such as "github_delete_*".
	Tool string
	// Path, if not empty, limits the rule to calls on a matching path, such as
	// "private/**". It is relative to the tool's root, or absolute. In a rule
	// that asks or denies, a folder stands for all that is in it, a pattern
	// with no slash matches at any depth, and on macOS and Windows letter case
	// does not count.
	Path   string
	Action Action
	// Field, if not empty, limits the rule to calls whose input has text there
	// that fits Match. It has dots between the keys of nested objects. In Match,
	// * is any text without a slash, ** is any text, and all else is itself.
	//
	// A rule that allows needs text that matches, or a list of such text that is
	// not empty. One that asks or denies ignores letter case, and applies unless
	// the field is text that does not match, or such a list of it. An input with
	// a second key that differs from the field's only in case is denied.
	Field, Match string
}

// String returns the rule as the configuration file spells it.
func (r Rule) String() string {
	text := make([]byte, 0, 128)
	add := func(label, value string) { text = strconv.AppendQuote(append(text, label...), value) }
	add("{ tool = ", r.Tool)
	if r.Path != "" {
		add(", path = ", r.Path)
	}
	if r.Field != "" || r.Match != "" {
		add(", field = ", r.Field)
		add(", match = ", r.Match)
	}
	add(", action = ", string(r.Action))
	return string(text) + " }"
}

// Validate names the first rule that is not valid.
func (r Rules) Validate() error {
	for _, rule := range r {
		switch {
		case rule.Action != Allow && rule.Action != Ask && rule.Action != Deny:
			return fmt.Errorf("rule %s: the action must be allow, ask or deny", rule)
		case !match.ValidTool(rule.Tool):
			return fmt.Errorf("rule %s: the tool must be a name or a pattern, such as \"*\"", rule)
		case !doublestar.ValidatePattern(rule.Path):
			return fmt.Errorf("rule %s: the path is not a valid pattern", rule)
		case strings.HasPrefix(rule.Path, "~/") || slices.Contains(strings.Split(rule.Path, "/"), ".."):
			return fmt.Errorf("rule %s: the path could never match; write it in full, with no \"~\" or \"..\" in it", rule)
		case (rule.Field == "") != (rule.Match == ""):
			return fmt.Errorf("rule %s: field and match go together", rule)
		case rule.Field != "" && slices.Contains(strings.Split(rule.Field, "."), ""):
			return fmt.Errorf("rule %s: the field must be a key, or keys with dots between them", rule)
		case !utf8.ValidString(rule.Match):
			return fmt.Errorf("rule %s: the match is not text", rule)
		}
	}
	return nil
}

// Decide returns the strictest rule that matches.
func (r Rules) Decide(access Access) Decision {
	if access.collect != nil {
		access.collect(r)
	}
	var chosen Rule
	for _, rule := range r {
		isNamed := rule.Tool == access.Name || !access.own && match.Tool(rule.Tool, access.Name)
		if !isNamed || !rule.covers(access) {
			continue
		}
		applies, err := rule.fits(access.Input)
		if err != nil {
			return Decision{Deny, fmt.Sprintf("%v, and the rule %s tests that field", err, rule)}
		}
		if applies && rule.Action.strictness() > chosen.Action.strictness() {
			chosen = rule
		}
	}
	if chosen.Action == "" {
		return Decision{}
	}
	return Decision{chosen.Action, "the rule " + chosen.String() + " says so"}
}

// fits tests the rule's field. Whatever cannot be compared counts against the call.
func (r Rule) fits(input json.RawMessage) (bool, error) {
	if r.Field == "" || len(input) == 0 {
		return r.Field == "", nil
	}
	value, err := match.Field(input, r.Field)
	if r.Action == Allow {
		return match.Every(r.Match, value), err
	}
	return match.Possibly(r.Match, value), err
}

func (r Rule) covers(access Access) bool {
	place := paths.Path{Rel: access.Path, Abs: access.AbsPath}
	switch {
	case r.Path == "" || access.Path == "":
		return r.Path == ""
	case r.Action == Allow:
		return match.Path(r.Path, place)
	default:
		return match.PossiblePath(r.Path, place)
	}
}

// rulesIn returns the rules that a policy is, or that it passes every access on to.
func rulesIn(policy Policy) (all Rules) {
	consult(policy, Access{own: true, collect: func(rules Rules) { all = append(all, rules...) }})
	return all
}

// checkedPolicy returns a policy that is never nil, and names a rule in it that is not valid.
func checkedPolicy(policy Policy) (Policy, error) {
	if policy == nil {
		return Rules(nil), nil
	}
	return policy, rulesIn(policy).Validate()
}
