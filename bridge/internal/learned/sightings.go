package learned

import (
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/lazy"
	"github.com/codemode/codemode/internal/world"
)

// resultsRead is how many results of one tool a program learns from.
const resultsRead = 3

// Sightings are what one program has seen of its tools. The zero value has none.
type Sightings struct {
	mu   sync.Mutex
	list []*sighting // in the order of first use
}

type sighting struct {
	card    *catalog.Card
	results int
	// first is the shape of the first result with data, and all that of them all.
	first, all *shape
}

// Add notes a call that has succeeded. Its result must be masked.
func (s *Sightings) Add(card *catalog.Card, input []byte, result world.Result, readsShape bool) {
	seen, isRead := s.count(card)
	if !isRead || !readsShape || len(card.OutputSchema) > 0 {
		return
	}
	r := reader{asked: map[string]bool{}, card: card}
	isQuery := false
	for _, member := range gjson.ParseBytes(input).ForEach {
		for _, value := range member.Array() { // of what is no array, that itself
			r.asked[value.Str] = true
			isQuery = isQuery || query().MatchString(value.Str)
		}
	}
	found := &shape{Kinds: absent}
	if data := dataOf(result); data.Exists() {
		found = r.withoutNames(r.shapeOf(data, maxDepth), false).bounded()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if seen.first == nil && found.Kinds != absent && found.isKnown() {
		seen.first = found
	}
	if isQuery {
		found = &shape{Kinds: unknown}
	}
	seen.all = merge(seen.all, found, true)
}

// query matches SQL or GraphQL, whose text decides the shape of its result.
var query = lazy.Regexp(`(?is)^\s*(select\s|with\s.*\sselect\s|(query\b[^{]*)?\{\s*\w+\s*[({])`)

func (s *Sightings) count(card *catalog.Card) (seen *sighting, isRead bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, other := range s.list {
		if other.card.Name == card.Name {
			seen = other
		}
	}
	if seen == nil {
		seen = &sighting{card: card}
		s.list = append(s.list, seen)
	}
	seen.results++
	return seen, seen.results <= resultsRead
}

// dataOf returns as much as a shape needs of the JSON that a program gets as the result's data, if any.
func dataOf(result world.Result) jsontext.Value {
	text := strings.TrimPrefix(result.Output, "\uFEFF")
	switch {
	case len(result.Data) > 0:
		text = string(result.Data)
	case !world.LooksLikeJSON(text):
		return jsontext.Value{}
	}
	data, _ := jsontext.Sample(text, maxDepth+1, max(sampled, maxFields+1)) // an output need not be JSON
	return data
}

func (s *Sightings) all() []sighting {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]sighting, len(s.list))
	for i, seen := range s.list {
		all[i] = *seen
	}
	return all
}

// Groups returns the group of each tool that has been used.
func (s *Sightings) Groups() (groups []string) {
	for _, seen := range s.all() {
		groups = append(groups, seen.card.Group)
	}
	return groups
}
