// Package guard calls a daemon's own code, so that its panic or its hanging costs
// one call and no more.
package guard

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"
)

// A Panic is a panic in the daemon's code.
type Panic struct {
	Value string
	Stack []byte
}

func (e *Panic) Error() string { return "panic: " + e.Value }

// Call calls the daemon's code, and turns its panic into an error.
func Call[T any](f func() (T, error)) (value T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = &Panic{fmt.Sprint(r), debug.Stack()}
		}
	}()
	return f()
}

// Do is Call for code that has no result.
func Do(f func() error) error {
	_, err := Call(func() (struct{}, error) { return struct{}{}, f() })
	return err
}

// Detached is Call for code that may hang: it is left behind when ctx ends.
func Detached[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var (
		value, none T
		err         error
		done        = make(chan struct{})
	)
	go func() {
		defer close(done)
		value, err = Call(f)
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// storeTimeout bounds each use of a store.
const storeTimeout = 30 * time.Second

// StoreContext returns the context for one use of a store.
func StoreContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, storeTimeout)
}

// Store is Do for code that uses a store, under a [StoreContext].
func Store(ctx context.Context, f func(context.Context) error) error {
	ctx, cancel := StoreContext(ctx)
	defer cancel()
	return Do(func() error { return f(ctx) })
}
