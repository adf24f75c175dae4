// Package script has what the command adds to MCP when it sends a gateway programs from a
// shell. It makes no request.
package script

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/lazy"
)

const (
	// header marks each request of a script. It has a [Script] as a query.
	header = "Codemode-Script"
	// FileHeader gives a GET the URI of a saved file. The answer is its bytes, as a
	// stream, where resources/read holds several copies of them in memory.
	FileHeader = "Codemode-File"
	// ToolsURI comes before a query with the fields q and limit. That names a resource:
	// the tools that match, as a list of bridge.Match.
	ToolsURI = "codemode://tools?"
)

var sessionName = lazy.Regexp(`^[\p{L}\p{M}\p{N}_.-]*$`)

// A Script is what one says of itself.
type Script struct {
	// Session names one that lasts from script to script. With none it gets a new one,
	// and shares its memory of writes with its user's other scripts that name none.
	Session string
	// Confirmed says that its user has agreed to the writes of the program's preview.
	Confirmed bool
}

// Validate checks the session's name.
func (s Script) Validate() error {
	if !sessionName().MatchString(s.Session) || utf8.RuneCountInString(s.Session) > 64 {
		return fmt.Errorf("a session's name has up to 64 letters, digits, dots, hyphens and underscores, unlike %q", s.Session)
	}
	return nil
}

// AddTo marks a request as the script's.
func (s Script) AddTo(headers http.Header) {
	headers.Set(header, url.Values{"session": {s.Session}, "confirmed": {strconv.FormatBool(s.Confirmed)}}.Encode())
}

// Of returns nil for a request of any other client.
func Of(headers http.Header) *Script {
	query := headers.Get(header)
	if query == "" {
		return nil
	}
	fields, _ := url.ParseQuery(query) // what is malformed names nothing
	return &Script{Session: fields.Get("session"), Confirmed: fields.Get("confirmed") == "true"}
}

// Names returns the ID of a user's session for the script, or else the scope of its writes.
func (s Script) Names(user string) (sessionID, writeScope string) {
	if s.Session == "" {
		return "", "run"
	}
	return "run:" + s.Session + ":" + user, ""
}
