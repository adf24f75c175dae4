// Package writes keeps a write from being made twice. A model whose program has failed,
// or seems to have, sends it again. So a program's write first looks in the journal for
// its like among those of the programs that are unfinished. Each such earlier write
// answers one call, in order.
package writes

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/saved"
	"github.com/codemode/codemode/starhost"
)

// A Store has the journal, and the lists of unfinished programs.
type Store interface {
	history.Reader
	saved.Sessions
}

// Digest stands for the tool and the input of a write. Journals hold it.
func Digest(tool string, input jsontext.Value) string {
	sum := sha256.Sum256(input.AppendCanonical(fmt.Appendf(nil, "%q ", tool)))
	return hex.EncodeToString(sum[:16])
}

// A Memory is what one program, with the saved ones that it calls, knows of earlier writes.
type Memory struct {
	Scope   Scope
	Program string
	// IsPreview keeps the program off the list, as it makes no write.
	IsPreview bool

	// met has the ID of each earlier write that has answered one of its calls.
	met       sync.Map
	hasJoined atomic.Bool
}

// TakeUp is for a program that is resumed, with the calls that it had made.
func (m *Memory) TakeUp(calls []history.Item) {
	m.hasJoined.Store(true)
	for _, call := range calls {
		m.met.Store(call.Meta.Repeats, true)
	}
}

// Earlier takes the first write that is like own and has answered no other call of
// the program. It returns nil if there is none.
func (m *Memory) Earlier(ctx context.Context, own history.Item) (*Earlier, error) {
	list, err := m.join(ctx)
	if err != nil {
		return nil, err
	}
	overtakers := list.Overtaken[m.Program]
	alike, err := m.alike(ctx, own, slices.AppendSeq(slices.Clone(overtakers), maps.Keys(list.Programs)))
	if err != nil {
		return nil, err
	}
	isRepeated := map[string]bool{} // a repeat stands in for the write that it repeats
	for _, item := range alike {
		isRepeated[item.Meta.Repeats] = true
	}
	for _, item := range alike {
		_, isSettled := list.Settled[item.ID]
		hasOvertaken := slices.Contains(overtakers, item.Meta.ParentItemID)
		if isSettled && !hasOvertaken || isRepeated[item.ID] {
			continue
		}
		if _, isTaken := m.met.LoadOrStore(item.ID, true); !isTaken {
			item, err := history.Find(ctx, m.Scope.store, item.ID)
			return &Earlier{item, hasOvertaken}, err
		}
	}
	return nil, nil
}

// alike returns the writes like own that other programs have made, oldest first.
func (m *Memory) alike(ctx context.Context, own history.Item, programs []string) (alike []history.Item, err error) {
	slices.Sort(programs)
	programs = slices.DeleteFunc(slices.Compact(programs), func(program string) bool { return program == m.Program })
	if len(programs) > 1 && isFirstOfItsKind(ctx, m.Scope.store, own) {
		return nil, nil
	}
	for _, program := range programs {
		made, err := rememberedOf(ctx, m.Scope.store, program, own.Meta.Write)
		if err != nil {
			return nil, err
		}
		alike = append(alike, made...)
	}
	// Of two that start at once, the later yields.
	alike = slices.DeleteFunc(alike, func(i history.Item) bool {
		return !i.HadEffect() && (i.Status != starhost.StatusPending || !i.Started.Before(own.Started))
	})
	slices.SortFunc(alike, func(a, b history.Item) int { return a.Started.Compare(b.Started) })
	return alike, nil
}

// isFirstOfItsKind is true of most writes, and spares those a query for each unfinished program.
func isFirstOfItsKind(ctx context.Context, store Store, own history.Item) bool {
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	page, err := store.Items(ctx, history.Query{Write: own.Meta.Write, Limit: 1})
	return err == nil && page.Earlier == "" && len(page.Items) == 1 && page.Items[0].ID == own.ID
}

// rememberedOf returns the outlines of a program's writes with one digest. Their
// hour counts from the program's end, as a pause may have come between.
func rememberedOf(ctx context.Context, store Store, program, digest string) (made []history.Item, err error) {
	err = history.Each(ctx, store, history.Query{ParentID: program, Write: digest}, func(item history.Item) {
		made = append(made, history.Outline(item))
	})
	if err != nil || made == nil {
		return nil, err
	}
	item, err := history.Find(ctx, store, program)
	switch {
	case errors.Is(err, history.ErrNotFound):
		return made, nil
	case err != nil || !item.Ended.IsZero() && time.Since(item.Ended) > remembered:
		return nil, err
	}
	return made, nil
}

func (m *Memory) join(ctx context.Context) (unfinished, error) {
	if m.IsPreview {
		return m.Scope.read(ctx)
	}
	m.hasJoined.Store(true)
	return m.Scope.join(ctx, m.Program)
}

// Keep is for a program that has failed or paused. Its writes may be over an hour
// old by now, or be another session's.
func (m *Memory) Keep(ctx context.Context, calls []history.Item) (err error) {
	if slices.ContainsFunc(calls, history.Item.HadEffect) {
		_, err = m.join(context.WithoutCancel(ctx))
	}
	return err
}

// Forget is for a program whose success the model has heard of. It also leaves the
// other scopes, in which it was listed before a pause.
func (m *Memory) Forget(ctx context.Context, calls []history.Item, others ...Scope) (err error) {
	if !m.hasJoined.Load() {
		return nil
	}
	ctx, cancel := guard.StoreContext(ctx) // one for all, as it goes on after a failure
	defer cancel()
	settled := map[string]string{}
	for _, call := range calls {
		if call.Meta.Repeats != "" && call.Status != starhost.StatusDenied && call.Status != starhost.StatusCancelled {
			earlier, _ := history.Find(ctx, m.Scope.store, call.Meta.Repeats) // one that is gone is settled all the same
			settled[call.Meta.Repeats] = earlier.Meta.ParentItemID
		}
	}
	for _, scope := range append(others, m.Scope) {
		err = errors.Join(err, scope.leave(ctx, m.Program, settled))
	}
	return err
}
