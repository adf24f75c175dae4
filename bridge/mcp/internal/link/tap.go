package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/codemode/codemode/bridge/mcp/internal/lines"
)

// A tap catches the answer to one request on its way to the SDK, which decodes
// data and schemas into Go's maps and floats, and so loses the order of keys
// and the digits of a long number. It travels in the request's context.
type tap struct {
	mu   sync.Mutex
	text []byte // a message, or a stream of server-sent events
}

type tapKey struct{}

func tapOf(ctx context.Context) *tap {
	t, _ := ctx.Value(tapKey{}).(*tap)
	return t
}

func (t *tap) add(text []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.text)+len(text) > lines.MaxBytes {
		return lines.ErrTooLong
	}
	t.text = append(t.text, text...)
	return nil
}

// result returns the result of the answer, or nil if none has come.
func (t *tap) result() json.RawMessage {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text
	t.text = nil
	if result := resultOf(text); result != nil {
		return result
	}
	var data []byte
	for line := range bytes.Lines(text) {
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, value...)
		} else if len(bytes.TrimSpace(line)) == 0 {
			if result := resultOf(data); result != nil {
				return result
			}
			data = nil
		}
	}
	return resultOf(data)
}

func resultOf(message []byte) json.RawMessage {
	var answer struct{ Result json.RawMessage }
	if json.Unmarshal(message, &answer) != nil || string(answer.Result) == "null" {
		return nil
	}
	return answer.Result
}

var errFlood = errors.New("it floods its output with what nobody asked for")

// An allowance bounds what a server sends unasked, which the SDK would queue
// without end: 16 MiB at once, and 1 MiB a second after that.
type allowance struct{ bucket *rate.Limiter }

func newAllowance() allowance { return allowance{rate.NewLimiter(1<<20, lines.MaxBytes)} }

func (a allowance) spend(size int) error {
	const least = 256 // what even an empty line costs to handle
	if !a.bucket.AllowN(time.Now(), max(size, least)) {
		return errFlood
	}
	return nil
}
