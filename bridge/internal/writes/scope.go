package writes

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/guard"
)

// remembered is how long a write of an unfinished program is remembered.
const remembered = time.Hour

// unfinished lists the programs whose writes are remembered: those that have begun
// to write, and whose success nobody has heard of. The writes themselves are in the
// journal. Stores hold this as JSON, as they do a session's state.
type unfinished struct {
	// Programs has, by ID, when the last of each one's writes can be forgotten.
	Programs map[string]time.Time `json:"programs,omitempty"`
	// Settled has the same for each write that a successful program skipped or repeated.
	Settled map[string]time.Time `json:"settled,omitempty"`
	// Overtaken has, for a listed program whose job another has finished, the programs that did
	// the rest. It may still be running or paused, and must not make their writes again.
	Overtaken map[string][]string `json:"overtaken,omitempty"`
}

// A Scope is the sessions that share one memory of writes.
type Scope struct {
	key   string
	store Store
}

// NewScope returns a user's scope of that name.
func NewScope(user, name string, store Store) Scope {
	return Scope{fmt.Sprintf("writes:%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", user, name))), store}
}

// Has reports whether a program's writes are remembered, as far as can be read.
func (s Scope) Has(ctx context.Context, program string) bool {
	list, _ := s.read(ctx)
	_, isListed := list.Programs[program]
	return isListed
}

func (s Scope) read(ctx context.Context) (unfinished, error) {
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	text, err := s.store.Session(ctx, s.key)
	if err != nil {
		return unfinished{}, err
	}
	return decodeUnfinished(text)
}

// join lists a program that is about to write, and returns the list.
func (s Scope) join(ctx context.Context, program string) (unfinished, error) {
	// A program that goes on writing is listed again only so often.
	const margin = 10 * time.Minute
	list, err := s.read(ctx)
	if err != nil || time.Until(list.Programs[program]) > remembered {
		return list, err
	}
	return s.edit(ctx, func(list unfinished) { list.Programs[program] = time.Now().Add(remembered + margin) })
}

// leave forgets the writes of a program that has succeeded, and those that it settled.
// Settled has, by the ID of each of those, the program that made it.
func (s Scope) leave(ctx context.Context, program string, settled map[string]string) error {
	earlier := slices.Compact(slices.Sorted(maps.Values(settled)))
	_, err := s.edit(ctx, func(list unfinished) {
		delete(list.Programs, program)
		for call := range settled {
			list.Settled[call] = time.Now().Add(remembered)
		}
		for _, overtaken := range earlier {
			list.Overtaken[overtaken] = slices.Concat(list.Overtaken[overtaken], earlier, []string{program})
		}
	})
	return err
}

func (s Scope) edit(ctx context.Context, change func(unfinished)) (list unfinished, err error) {
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	err = s.store.EditSession(ctx, s.key, func(text json.RawMessage) (_ json.RawMessage, err error) {
		list, err = decodeUnfinished(text)
		if err != nil {
			return nil, err
		}
		change(list)
		return json.Marshal(list)
	})
	return list, err
}

func decodeUnfinished(text json.RawMessage) (list unfinished, err error) {
	list = unfinished{map[string]time.Time{}, map[string]time.Time{}, map[string][]string{}}
	if text != nil {
		err = json.Unmarshal(text, &list)
	}
	hasPassed := func(_ string, until time.Time) bool { return time.Now().After(until) }
	maps.DeleteFunc(list.Programs, hasPassed)
	maps.DeleteFunc(list.Settled, hasPassed)
	maps.DeleteFunc(list.Overtaken, func(program string, _ []string) bool { return list.Programs[program].IsZero() })
	return list, err
}
