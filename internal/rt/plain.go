package rt

import "context"

type plainKey struct{}

// WithPlainCode asks that a program be translated without the pass that shortens
// its code. It travels in a context, so that no API need promise it.
func WithPlainCode(ctx context.Context) context.Context {
	return context.WithValue(ctx, plainKey{}, true)
}

// IsPlain reports whether that was asked.
func IsPlain(ctx context.Context) bool { return ctx.Value(plainKey{}) != nil }
