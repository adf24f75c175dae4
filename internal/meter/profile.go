package meter

import (
	"context"
	"sync/atomic"
)

// A Profile counts a run's operations by the line of its source. It travels in
// a context, so that the engine's API need not promise it.
type Profile map[int]int

type profileKey struct{}

// WithProfile asks the run that gets the context to fill p.
func WithProfile(ctx context.Context, p Profile) context.Context {
	return context.WithValue(ctx, profileKey{}, p)
}

// ProfileOf returns the profile that was asked for, or nil.
func ProfileOf(ctx context.Context) Profile {
	p, _ := ctx.Value(profileKey{}).(Profile)
	return p
}

// A Share is the part of a block's operations that one statement takes.
type Share struct {
	// At is the statement's offset in the program's text. It is 0 for work that is
	// done for whatever is running.
	At         int
	Operations int
}

type watcher struct {
	see      func(Share)
	reported uint64
}

// Watch has see called for every charge from now on.
func (m *Meter) Watch(see func(Share)) {
	m.watcher = &watcher{see: see, reported: m.spent}
	atomic.StoreUint64(&m.reviewAt, 0)
}

// report tells of the charge that has brought the count to spent. The block is
// nil if the charge was for other work.
func (w *watcher) report(spent uint64, b *Block) {
	rest := Share{Operations: int(spent - w.reported)}
	w.reported = spent
	if b != nil {
		for _, share := range b.Shares {
			w.see(share)
			rest = Share{share.At, rest.Operations - share.Operations}
		}
	}
	w.see(rest)
}
