package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

// maxProgress is how far a client's notifications may lag; more are dropped.
const maxProgress = 1024

const (
	// pulseInterval is how often an open request hears that it is not forgotten.
	pulseInterval = 5 * time.Second
	// lastEventTime bounds the wait for a turn's last event, which a journal that
	// fails never publishes.
	lastEventTime = time.Second
)

// A progressToken is a string or a number, as the SDK gives it, or nil.
type progressToken = any

// news is a step of a request's progress.
type news struct {
	message string
	// measured news has a server's own figures. The turn counts the rest itself.
	measured        bool
	progress, total float64
}

func (t *activeRequest) tell(n news) {
	select {
	case t.news <- n:
	default:
	}
}

// note keeps the changes of the turn's calls, and the turn's own end.
func (t *activeRequest) note(event bridge.Event) {
	switch {
	case event.Kind == bridge.TurnItem && event.Status.Final():
		close(t.told)
	case event.Kind == bridge.CallItem && event.Status != starhost.StatusPending && !t.direct:
		t.tell(news{message: strings.TrimSpace(event.Name+" "+event.Text) + ": " + string(event.Status)})
	}
}

// noteProgress keeps a server's progress. Among a program's many calls its
// figures could go backwards, so there they are only a part of the message.
func (t *activeRequest) noteProgress(tool string, params json.RawMessage) {
	p := jsontext.Find(params)
	number := func(name string) float64 { return gjson.Parse(p.Get(name).Raw()).Num }
	n := news{message: p.Get("message").Text(), measured: true, progress: number("progress"), total: number("total")}
	if !t.direct {
		figures := fmt.Sprint(n.progress)
		if n.total != 0 {
			figures += fmt.Sprint(" of ", n.total)
		}
		n = news{message: strings.TrimSpace(tool + ": " + figures + " " + n.message)}
	}
	t.tell(n)
}

// pulseStep is how far a pulse moves the progress of a direct call: enough to
// count, and too little to overtake its server's own figures.
const pulseStep = 1e-6

// A reporter sends the progress of one request, which must always grow.
type reporter struct {
	connection *connection
	request    job
	direct     bool
	last       news
	hasSent    bool
}

// reportProgress sends a request the progress of its work until stop, which waits
// for what there is to tell of work that is done.
func (c *connection) reportProgress(ctx context.Context, request job, t *activeRequest) (stop func()) {
	if request.token == nil {
		return func() {}
	}
	r := reporter{connection: c, request: request, direct: t.direct}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for pulse := time.Tick(pulseInterval); ; {
			select {
			case n := <-t.news:
				r.send(ctx, n)
			case <-pulse:
				r.send(ctx, news{message: "still running"})
			case <-stopping:
				r.sendRest(ctx, t)
				return
			}
		}
	}()
	return func() {
		if t.isDone() {
			select {
			case <-t.told:
			case <-time.After(lastEventTime):
			}
		}
		close(stopping)
		<-stopped
	}
}

func (r *reporter) sendRest(ctx context.Context, t *activeRequest) {
	for range len(t.news) {
		select {
		case n := <-t.news:
			r.send(ctx, n)
		default: // another request has taken it
		}
	}
}

func (r *reporter) send(ctx context.Context, n news) {
	if ctx.Err() != nil {
		return
	}
	switch {
	case !r.direct:
		n.progress = r.last.progress + 1
	case !n.measured:
		n.progress, n.total = r.last.progress+pulseStep, r.last.total
	case r.hasSent && n.progress <= r.last.progress:
		n.progress = r.last.progress + pulseStep
	}
	r.last, r.hasSent = n, true
	// A client that misses one still gets the result.
	_ = r.request.peer.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
		ProgressToken: r.request.token, Progress: n.progress, Total: n.total, Message: r.connection.session.Mask(n.message),
	})
}
