package saved

import (
	"context"

	"github.com/codemode/codemode/bridge/internal/guard"
)

// A visit lets one goroutine at a time use a store. Unlike a lock, the wait for it ends with a context.
type visit chan struct{}

func newVisit() visit { return make(visit, 1) }

func (v visit) do(ctx context.Context, work func(context.Context) error) error {
	return guard.Store(ctx, func(ctx context.Context) error {
		select {
		case v <- struct{}{}:
			defer func() { <-v }()
			return work(ctx)
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}
