package bridge

import (
	"context"
	"encoding/json"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/saved"
	"github.com/codemode/codemode/internal/diag"
)

// A Match is a tool that a search found.
type Match struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	// Signature is the tool in TypeScript, as a member of code's tools object. Before
	// that line come those of its named types that no earlier match has.
	Signature string `json:"signature"`
}

// Search returns up to limit of the tools that the session may use, best first,
// or by name if the query is empty. It is for the daemon's own interface: unlike
// a model's search, it has no bounds and activates nothing.
func (s *Session) Search(ctx context.Context, query string, limit int) ([]Match, error) {
	entries, err := s.view().Rank(ctx, query, limit)
	cards := catalog.Cards(entries)
	matches := make([]Match, len(cards))
	for i, signature := range catalog.Signatures(cards, s.experience()) {
		matches[i] = Match{cards[i].Name, cards[i].Description, cards[i].InputSchema, signature}
	}
	return matches, err
}

// search answers a model's search, with what else the model is to be told.
func (s *Session) search(ctx context.Context, input json.RawMessage, isBrief bool) (catalog.Found, []diag.Error, error) {
	v := s.view()
	found, err := v.Search(ctx, input, isBrief, s.experience())
	if err != nil {
		return found, nil, err
	}
	return found, v.Notes(found, s.briefing.NoteInstructions), nil
}

// searchDirectly does the work of tool_search.
func (c *call) searchDirectly(ctx context.Context) outcome {
	isBrief := c.session.config.Load().BriefSearch
	found, notes, err := c.session.search(ctx, c.Input, isBrief)
	if err != nil {
		return outcome{err: c.explain(ctx, err)}
	}
	for _, note := range notes {
		found.Notes = append(found.Notes, note.Message)
	}
	c.session.briefing.NoteShapes(found.Observed)
	if found.IsFull || !isBrief {
		c.session.activate(c.ID, found.Names)
	}
	return outcome{Result: Result{Output: string(found.JSON()), Title: searchName}}
}

// activate offers the tools that an item found, from the next step on.
func (s *Session) activate(item string, tools []string) {
	if len(tools) > 0 && !s.config.Load().FixedTools {
		s.host.report(s.change(func(state *saved.State) { state.Find(saved.Finding{Item: item, Tools: tools}) }))
		s.toolsChanged()
	}
}

// Compacted tells the session that the replies with these IDs have left the
// model's history. The tools that only they had found are no longer activated.
func (s *Session) Compacted(ids ...string) error {
	defer s.toolsChanged()
	return s.change(func(state *saved.State) { state.Forget(ids) })
}

// experience returns what has been learned for the session's user.
func (s *Session) experience() catalog.Experience {
	return s.briefing.Experience(s.host.life, s.config.Load().code.Learns)
}
