package mcp_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// running is false of a zombie too, which an orphan is until init reaps it.
func running(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestCloseLeavesNoProcess(t *testing.T) {
	t.Parallel()
	g := behind(t, fake("shop", "shop"))
	server, helper := g.output("shop_pid", `{}`), g.output("shop_spawn", `{}`)
	assert.True(t, running(server) && running(helper))
	g.upstream.Close()
	assert.NoDirExists(t, "/proc/"+server)
	eventually(t, func() bool { return !running(helper) })
}
