package bridge

import (
	"context"
	"fmt"
	"runtime/debug"
)

// A panicError is a panic in the daemon's code.
type panicError struct {
	value string
	stack []byte
}

func (e *panicError) Error() string { return "panic: " + e.value }

// guarded calls the daemon's code, and turns its panic into an error.
func guarded[T any](f func() (T, error)) (value T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = &panicError{fmt.Sprint(r), debug.Stack()}
		}
	}()
	return f()
}

// guardedStep is guarded for code that has no result.
func guardedStep(f func() error) error {
	_, err := guarded(func() (struct{}, error) { return struct{}{}, f() })
	return err
}

// detached is guarded for code that may hang: it is left behind when ctx ends.
func detached[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var (
		value, none T
		err         error
		done        = make(chan struct{})
	)
	go func() {
		defer close(done)
		value, err = guarded(f)
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
