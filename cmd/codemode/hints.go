package main

import (
	"strings"

	"github.com/codemode/codemode/starhost"
)

// limitFlags has, for each kind of error that a limit gives, how to raise that limit.
var limitFlags = map[starhost.Kind]string{
	starhost.TimeoutExceeded:        "--limit timeout_ms=N",
	starhost.OperationLimitExceeded: "--limit operations=N",
	starhost.MemoryLimitExceeded:    "--limit memory_bytes=N",
	starhost.ToolCallLimitExceeded:  "--limit tool_calls=N",
	starhost.ValueLimitExceeded:     "--limit NAME=N",
}

// withCommandHints adds the cures that only the command's user has, if they fit.
func withCommandHints(receipt starhost.Receipt, profile starhost.Profile, outputBytes int) starhost.Receipt {
	if receipt.Error == nil {
		return receipt
	}
	failure := *receipt.Error
	switch flag, isLimit := limitFlags[failure.Kind]; {
	case failure.Kind == starhost.Paused:
		failure.Hint = "codemode approve " + receipt.ID + " (or reject) answers its waiting calls, and codemode resume " + receipt.ID + " goes on."
	case isLimit && profile == starhost.Code:
		failure.Hint += " For work of real size, use --profile large, or " + flag + "."
	case isLimit:
		failure.Hint += " " + flag + " raises the limit."
	}
	failure.Hint = strings.TrimSpace(failure.Hint)
	hinted := receipt
	hinted.Error = &failure
	if len(hinted.JSON()) > outputBytes {
		return receipt
	}
	return hinted
}
