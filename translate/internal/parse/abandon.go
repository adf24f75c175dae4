package parse

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/codemode/codemode/internal/diag"
)

const (
	// quickBytes is how much goja's parser reads in about 10 ms.
	quickBytes = 256 << 10
	// maxAbandoned bounds the parses that still run for nobody.
	maxAbandoned = 4
)

var abandoned atomic.Int32

// isQuick reports whether goja is sure to finish soon. It reads an arrow's
// parameter list twice, and at worst what follows a yield. The count is of raw
// text, since after an error goja takes strings and comments for code.
func isQuick(code string) bool {
	rereadings := strings.Count(code, "yield")
	for before, rest, found := strings.Cut(code, "=>"); found; before, rest, found = strings.Cut(rest, "=>") {
		if !endsInPlainParameters(strings.TrimRight(before, " ")) {
			rereadings++
		}
	}
	return len(code) <= quickBytes>>rereadings
}

// endsInPlainParameters reports whether text ends in a name, or in parentheses
// that hold no arrow however they are read: no end of a string or of a comment.
func endsInPlainParameters(text string) bool {
	isLetter := func(c rune) bool { return c <= 'z' && c != '\\' && inName(byte(c)) }
	list, isList := strings.CutSuffix(text, ")")
	if !isList {
		return text != "" && isLetter(rune(text[len(text)-1]))
	}
	return strings.HasSuffix(strings.TrimRightFunc(list, func(c rune) bool { return isLetter(c) || strings.ContainsRune(" ,.:[]{}", c) }), "(")
}

// Abandonable runs a parser or a compiler, which cannot be cancelled, and stops
// waiting for it when ctx ends.
func Abandonable[T any](ctx context.Context, parse func() (*T, *diag.Error)) (*T, *diag.Error) {
	if ctx.Err() != nil {
		return nil, cancelled()
	}
	if abandoned.Load() >= maxAbandoned {
		return nil, diag.Errorf(diag.ParseError, "The parser is still busy with earlier programs that ran out of time").
			WithHint("Try again shortly, or send a short program in plain JavaScript.")
	}
	var (
		program *T
		failure *diag.Error
		decided atomic.Bool // by the parse's end or by ctx's, whichever is first
	)
	done := make(chan struct{})
	go func() {
		defer func() {
			if recovered := recover(); recovered != nil {
				program, failure = nil, diag.Errorf(diag.InternalError, "codemode failed to read this program: %.200v", recovered)
			}
			if decided.Swap(true) {
				abandoned.Add(-1)
			}
			close(done)
		}()
		reserveStack(0)
		program, failure = parse()
	}()
	select {
	case <-done:
		return program, failure
	case <-ctx.Done():
		if !decided.Swap(true) {
			abandoned.Add(1)
		}
		return nil, cancelled()
	}
}

// reserveStack grows a new goroutine's stack at once, while it is empty. The
// parser's deep calls would have Go copy it four times.
//
//go:noinline
func reserveStack(i int) byte {
	var frame [48 << 10]byte
	return frame[i]
}

func cancelled() *diag.Error {
	return diag.Errorf(diag.Cancelled, "The program was stopped while it was being parsed")
}
