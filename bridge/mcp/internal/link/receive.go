package link

import (
	"cmp"
	"errors"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
)

// outlined is how many levels of a message are found as it is checked: the message, its
// result, that one's content, a block, and the block's text.
const outlined = 5

// receive takes over a message or a batch, or what a server wrote in place of one.
// origin is the request on whose own stream it came, if any.
func (l *Link) receive(text []byte, s *session, origin *exchange) {
	text = asUTF8(text)
	asked := false
	switch m, err := jsontext.Outline(text, outlined); {
	case err != nil:
		asked = l.salvage(text, s, origin)
	case m.Kind() == jsontext.Array:
		for element := range m.Elements() {
			asked = l.dispatch(outline(element.Bytes()), s, origin) || asked
		}
	default:
		asked = l.dispatch(m, s, origin)
	}
	if !asked && !l.unasked.spend(len(text)) {
		l.end(errFlood)
	}
}

func outline(valid []byte) jsontext.Value {
	m, _ := jsontext.Outline(valid, outlined) // it is valid
	return m
}

// loosely returns a value that has no members for reading as whatever type is wanted, such as an ID of "1" as 1.
func loosely(v jsontext.Value) gjson.Result { return gjson.Parse(v.Raw()) }

// dispatch reports whether the message answers an open request.
func (l *Link) dispatch(m jsontext.Value, s *session, origin *exchange) bool {
	switch method := m.Get("method").Text(); {
	case method == "":
		return l.settle(m, origin)
	case m.Get("id").IsSet():
		l.serve(m, s, origin)
	default:
		l.hear(method, m.Get("params"), origin)
	}
	return false
}

func (l *Link) settle(m jsontext.Value, origin *exchange) bool {
	result, failure := m.Get("result"), m.Get("error")
	x := l.find(loosely(m.Get("id")))
	if !m.Get("id").IsSet() && failure.Exists() { // the server could not tell which request it refuses
		x = origin
		if x == nil && loosely(failure.Get("code")).Int() == codeParseError {
			x = l.onlyOpen()
		}
	}
	switch {
	case x == nil || !result.Exists() && !failure.Exists() && !m.Get("jsonrpc").Exists(): // as a line of a log in JSON
		return false
	case failure.IsSet():
		x.end(refusalOf(failure))
	case !result.IsSet():
		x.end(errors.New("its answer has no result"))
	default:
		x.succeed(result)
	}
	return true
}

func refusalOf(failure jsontext.Value) *mcpwire.Refusal {
	return &mcpwire.Refusal{
		Code:    loosely(failure.Get("code")).Int(),
		Message: cmp.Or(failure.Get("message").Text(), loosely(failure).String()),
		Data:    failure.Get("data").Bytes(),
	}
}

func (l *Link) find(id gjson.Result) *exchange {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.open[id.Int()]
}

func (l *Link) onlyOpen() *exchange {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, x := range l.open {
		if len(l.open) == 1 {
			return x
		}
	}
	return nil
}

// hear takes a notification.
func (l *Link) hear(method string, params jsontext.Value, origin *exchange) {
	switch method {
	case "notifications/progress":
		if x := l.find(loosely(params.Get("progressToken"))); x != nil && x.Caller != nil && x.Caller.Progress != nil {
			x.Caller.Progress(params.Bytes())
		}
	case "notifications/cancelled":
		l.withdraw(params.Get("requestId").Raw())
	case "notifications/subscriptions/acknowledged":
		id := params.Get("_meta").Get("io.modelcontextprotocol/subscriptionId")
		if x := cmp.Or(origin, l.find(loosely(id))); x != nil && x.acknowledged != nil {
			x.acknowledged()
		}
	default:
		l.listener(method, params.Bytes())
	}
}

var errFlood = errors.New("it floods its output with what nobody asked for")

// An allowance bounds what a server sends unasked: 16 MiB at once, and 1 MiB a
// second after that.
type allowance struct{ bucket *rate.Limiter }

func newAllowance() allowance { return allowance{rate.NewLimiter(1<<20, 16<<20)} }

// spend takes a longer message for one of 1 MiB, as it may be the late answer to
// a request that was cancelled.
func (a allowance) spend(size int) bool {
	const least, most = 256, 1 << 20 // even an empty line costs something to handle
	return a.bucket.AllowN(time.Now(), min(max(size, least), most))
}
