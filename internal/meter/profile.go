package meter

import "context"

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
