package readiness

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestASourceThatComesUpJustAsACallNeedsItIsNotWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, began := New("s_"), time.Now()
		source.Set(State{Down: true, Retry: func() {}})
		await := source.neededBy("s_echo")
		source.Set(State{HasTools: true, Retry: func() {}})
		await(t.Context())
		assert.Zero(t, time.Since(began))
	})
}
