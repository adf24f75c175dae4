package bridge_test

import (
	"flag"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/conformance/recorded"
	"github.com/codemode/codemode/starhost"
)

var runaways = flag.Bool("runaways", false, "run the runaway cases under the large profile, which takes minutes")

func TestRunawaysStopUnderTheLargeProfile(t *testing.T) {
	if !*runaways {
		t.Skip(".ci/large runs this")
	}
	limit := starhost.Large.Limits()[starhost.MemoryBytes]
	for _, c := range readCases(t, "limits.jsonl") {
		if c.Want.Error == nil || c.Profile == starhost.Execute {
			continue
		}
		f := start(t, bridge.Options{Tools: recorded.Replay(c.Tools), Code: bridge.CodeOptions{Profile: starhost.Large, Worker: true, Limits: starhost.Limits{starhost.TimeoutMS: 20_000}}})
		began, peak := time.Now(), 0
		done := later(func() starhost.Receipt { return f.code(c.Source) })
		for ; len(done) == 0; time.Sleep(10 * time.Millisecond) {
			for _, pid := range workers() {
				kib, _ := strconv.Atoi(statusOf(pid, "VmHWM")) // it may just have ended
				peak = max(peak, kib<<10)
			}
		}
		receipt := <-done
		t.Logf("%s: %s after %v, at %d MiB", c.Name, kindOf(receipt), time.Since(began).Round(time.Millisecond), peak>>20)
		assert.NotContains(t, []starhost.Kind{starhost.InternalError, starhost.Cancelled}, kindOf(receipt), c.Name)
		assert.NotContains(t, string(receipt.JSON()), "killed", c.Name)
		assert.Less(t, peak, 3*limit, c.Name)
		f.host.Close()
	}
}
