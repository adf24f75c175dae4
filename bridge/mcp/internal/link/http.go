package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// goodbyeTime is how long a server gets to hear that its session has ended.
const goodbyeTime = time.Second

// Dial connects to a server over streamable HTTP. No error holds the URL's path
// or query, where some services put a key.
func Dial(ctx context.Context, endpoint *url.URL, headers map[string]string) (*Link, error) {
	r := &remote{endpoint: endpoint, headers: headers, unasked: newAllowance()}
	r.life, r.hangUp = context.WithCancel(context.Background())
	r.StreamableClientTransport = sdk.StreamableClientTransport{Endpoint: endpoint.String(), HTTPClient: &http.Client{Transport: r, CheckRedirect: follow}}
	return open(ctx, r, "")
}

// follow lets a server move to another origin, which the SDK by itself refuses.
// RoundTrip keeps the headers from going there.
func follow(_ *http.Request, via []*http.Request) error {
	if len(via) >= 10 {
		return errors.New("it redirects without end")
	}
	return nil
}

// A remote carries a session over HTTP.
type remote struct {
	sdk.StreamableClientTransport
	endpoint *url.URL
	headers  map[string]string
	unasked  allowance
	life     context.Context
	hangUp   context.CancelFunc
	// refusal is what the last POST's status says of the whole connection.
	refusal atomic.Pointer[error]
	flood   atomic.Pointer[error]
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	stop := context.AfterFunc(r.life, cancel)
	done := func() { stop(); cancel() }
	request = request.Clone(ctx)
	if request.URL.Scheme == r.endpoint.Scheme && request.URL.Host == r.endpoint.Host { // a redirect elsewhere gets none
		for name, value := range r.headers {
			request.Header.Set(name, value)
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		done()
		return nil, err
	}
	if request.Method == http.MethodPost {
		r.refusal.Store(new(refusalIn(response)))
	}
	answer := tapOf(ctx)
	if response.StatusCode != http.StatusOK {
		answer = nil
	}
	response.Body = &body{response.Body, r, answer, done}
	return response, nil
}

func refusalIn(response *http.Response) error {
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return errors.New("it answered 401 Unauthorized; give it an Authorization header, or if it needs OAuth reach it through mcp-remote")
	case (status == http.StatusNotFound || status == http.StatusMethodNotAllowed) && response.Request.Header.Get("Mcp-Method") == "" && response.Request.Header.Get("Mcp-Session-Id") == "":
		return fmt.Errorf("it answered %d %s; check its URL, or if it has only the older SSE transport reach it through mcp-remote", status, http.StatusText(status))
	default:
		return nil
	}
}

// A body feeds a response to its request's tap, or charges it as unasked.
type body struct {
	io.ReadCloser
	remote *remote
	tap    *tap
	done   func()
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	var excess error
	if b.tap != nil {
		excess = b.tap.add(p[:n])
	} else {
		excess = b.remote.unasked.spend(n)
	}
	if excess != nil {
		b.remote.flood.Store(&excess)
		return 0, excess
	}
	return n, err
}

func (b *body) Close() error {
	defer b.done()
	return b.ReadCloser.Close()
}

func (r *remote) fault(err error) error {
	var unreachable *url.Error
	flood, refusal := r.flood.Load(), r.refusal.Load()
	switch {
	case flood != nil:
		return *flood
	case refusal != nil && *refusal != nil:
		return *refusal
	case errors.As(err, &unreachable):
		return fmt.Errorf("it cannot be reached: %w", unreachable.Err)
	case errors.Is(err, sdk.ErrSessionMissing):
		return errors.New("it has forgotten the session, as after a restart")
	case err != nil && !refused(err) && strings.Contains(err.Error(), r.endpoint.Host): // the SDK flattens some errors to text
		return errors.New("it cannot be reached")
	default:
		return nil
	}
}

func (r *remote) release(goodbye func()) {
	defer time.AfterFunc(goodbyeTime, r.hangUp).Stop()
	goodbye()
	r.hangUp()
}
