package bridge

import (
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules is a [Policy]: of the rules that match, deny beats ask beats allow.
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
		case !validToolPattern(rule.Tool):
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
	var chosen Rule
	for _, rule := range r {
		isStricter := rule.Action.strictness() > chosen.Action.strictness()
		switch {
		case rule.Field == "":
			if isStricter && matchTool(rule.Tool, access.Name) && rule.covers(access) {
				chosen = rule
			}
		case len(access.Input) > 0 && matchTool(rule.Tool, access.Name) && rule.covers(access):
			value, err := fieldOf(access.Input, rule.Field)
			if err != nil {
				return Decision{Deny, fmt.Sprintf("%v, and the rule %s tests that field", err, rule)}
			}
			if isStricter && rule.fits(value) {
				chosen = rule
			}
		}
	}
	if chosen.Action == "" {
		return Decision{}
	}
	return Decision{chosen.Action, "the rule " + chosen.String() + " says so"}
}

func (r Rule) covers(access Access) bool {
	if r.Path == "" || access.Path == "" {
		return r.Path == ""
	}
	pattern, name := path.Clean(r.Path), access.Path
	absolute := path.IsAbs(pattern) || filepath.IsAbs(pattern)
	if absolute {
		name = access.AbsPath
	}
	if r.Action == Allow {
		return (absolute || access.Path != access.AbsPath) && doublestar.MatchUnvalidated(pattern, name)
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	}
	if !strings.Contains(r.Path, "/") {
		pattern = "**/" + pattern
	}
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), name)
}

func rulesNaming(tool string, policy Policy) Rules {
	rules, _ := policy.(Rules)
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return rule.Tool != tool })
}

func validToolPattern(pattern string) bool {
	return pattern != "" && doublestar.ValidatePattern(pattern)
}

// matchTool lets a star match a slash, which in a name separates nothing.
func matchTool(pattern, name string) bool {
	return pattern == "*" || doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

// checkedPolicy returns a policy that is safe to keep: never nil, and if it is
// a list of rules, a valid copy.
func checkedPolicy(policy Policy) (Policy, error) {
	if rules, ok := policy.(Rules); ok || policy == nil {
		return slices.Clone(rules), rules.Validate()
	}
	return policy, nil
}
