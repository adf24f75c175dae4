package saved

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/lazy"
	"github.com/codemode/codemode/internal/world"
)

const (
	// entryBytes is what a key counts beyond its text and its value.
	entryBytes = 32
	listedKeys = 20
)

// A ValueStore is where the values of sessions are kept.
type ValueStore interface {
	Value(ctx context.Context, sessionID, key string) (json.RawMessage, error)
	ValueSizes(ctx context.Context, sessionID string) (map[string]int, error)
	SaveValue(ctx context.Context, sessionID, key string, value json.RawMessage) error
}

// Values are what one session's programs have stored, held to their limit.
type Values struct {
	sessionID string
	anchor    func(context.Context) error
	// visit gives all below to its holder.
	visit  visit
	values ValueStore
	// memory is values until those are moved to a store, and then nil.
	memory InMemory
	sizes  map[string]int // nil if they are to be read again
	total  int
	reader string // the program for which sizes were read
}

// Values returns those of the keeper's session. With no store, they are in memory.
func (k *Keeper) Values(store ValueStore) *Values {
	values := ValuesOf(k.id, store)
	values.anchor = k.Anchor
	if store == nil {
		values.memory = InMemory{}
		values.values = values.memory
	}
	return values
}

// ValuesOf returns the values of a session that the store has already.
func ValuesOf(sessionID string, store ValueStore) *Values {
	return &Values{sessionID: sessionID, anchor: func(context.Context) error { return nil }, values: store, visit: newVisit()}
}

// Load returns a value, or nil.
func (s *Values) Load(ctx context.Context, key string) (value json.RawMessage, err error) {
	err = s.visit.do(ctx, func(ctx context.Context) error {
		value, err = s.values.Value(ctx, s.sessionID, key)
		return err
	})
	return value, err
}

// Store keeps a value for a program, or deletes the key if the value is empty.
// Past the limit, its error is a [*diag.Error].
func (s *Values) Store(ctx context.Context, programID, key string, value json.RawMessage) error {
	return s.visit.do(ctx, func(ctx context.Context) error {
		if err := s.prepare(ctx, programID, value); err != nil {
			return err
		}
		return s.save(ctx, key, value)
	})
}

// keptKey is the form of the keys that Keep makes. The number tells their order, and the
// random part keeps a key that has given way from ever naming another value.
var keptKey = lazy.Regexp(`^cut-(\d{1,9})-[A-Z2-7]{4}$`)

// Keep stores a value that was too large to show, under a new key. Such values
// give way, the oldest first, when another does not fit.
func (s *Values) Keep(ctx context.Context, programID string, value json.RawMessage) (key string, err error) {
	err = s.visit.do(ctx, func(ctx context.Context) error {
		if err := s.prepare(ctx, programID, value); err != nil {
			return err
		}
		newest := 0
		for key := range s.sizes {
			newest = max(newest, keptNumber(key))
		}
		key = fmt.Sprintf("cut-%d-%s", newest+1, rand.Text()[:4])
		return s.save(ctx, key, value)
	})
	return key, err
}

// keptNumber is 0 for a key that Keep has not made.
func keptNumber(key string) (n int) {
	if match := keptKey().FindStringSubmatch(key); match != nil {
		n, _ = strconv.Atoi(match[1]) // they are digits
	}
	return n
}

// prepare comes before a program saves a value. It reads the sizes once for each
// program, as another process may have stored since.
func (s *Values) prepare(ctx context.Context, programID string, value json.RawMessage) (err error) {
	if len(value) > 0 && !json.Valid(value) {
		return errors.New("the value is not JSON")
	}
	if s.memory == nil {
		if err := s.anchor(ctx); err != nil {
			return err
		}
	}
	if s.sizes == nil || s.reader != programID {
		s.sizes = nil
		s.reader = programID
		err = s.readSizes(ctx)
	}
	return err
}

func (s *Values) save(ctx context.Context, key string, value json.RawMessage) error {
	growth := charge(key, len(value)) - charge(key, s.sizes[key])
	if excess := s.total + growth - world.MaxStoredBytes; excess > 0 && growth > 0 {
		oldest, enough := s.oldestKept(excess, key)
		if !enough {
			return s.full(key, len(value))
		}
		for _, old := range oldest {
			if err := s.save(ctx, old, nil); err != nil {
				return err
			}
		}
	}
	if err := s.values.SaveValue(ctx, s.sessionID, key, value); err != nil {
		s.sizes = nil
		return err
	}
	s.total += growth
	s.sizes[key] = len(value)
	if len(value) == 0 {
		delete(s.sizes, key)
	}
	return nil
}

// oldestKept returns the keys of Keep's values, other than one, that must go to free so many bytes.
func (s *Values) oldestKept(bytes int, spared string) (keys []string, enough bool) {
	keys = slices.DeleteFunc(slices.Collect(maps.Keys(s.sizes)), func(key string) bool { return key == spared || keptNumber(key) == 0 })
	slices.SortFunc(keys, func(a, b string) int { return keptNumber(a) - keptNumber(b) })
	for i, key := range keys {
		bytes -= charge(key, s.sizes[key])
		if bytes <= 0 {
			return keys[:i+1], true
		}
	}
	return nil, false
}

// MoveTo puts values that are in memory into a store, for good.
func (s *Values) MoveTo(ctx context.Context, values ValueStore) error {
	return s.visit.do(ctx, func(ctx context.Context) error {
		if err := s.anchor(ctx); err != nil {
			return err
		}
		for key, value := range s.memory {
			if err := values.SaveValue(ctx, s.sessionID, key, value); err != nil {
				return err
			}
		}
		s.values = values
		s.memory = nil
		return nil
	})
}

func (s *Values) readSizes(ctx context.Context) error {
	sizes, err := s.values.ValueSizes(ctx, s.sessionID)
	if err != nil {
		return err
	}
	s.sizes, s.total = map[string]int{}, 0
	for key, size := range sizes {
		s.sizes[key] = size
		s.total += charge(key, size)
	}
	return nil
}

func charge(key string, size int) int {
	if size == 0 {
		return 0
	}
	return entryBytes + len(key) + size
}

func (s *Values) full(key string, size int) *diag.Error {
	keys := slices.SortedFunc(maps.Keys(s.sizes), func(a, b string) int { return cmp.Or(s.sizes[b]-s.sizes[a], strings.Compare(a, b)) })
	var list []string
	for _, key := range keys[:min(len(keys), listedKeys)] {
		list = append(list, fmt.Sprintf("%q (%d bytes)", diag.Clip(key, 60), s.sizes[key]))
	}
	if len(keys) > listedKeys {
		list = append(list, fmt.Sprintf("and %d more", len(keys)-listedKeys))
	}
	return diag.Errorf(diag.ValueLimitExceeded, "The %d bytes of %q do not fit: a session can store %d, and this one has %s",
		size, diag.Clip(key, 60), world.MaxStoredBytes, cmp.Or(strings.Join(list, ", "), "nothing")).
		WithHint("Delete what you no longer need with store(key, undefined), or store less.")
}

// InMemory is a [ValueStore] for one session. It is not safe for concurrent use.
type InMemory map[string]json.RawMessage

// Value implements ValueStore.
func (m InMemory) Value(_ context.Context, _, key string) (json.RawMessage, error) {
	return m[key], nil
}

// ValueSizes implements ValueStore.
func (m InMemory) ValueSizes(context.Context, string) (map[string]int, error) {
	sizes := map[string]int{}
	for key, value := range m {
		sizes[key] = len(value)
	}
	return sizes, nil
}

// SaveValue implements ValueStore.
func (m InMemory) SaveValue(_ context.Context, _, key string, value json.RawMessage) error {
	m[key] = value
	if len(value) == 0 {
		delete(m, key)
	}
	return nil
}
