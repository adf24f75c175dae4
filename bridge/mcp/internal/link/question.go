package link

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
)

const (
	// maxQuestions is how many requests of its own a server may have open.
	maxQuestions = 256
	// doubtTime is how long a server is taken to be at a request that was given up.
	doubtTime = 10 * time.Minute
)

var errNobody = errors.New("there is nobody to ask: the client cannot elicit, or the question belongs to no one client's call")

// serve answers a request of the server's.
func (l *Link) serve(request jsontext.Value, s *session, origin *exchange) {
	id := request.Get("id").Raw()
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.questions) >= maxQuestions || l.questions[id] != nil {
		return
	}
	causes := []*exchange{origin}
	if request.Get("method").Text() == "roots/list" { // which belongs to no call
		causes = nil
	} else if origin == nil {
		causes = l.possibleCauses()
	}
	ctx, cancel := context.WithCancel(l.life)
	l.questions[id] = cancel
	var caller *Caller
	if len(causes) > 0 {
		caller = causes[0].Caller
		go cancelAfterAll(ctx, causes, cancel)
	}
	go func() {
		defer l.withdraw(id)
		_ = l.carrier.send(l.life, message{text: encode(l.answer(ctx, caller, request)), session: s}) // a server that is gone needs none
	}()
}

// closeExchange forgets a request that has ended, but for the doubt that it leaves.
func (l *Link) closeExchange(x *exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, x.id)
	if x.Caller == nil || x.unrun.Load() || len(x.result) > 0 || errors.As(context.Cause(x.open), new(*mcpwire.Refusal)) {
		return
	}
	maps.DeleteFunc(l.unanswered, func(_ string, at time.Time) bool { return time.Since(at) > doubtTime })
	l.unanswered[x.Caller.Session] = time.Now()
}

// possibleCauses returns the open calls, newest first, if they and those that were lately
// given up are all of one session. Otherwise a question that names none could reach the wrong user.
func (l *Link) possibleCauses() (causes []*exchange) {
	for _, x := range l.open {
		if x.Caller == nil {
			continue
		}
		if len(causes) > 0 && causes[0].Caller.Session != x.Caller.Session {
			return nil
		}
		causes = append(causes, x)
	}
	for session, at := range l.unanswered {
		if len(causes) > 0 && session != causes[0].Caller.Session && time.Since(at) <= doubtTime {
			return nil
		}
	}
	slices.SortFunc(causes, func(a, b *exchange) int { return int(b.id - a.id) })
	return causes
}

// cancelAfterAll withdraws a question when no call that could have caused it is left.
func cancelAfterAll(ctx context.Context, causes []*exchange, cancel context.CancelFunc) {
	defer cancel()
	for _, x := range causes {
		select {
		case <-x.open.Done():
		case <-ctx.Done():
		}
	}
}

func (l *Link) withdraw(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cancel := l.questions[id]; cancel != nil {
		cancel()
		delete(l.questions, id)
	}
}

// A reply answers a request of the server's.
type reply struct {
	Version string           `json:"jsonrpc"`
	ID      json.RawMessage  `json:"id"`
	Result  json.RawMessage  `json:"result,omitempty"`
	Error   *mcpwire.Refusal `json:"error,omitempty"`
}

func (l *Link) answer(ctx context.Context, caller *Caller, request jsontext.Value) reply {
	response := reply{Version: "2.0", ID: request.Get("id").Bytes(), Result: json.RawMessage("{}")}
	if request.Get("method").Text() == "ping" {
		return response
	}
	var err error
	if response.Result, err = l.ask(ctx, caller, request); err != nil && !errors.As(err, &response.Error) {
		response.Error = &mcpwire.Refusal{Code: codeInternalError, Message: err.Error()}
	}
	return response
}

// ask puts a server's question, with its method and params, to the caller.
func (l *Link) ask(ctx context.Context, caller *Caller, question jsontext.Value) (json.RawMessage, error) {
	method := question.Get("method").Text()
	if method == "roots/list" && l.abilities.Roots != nil {
		return l.abilities.Roots(ctx)
	}
	if method != "elicitation/create" {
		return nil, &mcpwire.Refusal{Code: codeMethodNotFound, Message: fmt.Sprintf("codemode does not pass on %q", method)}
	}
	if caller == nil || caller.Ask == nil {
		return nil, errNobody
	}
	return caller.Ask(ctx, question.Get("params").Bytes())
}
