package memstore

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/codemode/codemode/bridge/internal/saved"
)

type session struct {
	state  json.RawMessage
	values map[string]json.RawMessage
	used   time.Time
}

func (m *Store) Settings(context.Context) (map[string]json.RawMessage, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.settings), nil
}

func (m *Store) PatchSettings(_ context.Context, patch map[string]json.RawMessage) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.Copy(m.settings, patch)
	return nil
}

// session returns what there is of a session, with the lock held until unlock.
func (m *Store) session(id string) (s *session, unlock func()) {
	m.mu.Lock()
	s = cmp.Or(m.sessions[id], &session{values: map[string]json.RawMessage{}})
	s.used = time.Now()
	return s, func() {
		if s.state != nil || len(s.values) > 0 {
			m.sessions[id] = s
		}
		m.mu.Unlock()
	}
}

func (m *Store) Session(_ context.Context, id string) (json.RawMessage, error) {
	s, unlock := m.session(id)
	defer unlock()
	return s.state, nil
}

func (m *Store) EditSession(_ context.Context, id string, edit func(json.RawMessage) (json.RawMessage, error)) error {
	s, unlock := m.session(id)
	defer unlock()
	state, err := edit(s.state)
	if err == nil {
		s.state = state
	}
	return err
}

func (m *Store) Value(ctx context.Context, id, key string) (json.RawMessage, error) {
	s, unlock := m.session(id)
	defer unlock()
	return saved.InMemory(s.values).Value(ctx, id, key)
}

func (m *Store) ValueSizes(ctx context.Context, id string) (map[string]int, error) {
	s, unlock := m.session(id)
	defer unlock()
	return saved.InMemory(s.values).ValueSizes(ctx, id)
}

func (m *Store) SaveValue(ctx context.Context, id, key string, value json.RawMessage) error {
	s, unlock := m.session(id)
	defer unlock()
	return saved.InMemory(s.values).SaveValue(ctx, id, key, value)
}
