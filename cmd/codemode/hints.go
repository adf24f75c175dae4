package main

import (
	"strings"

	"github.com/codemode/codemode/internal/lazy"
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

var onRepeatAsFlag = strings.NewReplacer(`on_repeat: "skip"`, "--on-repeat skip", `on_repeat: "run"`, "--on-repeat run")

// allowingRule is the hint for a call that no rule asks about, and that nobody could approve.
var allowingRule = lazy.Regexp(`The user can allow it with the rule \{ tool = "([\w-]+)", action = "allow" \}\.`)

// flagHint returns the hint of a receipt's error in the words of the command.
func flagHint(receipt *starhost.Receipt) string {
	if receipt.Error.Kind == starhost.Paused {
		return "codemode approve " + receipt.ID + " (or reject) answers its waiting calls, and codemode resume " + receipt.ID + " goes on."
	}
	return allowingRule().ReplaceAllString(onRepeatAsFlag.Replace(receipt.Error.Hint), "$0 For one run, add --allow $1.")
}

// commandHint is flagHint with the cures that only a program run here has.
func commandHint(receipt *starhost.Receipt) string {
	if receipt.Error == nil {
		return ""
	}
	if flag, isLimit := limitFlags[receipt.Error.Kind]; isLimit {
		return strings.TrimSpace(flagHint(receipt) + " " + flag + " raises the limit.")
	}
	return flagHint(receipt)
}
