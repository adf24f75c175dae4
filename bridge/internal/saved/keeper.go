package saved

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// Sessions is where states are kept.
type Sessions interface {
	Session(ctx context.Context, id string) (json.RawMessage, error)
	EditSession(ctx context.Context, id string, edit func(json.RawMessage) (json.RawMessage, error)) error
}

// A Keeper has one session's state, and keeps the stored copy in step with it.
// Other processes may share the store, so it saves each change as an edit of the
// stored copy, and a stale one is never written back.
type Keeper struct {
	id    string
	store Sessions
	// visit is held while the store is read or written for this session. No reader of the state needs it.
	visit visit

	// mu guards all below. State is always the stored copy as last seen, with the
	// unsaved edits applied.
	mu      sync.Mutex
	state   State
	unsaved []func(*State)
	// anchored says that this keeper has saved the state.
	anchored bool
}

// NewKeeper returns the keeper of a session that has no state yet.
func NewKeeper(id, user string, store Sessions) *Keeper {
	return &Keeper{id: id, store: store, state: State{User: user}, visit: newVisit()}
}

// State returns the state as it was last seen.
func (k *Keeper) State() *State {
	k.mu.Lock()
	defer k.mu.Unlock()
	return new(k.state)
}

// Load reads the stored copy, and reports whether there is one.
func (k *Keeper) Load(ctx context.Context) (found bool, err error) {
	err = k.visiting(ctx, "reading", func(ctx context.Context) error {
		text, err := k.store.Session(ctx, k.id)
		if err != nil {
			return err
		}
		found = text != nil
		stored, err := k.decode(text)
		if err == nil {
			k.adopt(stored, 0)
		}
		return err
	})
	return found, err
}

// Change edits the state and saves it. The edit holds even if saving fails, and
// is then saved with the next.
func (k *Keeper) Change(ctx context.Context, edit func(*State)) error {
	k.mu.Lock()
	edit(&k.state)
	k.unsaved = append(k.unsaved, edit)
	k.mu.Unlock()
	return k.visiting(ctx, "saving", k.save)
}

// Anchor makes sure that the store has the session, with its user. That must
// come before the store has any of its values.
func (k *Keeper) Anchor(ctx context.Context) error {
	k.mu.Lock()
	anchored := k.anchored
	k.mu.Unlock()
	if anchored {
		return nil
	}
	return k.visiting(ctx, "saving", k.save)
}

func (k *Keeper) save(ctx context.Context) error {
	k.mu.Lock()
	state, edits := k.state, slices.Clone(k.unsaved)
	k.mu.Unlock()
	err := k.store.EditSession(ctx, k.id, func(text json.RawMessage) (_ json.RawMessage, err error) {
		state, err = k.decode(text)
		if err != nil {
			return nil, err
		}
		for _, edit := range edits {
			edit(&state)
		}
		return json.Marshal(state)
	})
	if err != nil {
		return err
	}
	k.adopt(state, len(edits))
	k.mu.Lock()
	defer k.mu.Unlock()
	k.anchored = true
	return nil
}

// decode keeps the user of a session that is not stored, or has been pruned.
func (k *Keeper) decode(text json.RawMessage) (state State, err error) {
	if text == nil {
		return State{User: k.State().User}, nil
	}
	err = json.Unmarshal(text, &state)
	return state, err
}

// adopt takes a stored copy that has the first so many of the unsaved edits.
func (k *Keeper) adopt(stored State, included int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unsaved = slices.Delete(k.unsaved, 0, included)
	for _, edit := range k.unsaved {
		edit(&stored)
	}
	k.state = stored
}

func (k *Keeper) visiting(ctx context.Context, doing string, work func(context.Context) error) error {
	if err := k.visit.do(ctx, work); err != nil {
		return fmt.Errorf("%s the session %q: %w", doing, k.id, err)
	}
	return nil
}
