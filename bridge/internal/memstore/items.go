// Package memstore is the store of a host that was given none. Nothing in it outlives the process.
package memstore

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/codemode/codemode/bridge/internal/consent"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/starhost"
)

const (
	// historyBytes is how much history it keeps. The
	// records of writes may take four times that.
	historyBytes = 16 << 20
	// itemBytes is about what an item takes beside its texts.
	itemBytes = 640
	// sessionAge is how long it keeps a session that is not used.
	sessionAge = 24 * time.Hour
)

// A Store implements bridge.Store, whose comments say what each method does. Past its size
// it lets go of any finished item, so the logs in it must not lean on their calls' items.
type Store struct {
	mu       sync.Mutex // guards all below
	items    []*keptItem
	byID     map[string]*keptItem
	added    int // bytes since the last pruning
	settings map[string]json.RawMessage
	sessions map[string]*session
}

type keptItem struct {
	history.Item
	log []byte
}

// New returns an empty store.
func New() *Store {
	return &Store{byID: map[string]*keptItem{}, settings: map[string]json.RawMessage{}, sessions: map[string]*session{}}
}

func (m *Store) locked(work func() error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return work()
}

func (m *Store) Add(ctx context.Context, item history.Item) error {
	return m.locked(func() error {
		if m.byID[item.ID] != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("the ID %q is taken", item.ID))
		}
		m.byID[item.ID] = &keptItem{Item: item}
		m.items = append(m.items, m.byID[item.ID])
		m.added += m.byID[item.ID].bytes()
		if m.added > historyBytes/4 {
			m.prune()
		}
		return nil
	})
}

func (m *Store) Update(ctx context.Context, item history.Item) error {
	return m.SaveRun(ctx, item, nil)
}

func (m *Store) SaveRun(_ context.Context, item history.Item, log []byte) error {
	return m.edit(item.ID, func(kept *keptItem) error {
		m.added += len(item.Output) + len(log)
		kept.Item = item
		if log != nil {
			kept.log = log
		}
		return nil
	})
}

func (m *Store) edit(id string, change func(*keptItem) error) error {
	return m.locked(func() error {
		if m.byID[id] == nil {
			return fmt.Errorf("%q: %w", id, history.ErrNotFound)
		}
		return change(m.byID[id])
	})
}

func (m *Store) Item(_ context.Context, id string) (item history.Item, err error) {
	err = m.edit(id, func(kept *keptItem) error {
		item = m.read(kept)
		return nil
	})
	return item, err
}

func (m *Store) read(kept *keptItem) history.Item {
	item := kept.Item
	item.Meta.TurnStatus = m.statusOf(item.Meta.TurnID)
	return item
}

func (m *Store) statusOf(id string) starhost.Status {
	return cmp.Or(m.byID[id], new(keptItem)).Status
}

func (m *Store) Items(_ context.Context, q history.Query) (page history.Page, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	earlier := m.items
	if q.Before != "" {
		if m.byID[q.Before] == nil {
			return page, fmt.Errorf("%q: %w", q.Before, history.ErrNotFound)
		}
		earlier = earlier[:slices.Index(earlier, m.byID[q.Before])]
	}
	tool := regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(cmp.Or(q.Tool, "*")), `\*`, ".*") + "$")
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	for _, i := range slices.Backward(earlier) {
		isSelected := i.Kind != history.TurnItem && is(q.ParentID, i.Meta.ParentItemID) && is(q.Write, i.Meta.Write) && is(q.SessionID, i.Meta.SessionID) &&
			is(q.User, i.Meta.User) && is(string(q.Status), string(i.Status)) && !i.Started.Before(q.Since) && tool.MatchString(i.Name)
		if isSelected && len(page.Items) == cmp.Or(q.Limit, 50) {
			page.Earlier = page.Items[len(page.Items)-1].ID
			break
		}
		if isSelected {
			page.Items = append(page.Items, m.read(i))
		}
	}
	slices.Reverse(page.Items)
	return page, nil
}

func (i *keptItem) bytes() int {
	return itemBytes + len(i.Input) + len(i.Output) + len(i.Meta.Reply) + len(i.log)
}

// prune keeps the newest items that fit, and all that can still go on.
func (m *Store) prune() {
	m.added = 0
	kept := 0
	for _, i := range slices.Backward(m.items) {
		room := historyBytes
		if i.Meta.Write != "" {
			room *= 4
		}
		owner := cmp.Or(m.byID[i.Meta.ParentItemID], i)
		if kept+i.bytes() > room && (i.Status.Final() || owner.Status == starhost.StatusPaused && history.HasExpired(owner.Item)) {
			delete(m.byID, i.ID)
		} else {
			kept += i.bytes()
		}
	}
	m.items = slices.DeleteFunc(m.items, func(i *keptItem) bool { return m.byID[i.ID] != i })
	maps.DeleteFunc(m.sessions, func(_ string, s *session) bool { return time.Since(s.used) > sessionAge })
}

func (m *Store) RunLog(_ context.Context, id string) (log []byte, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byID[id] == nil || m.byID[id].log == nil {
		return nil, fmt.Errorf("%q: %w", id, history.ErrNotFound)
	}
	return m.byID[id].log, nil
}

func (m *Store) ClaimRun(_ context.Context, id string) error {
	return m.locked(func() error {
		if m.statusOf(id) != starhost.StatusPaused {
			return history.ErrNotPaused
		}
		m.byID[id].Status = starhost.StatusRunning
		return nil
	})
}

func (m *Store) AnswerCall(_ context.Context, id, seal string, answer consent.Answer, reason string) error {
	return m.locked(func() error {
		call := m.byID[id]
		if m.statusOf(id) != starhost.StatusWaiting || m.statusOf(call.Meta.ParentItemID) != starhost.StatusPaused || call.Meta.Approval != "" || call.Meta.Seal != seal {
			return consent.ErrStale
		}
		call.Meta.Approval = string(answer)
		call.Output = reason
		return nil
	})
}
