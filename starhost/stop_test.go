//go:build unix

package starhost_test

import (
	"context"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/starhost"
)

// cpuTime is that of the process. Unlike the clock, it stands still while a busy
// machine runs something else.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestRunawaysStopPromptly(t *testing.T) {
	const promised, attempts = 50 * time.Millisecond, 10
	spentAfterCancel := func(source string) time.Duration {
		ctx, cancel := context.WithCancel(t.Context())
		cancelledAt := make(chan time.Duration, 1)
		time.AfterFunc(promised, func() {
			cancelledAt <- cpuTime()
			cancel()
		})
		receipt := starhost.Run(ctx, source, starhost.Options{Dialect: starhost.Standard, Limits: roomy})
		end := cpuTime()
		require.Equal(t, starhost.Cancelled, receipt.Error.Kind, source)
		return end - <-cancelledAt
	}
	for name, source := range runaways {
		// The collector's time counts too, so one attempt may be late by chance.
		spent := spentAfterCancel(source)
		for i := 1; i < attempts && spent > promised; i++ {
			spent = spentAfterCancel(source)
		}
		assert.LessOrEqual(t, spent, promised, name)
	}
}
