//go:build !linux

package worker

import (
	"os"
	"os/exec"
)

func cacheBinaryInHugePages() {}

func startProcess(cmd *exec.Cmd) error { return cmd.Start() }

func input() *os.File { return os.Stdin }
