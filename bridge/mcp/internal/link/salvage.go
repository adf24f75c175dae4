package link

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/internal/lazy"
)

// echoTime is how long a broken answer waits for a whole one, in case it was
// only a server's log of what it is about to send.
const echoTime = 100 * time.Millisecond

var (
	messageStart = lazy.Regexp(`\{\s*"(?:jsonrpc|id|result|error|method|params)"\s*:`)
	// answerEnd is how an answer ends whose ID comes last, as the TypeScript SDK writes it.
	answerEnd = lazy.Regexp(`\},\s*(?:"jsonrpc":\s*"2\.0",\s*"id":\s*(\d+)|"id":\s*(\d+),\s*"jsonrpc":\s*"2\.0")\}$`)
)

// salvage looks for messages in what is not JSON, such as those behind a
// byte-order mark, or behind a line of a log that has no end. If an answer is
// itself broken, its request fails. It reports whether it found an answer.
func (l *Link) salvage(text []byte, s *session, origin *exchange) (asked bool) {
	const maxBroken = 8 // each may cost a pass over the rest of the text
	for rest, broken := text, 0; broken < maxBroken; {
		start := messageStart().FindIndex(rest)
		if start == nil {
			break
		}
		var whole json.RawMessage
		if err := json.NewDecoder(bytes.NewReader(rest[start[0]:])).Decode(&whole); err != nil {
			m := gjson.ParseBytes(rest[start[0]:]) // which reads past most faults
			if x := cmp.Or(l.find(m.Get("id")), origin); x != nil && !m.Get("method").Exists() {
				failBroken(x, origin, err)
				return true
			}
			rest, broken = rest[start[1]:], broken+1
			continue
		}
		// What follows a broken start may be a result's data, which must not ask or tell anything.
		m := outline(whole)
		if method := m.Get("method"); !method.Exists() || broken == 0 && isServersOwn(method.Text()) {
			asked = l.dispatch(m, s, origin) || asked
		}
		rest = rest[start[0]+len(whole):]
	}
	return asked || l.failSplit(text)
}

// isServersOwn tells a server's request or notification from its log of one of ours.
func isServersOwn(method string) bool {
	switch method {
	case "ping", "elicitation/create", "sampling/createMessage", "roots/list":
		return true
	case "notifications/cancelled":
		return false
	default:
		return strings.HasPrefix(method, "notifications/")
	}
}

// failSplit fails the request whose answer ends in this line, and began in another.
func (l *Link) failSplit(line []byte) bool {
	const endBytes = 80
	end := answerEnd().FindSubmatch(line[max(len(line)-endBytes, 0):])
	if end == nil || bytes.Contains(line, []byte(`"method"`)) {
		return false
	}
	x := l.find(gjson.Parse(string(end[1]) + string(end[2])))
	if x != nil {
		failBroken(x, nil, errors.New("the end of a line is in the middle of it"))
	}
	return x != nil
}

func failBroken(x, origin *exchange, fault error) {
	failure := fmt.Errorf("its answer is not valid JSON (%w), though the call may have taken effect", fault)
	if x == origin {
		x.end(failure)
	}
	time.AfterFunc(echoTime, func() { x.end(failure) })
}

// An indented gathers a message that a server has printed over many lines.
type indented struct {
	text  []byte
	depth int // of the brackets that are open; 0 between messages
}

// add takes a line with no space around it, and returns all the lines if it is the last.
func (in *indented) add(line []byte) (whole []byte) {
	if len(line) == 0 || in.depth == 0 && string(line) != "{" {
		return nil
	}
	if line[0] == '{' && len(line) > len("{},") || len(in.text)+len(line) > MaxBytes { // so those before it were a log's
		*in = indented{}
		return nil
	}
	in.text = append(append(in.text, line...), '\n')
	if line[0] == '}' || line[0] == ']' {
		in.depth--
	}
	if last := line[len(line)-1]; last == '{' || last == '[' {
		in.depth++
	}
	if in.depth == 0 {
		whole, in.text = in.text, nil
	}
	return whole
}
