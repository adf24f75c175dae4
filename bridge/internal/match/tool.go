// Package match tests a tool's name, a path and a field of an input against the patterns
// of rules, secrets and switches. It decides nothing.
package match

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ValidTool reports whether a pattern for tools' names is well formed.
func ValidTool(pattern string) bool { return pattern != "" && doublestar.ValidatePattern(pattern) }

// Tool reports whether a name fits a pattern. A star matches a slash too, which in
// a name separates nothing.
func Tool(pattern, name string) bool {
	return pattern == "*" || pattern == name ||
		doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

// AnyTool reports whether a name fits one of the patterns.
func AnyTool(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Tool(pattern, name) })
}
