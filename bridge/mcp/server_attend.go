package mcp

import (
	"context"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// lastEventTime bounds the wait for a turn's last event, which a journal that
	// fails never publishes.
	lastEventTime = time.Second
	// pulseInterval is how often an open request hears that it is not forgotten.
	pulseInterval = 5 * time.Second
	// lateAnswerRetry is the wait for a program to begin, once its early answer is due.
	lateAnswerRetry = 100 * time.Millisecond
	// maxRounds is how many questions may end one call's requests. Clients give up
	// at about ten, and the model then gets no receipt.
	maxRounds = 8
)

// attend serves a turn for the length of one request, whose end stops it. It
// returns the result, a question for a round trip, or the receipt so far.
func (c *connection) attend(ctx context.Context, request job, t *turn) (sdk.Result, error) {
	select {
	case <-t.done:
		if len(t.news) == 0 && t.programID != "" && request.programID == "" { // its end has been told already
			return c.finish(t)
		}
	default:
	}
	defer context.AfterFunc(ctx, t.stop)()
	reporter := reporter{connection: c, request: request, direct: t.direct}
	pulse := time.NewTicker(pulseInterval)
	defer pulse.Stop()
	early := newCountdown(c.server.options.Load().AnswerWithin, t.programID != "")
	defer early.hold()
	answered, returned := make(chan struct{}), make(chan struct{})
	defer close(returned)

	done, lastEvent := t.done, (<-chan time.Time)(nil)
	for {
		select {
		case q := <-t.questions:
			switch {
			case ctx.Err() != nil:
			case request.protocol < roundTrips:
				early.hold()
				go func() {
					elicit(ctx, request.peer, q)
					select {
					case answered <- struct{}{}:
					case <-returned:
					}
				}()
			case t.rounds.Add(1) > maxRounds:
				q.tooMany()
			default:
				return c.park(q, request.subject), nil
			}
		case <-answered:
			early.release()
		case <-early.timer.C:
			if result := c.answerEarly(t, request.protocol); result != nil && ctx.Err() == nil {
				return result, nil
			}
			early.start(lateAnswerRetry)
		case <-pulse.C:
			reporter.send(ctx, news{message: "still running"})
		case n := <-t.news:
			if n.last {
				return c.finish(t)
			}
			reporter.send(ctx, n)
		case <-done:
			if t.news == nil {
				return c.finish(t)
			}
			done, lastEvent = nil, time.After(lastEventTime)
		case <-lastEvent:
			return c.finish(t)
		}
	}
}

// A countdown is the time to a request's early answer. It stands still while a
// question is open. One goroutine owns it.
type countdown struct {
	timer *time.Timer
	isOn  bool
	holds int
	due   time.Time     // while it runs
	left  time.Duration // while it is held
}

func newCountdown(length time.Duration, applies bool) *countdown {
	c := &countdown{timer: time.NewTimer(length), isOn: applies && length > 0}
	c.timer.Stop()
	c.start(length)
	return c
}

func (c *countdown) start(left time.Duration) {
	if c.isOn {
		c.due = time.Now().Add(left)
		c.timer.Reset(left)
	}
}

func (c *countdown) hold() {
	if c.holds == 0 {
		c.left = time.Until(c.due)
		c.timer.Stop()
	}
	c.holds++
}

func (c *countdown) release() {
	c.holds--
	if c.holds == 0 {
		c.start(c.left)
	}
}
