package child

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{HideWindow: true} }

// terminate ends the process and its descendants; if that fails, Stop kills it.
func terminate(p *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
}

// sweep does nothing: a process that has exited has no tree to follow.
func sweep(*os.Process) {}
