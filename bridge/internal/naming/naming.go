// Package naming gives the tools of a source their names in a host.
package naming

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/lazy"
)

// maxNameBytes is the most that every model's API takes for a tool's name.
const maxNameBytes = 64

// A Namer names one server's tools. Rules and grants go by name, so no name may
// depend on which server happens to start first: one that another server could
// also produce belongs to the server with the longer prefix, whatever it lists.
type Namer struct {
	server, prefix string
	yieldsTo       []string // the prefixes of other servers
}

// New returns the namer of one of all the servers.
func New(server string, all []string) Namer {
	n := Namer{server: server, prefix: Prefix(server)}
	for _, other := range all {
		prefix := Prefix(other)
		// Of two with one prefix, it is that one's which is spelt so, or else the first's.
		outranks := prefix == other+"_" || n.prefix != server+"_" && other < server
		if other != server && strings.HasPrefix(prefix, n.prefix) && (prefix != n.prefix || outranks) {
			n.yieldsTo = append(n.yieldsTo, prefix)
		}
	}
	return n
}

var notInIdentifier = lazy.Regexp(`\W`)

// Prefix returns what begins the names of a server's tools.
func Prefix(server string) string {
	if server == "" {
		return ""
	}
	if '0' <= server[0] && server[0] <= '9' {
		server = "_" + server
	}
	return notInIdentifier().ReplaceAllString(server, "_") + "_"
}

// Origin returns a tool's Origin, from what makes its server that server.
func Origin(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// Names returns SERVER_TOOL for each of the distinct tools. One that is too long,
// or is not the tool's alone, ends in a digest of the two names. The tools of a server
// with no name keep their own, and one whose name is taken gets none.
func (n Namer) Names(tools []string, taken func(name string) bool) map[string]string {
	names, claims := map[string]string{}, map[string]int{}
	if n.server == "" {
		for _, tool := range slices.DeleteFunc(slices.Clone(tools), taken) {
			names[tool] = tool
		}
		return names
	}
	for _, tool := range tools {
		names[tool] = n.prefix + notInIdentifier().ReplaceAllString(tool, "_")
		claims[names[tool]]++
	}
	for tool, name := range names {
		contested := claims[name] > 1 && name != n.prefix+tool ||
			slices.ContainsFunc(n.yieldsTo, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if contested || len(name) > maxNameBytes || taken(name) {
			suffix := Suffix(n.server, tool)
			names[tool] = name[:min(len(name), maxNameBytes-len(suffix))] + suffix
		}
	}
	return names
}

// Suffix ends the name of a tool that cannot have the plain one.
func Suffix(server, tool string) string {
	digest := sha256.Sum256([]byte(server + "\x00" + tool))
	return fmt.Sprintf("_%x", digest[:4])
}
