package link

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/codemode/codemode/bridge/internal/effect"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/lines"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/internal/secret"
	"github.com/codemode/codemode/bridge/internal/web"
	"github.com/codemode/codemode/internal/lazy"
)

const (
	sessionHeader   = "Mcp-Session-Id"
	lastEventHeader = "Last-Event-Id"
	eventStream     = "text/event-stream"
	// goodbyeTime is how long a server gets to hear that its session has ended.
	goodbyeTime = time.Second
	// maxResumptions is how often in a row an answer's stream may fail to open again.
	maxResumptions = 5
	// leastIDBytes is the length from which a text is not a session's ID by chance.
	leastIDBytes = 8
)

// Dial connects to a server over streamable HTTP or, if it turns that away as a
// server of the older transport does, over SSE. No error holds the URL's path or
// query, or the session's ID.
func Dial(ctx context.Context, endpoint *url.URL, credentials web.Credentials, client Client) (*Link, error) {
	l := newLink(ctx, client)
	l.carrier = &remote{l, endpoint, l.awaited(credentials)}
	err := l.discover(ctx)
	if err != nil && l.Err() == nil && !hasStatus(err, http.StatusUnauthorized) {
		err = l.initialize(ctx)
	}
	if err == nil {
		return l, nil
	}
	l.Close()
	if !hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed) {
		return nil, err
	}
	l, older := DialSSE(ctx, endpoint, credentials, client)
	if older == nil || hasStatus(older, http.StatusUnauthorized) {
		return l, older
	}
	return nil, fmt.Errorf("%w; check its URL", err)
}

// A remote carries a session over streamable HTTP, where each request has a
// stream of its own and fails by itself.
type remote struct {
	link        *Link
	endpoint    *url.URL
	credentials web.Credentials
}

// do returns a response that is a success, or else an error.
func (r *remote) do(ctx context.Context, method string, m message) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, r.endpoint.String(), bytes.NewReader(m.text))
	if err != nil {
		return nil, Unrun{web.Cause(err)}
	}
	maps.Copy(request.Header, m.header)
	request.Header.Set("Accept", eventStream)
	if method == http.MethodPost {
		request.Header.Set("Accept", "application/json, "+eventStream)
		request.Header.Set("Content-Type", "application/json")
	}
	if m.session.protocol != "" {
		request.Header.Set("Mcp-Protocol-Version", m.session.protocol)
	}
	if m.session.id != "" {
		request.Header.Set(sessionHeader, m.session.id)
	}
	response, err := web.Client{Credentials: r.credentials, Leave: m.session.leave(request.Header)}.Do(request)
	switch {
	case err != nil && web.Unsent(err):
		return nil, Unrun{fmt.Errorf("it cannot be reached: %w", err)}
	case effect.IsPossible(err):
		return nil, fmt.Errorf("it cannot be reached, or hung up on a request that may have taken effect: %w", err)
	case err != nil:
		return nil, turnedAway{err}
	case response.StatusCode >= http.StatusMultipleChoices:
		defer response.Body.Close()
		return nil, r.statusError(response, m.session)
	}
	return response, nil
}

// leave gives a request that is redirected to another origin the protocol's headers,
// but the session's ID only if it came from there.
func (s *session) leave(header http.Header) func(*http.Request) {
	return func(next *http.Request) {
		isIssuer := s.issuer != nil && web.SameOrigin(s.issuer, next.URL)
		for name, values := range header {
			if isIssuer && (name == sessionHeader || name == lastEventHeader) || name != sessionHeader && strings.HasPrefix(name, "Mcp-") {
				next.Header[name] = values
			}
		}
	}
}

func (r *remote) statusError(response *http.Response, s *session) error {
	failed := &StatusError{Status: response.StatusCode, Header: response.Header}
	if failed.Status == http.StatusNotFound && s.id != "" {
		failed.inside = errForgotten
		return failed
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status says enough without it
	body = asUTF8(body)
	if failure := jsontext.Find(body, "error"); failure.Get("code").Kind() == jsontext.Number {
		failed.inside = refusalOf(failure)
		failed.detail = failed.inside.Error()
	} else if mediaType(response) != "text/html" { // a page says no more than its status, at length
		failed.detail = string(bytes.TrimSpace(body))
	}
	if s.id != "" && saysForgotten(failed.Status, body) {
		failed.inside = errForgotten
	}
	for _, private := range []string{r.endpoint.RawQuery, r.endpoint.Path} {
		if len(private) > len("/messages/") { // a shorter one holds no key
			failed.detail = strings.ReplaceAll(failed.detail, private, "…")
		}
	}
	failed.detail = secret.Clip(s.hideID(failed.detail), detailBytes)
	return failed
}

// unknownSession is what servers that follow the SDKs' examples say in place of a 404.
var unknownSession = lazy.Regexp(`(?i)(no valid|invalid|unknown|expired)( or \w+)? (mcp-)?session[ _-]?id|server not initialized`)

// saysForgotten is strict, as the request will be sent again: it takes no tool's
// own complaint, such as one about a browser's session.
func saysForgotten(status int, body []byte) bool {
	return status == http.StatusBadRequest && unknownSession().Match(body) ||
		status == http.StatusGone && bytes.Contains(bytes.ToLower(body), []byte("session"))
}

// hideID takes the session's ID out of a server's message.
func (s *session) hideID(text string) string {
	if s.id == "" {
		return text
	}
	return strings.ReplaceAll(text, s.id, "…")
}

// hideInFailure takes the session's ID out of a tool's result, if that is an error.
func (s *session) hideInFailure(result jsontext.Value) jsontext.Value {
	if len(s.id) < leastIDBytes || !isFailure(result) {
		return result
	}
	return outline(jsontext.Rewrite(result.Bytes(), func(token jsontext.Token) string { return s.hideID(token.Text) }))
}

func mediaType(response *http.Response) string {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // one that is not valid is none
	return kind
}

func (r *remote) send(ctx context.Context, m message) error {
	response, err := r.do(ctx, http.MethodPost, m)
	isOther := func(x *exchange) bool { return x != m.exchange }
	if unrun := new(Unrun); errors.As(err, unrun) && ctx.Err() == nil && !r.link.hasCall(isOther) {
		r.link.endUnrun(m.exchange, *unrun)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	x := m.exchange
	if x == nil {
		return nil
	}
	if x.Method == "initialize" {
		m.session.id = response.Header.Get(sessionHeader)
		m.session.issuer = response.Request.URL
	}
	if mediaType(response) == eventStream {
		return r.readAnswer(ctx, response, m)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, MaxBytes+1))
	switch {
	case len(text) > MaxBytes:
		return lines.TooLong(MaxBytes)
	case err != nil:
		return fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	r.link.receive(text, m.session, x)
	return fmt.Errorf("%w (it sent %d bytes of %q)", errNoAnswer, len(text), mediaType(response)) // which counts only if x is still open
}

// readAnswer reads a request's stream, and takes it up again if it ends early
// and its events have IDs.
func (r *remote) readAnswer(ctx context.Context, response *http.Response, m message) error {
	var c cursor
	err := r.read(response, &c, m)
	for failures := 0; err == nil && m.exchange.open.Err() == nil; {
		if c.lastID == "" || failures == maxResumptions || !pause(ctx, max(c.retry, firstReopening<<failures)) {
			return errNoAnswer
		}
		switch response, failed := r.open(ctx, m.session, c); {
		case errors.Is(failed, errForgotten): // but this request was not turned away, so it is not sent again
			return errNoAnswer
		case failed != nil:
			failures++
		default:
			failures, err = 0, r.read(response, &c, m)
		}
	}
	return err
}

func (r *remote) read(response *http.Response, c *cursor, m message) error {
	defer response.Body.Close()
	return c.readEvents(response.Body, r.link.unasked, func(event string, data []byte) bool {
		if isMessage(event) {
			r.link.receive(data, m.session, m.exchange)
		}
		return true
	})
}

var errNoStream = errors.New("it opens no stream of events")

// open gets a stream, from the cursor on.
func (r *remote) open(ctx context.Context, s *session, c cursor) (*http.Response, error) {
	m := message{session: s, header: http.Header{}}
	if c.lastID != "" {
		m.header.Set(lastEventHeader, c.lastID)
	}
	response, err := r.do(ctx, http.MethodGet, m)
	if err == nil && mediaType(response) != eventStream {
		response.Body.Close()
		return nil, errNoStream
	}
	return response, err
}

// follow opens the session's own stream again whenever it ends.
func (r *remote) follow(ctx context.Context, s *session, ready func()) {
	var (
		c      cursor
		opened time.Time // when a stream last was
	)
	for delay := firstReopening; ; {
		response, err := r.open(ctx, s, c)
		ready()
		switch {
		case err == nil:
			if !opened.IsZero() && time.Since(opened) > steadyTime {
				r.link.listener(mcpwire.ToolsChanged, nil)
			}
			opened, delay = time.Now(), firstReopening
			if err := r.read(response, &c, message{session: s}); err != nil {
				r.link.end(err)
			}
		case opened.IsZero() && (errors.Is(err, errNoStream) || hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed)):
			return // it has no such stream
		case errors.Is(err, errForgotten) && r.link.renew(ctx, s) == nil:
			return
		default:
			delay = min(2*delay, lastReopening)
			if hasStatus(err, http.StatusBadRequest) {
				c.lastID = "" // it no longer has the events since then
			}
		}
		if !pause(ctx, max(c.retry, delay)) {
			return
		}
	}
}

func (r *remote) release() {
	s := cmp.Or(r.link.session.Load(), new(session))
	if s.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), goodbyeTime)
	defer cancel()
	if response, err := r.do(ctx, http.MethodDelete, message{session: s}); err == nil {
		response.Body.Close()
	}
}
