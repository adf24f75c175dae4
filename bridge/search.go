package bridge

import (
	"context"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/starhost"
)

const (
	maxQueryLength = 500
	defaultMatches = 5
	maxSearchBytes = 24 << 10
)

var searchEntry = ownEntry(searchName,
	"Finds tools by what they do, best first, and makes them available to call from your next step. With no query, lists tools by name.",
	`{"type":"object","properties":{`+
		`"query":{"type":"string","description":"A few words, or a tool's name; at most 500 characters"},`+
		`"limit":{"type":"integer","minimum":1,"maximum":8,"default":5}},"additionalProperties":false}`)

// A Match is a tool that a search found.
type Match struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	// Signature declares the tool in TypeScript, as code calls it.
	Signature string `json:"signature"`
}

// Search returns up to limit of the tools that the session may use, best first,
// or by name if the query is empty. It is for the daemon's own interface: unlike
// a model's search, it has no bounds and activates nothing.
func (s *Session) Search(ctx context.Context, query string, limit int) ([]Match, error) {
	entries, err := s.view().rank(ctx, query, limit)
	matches := make([]Match, len(entries))
	for i, e := range entries {
		matches[i] = e.match()
	}
	return matches, err
}

func (e *entry) match() Match {
	return Match{e.Name, e.Description, e.InputSchema, schema.Declare(e.signature(true))}
}

func (v view) rank(ctx context.Context, query string, limit int) ([]*entry, error) {
	var best []*entry
	all := v.catalog.entries
	if strings.TrimSpace(query) == "" || limit <= 0 {
		for i := 0; i < len(all) && len(best) < limit; i++ {
			if v.visible(all[i]) {
				best = append(best, all[i])
			}
		}
		return best, nil
	}
	index, err := v.catalog.searchIndex(ctx)
	if err != nil {
		return nil, err
	}
	for _, i := range index.Search(query, limit, func(i int) bool { return v.visible(all[i]) }) {
		best = append(best, all[i])
	}
	return best, nil
}

// search answers a model's search, and also returns the names in the answer.
func (v view) search(ctx context.Context, input json.RawMessage) (json.RawMessage, []string, error) {
	query, limit, err := parseSearch(input)
	if err != nil {
		return nil, nil, err
	}
	entries, err := v.rank(ctx, query, limit+1)
	if err != nil {
		return nil, nil, err
	}
	var texts, found []string
	room := maxSearchBytes - len(`{"tools":[],"truncated":false}`)
	for _, e := range entries[:min(limit, len(entries))] {
		if text, err := jsontext.Marshal(e.match()); err == nil && len(text) < room {
			texts, found, room = append(texts, string(text)), append(found, e.Name), room-len(text)-1
		}
	}
	truncated := "false"
	if len(found) < len(entries) {
		truncated = "true"
	}
	return json.RawMessage(`{"tools":[` + strings.Join(texts, ",") + `],"truncated":` + truncated + `}`), found, nil
}

func parseSearch(input json.RawMessage) (query string, limit int, err error) {
	const hint = `Call it as search({ query: "a few words", limit: 5 }); limit is 1 to 8.`
	if len(input) == 0 || string(input) == "null" {
		return "", defaultMatches, nil
	}
	value, err := jsontext.Decode(input)
	if err == nil {
		err = searchEntry().validator.Validate(context.Background(), input)
	}
	if err != nil {
		return "", 0, failure(starhost.InvalidToolInput, hint, "The input of search is not valid: %v", err)
	}
	fields, _ := value.(map[string]any)
	query, _ = fields["query"].(string)
	if length := utf8.RuneCountInString(query); length > maxQueryLength {
		return "", 0, failure(starhost.InvalidToolInput, hint, "The query of search has %d characters, more than %d", length, maxQueryLength)
	}
	if number, ok := fields["limit"].(float64); ok {
		return query, int(number), nil
	}
	return query, defaultMatches, nil
}

// searchTool returns tool_search for the step's session.
func (s *Step) searchTool() *entry {
	tool, session := *searchEntry(), s.turn.session
	tool.Run = func(ctx context.Context, input json.RawMessage) (Result, error) {
		text, found, err := session.view().search(ctx, input)
		session.activate(CallFrom(ctx).ID, found)
		return Result{Output: string(text), Title: searchName}, err
	}
	return &tool
}
