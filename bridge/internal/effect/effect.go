// Package effect keeps a call that may change something from being given up
// before its outcome is known, so that a cancelled call never had an effect.
package effect

import (
	"context"
	"time"
)

// grace is a little longer than the host waits before it abandons a call.
const grace = 5500 * time.Millisecond

// Outlast returns the context for a request that is about to be sent. It ends
// only when the host has abandoned the call, some seconds after ctx.
func Outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
