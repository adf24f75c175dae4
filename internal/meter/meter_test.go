package meter_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/meter"
)

func workUntilHalted(t *testing.T, m *meter.Meter) {
	assert.PanicsWithValue(t, meter.Halt{}, func() {
		for {
			m.Work(1)
		}
	})
}

func TestAChoreDoesNotMoveTheLimit(t *testing.T) {
	m, chores := meter.New(1e6, math.MaxInt), 0
	m.Repeat(func() { chores++ })
	workUntilHalted(t, m)
	assert.Equal(t, 1_000_000, m.Operations())
	assert.Equal(t, 7, chores)
}

func TestAStopDuringAChoreHaltsAtTheNextCharge(t *testing.T) {
	m, stoppedAt := meter.New(1e6, math.MaxInt), 0
	m.Repeat(func() {
		stoppedAt = m.Operations()
		m.Stop(diag.Errorf(diag.TimeoutExceeded, "late"))
	})
	workUntilHalted(t, m)
	assert.Equal(t, stoppedAt+1, m.Operations())
}
