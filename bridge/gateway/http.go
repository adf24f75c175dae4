package gateway

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/internal/loopback"
	"github.com/codemode/codemode/internal/script"
)

const (
	sessionHeader  = "Mcp-Session-Id"
	protocolHeader = "Mcp-Protocol-Version"
	// postHeader is our own. It names a request to the handlers, to which the SDK
	// gives the headers of a request but not its context.
	postHeader = "Codemode-Post"
	// idleTime is how long a session outlives its client's last request.
	idleTime = 24 * time.Hour
)

// A request's context has its user's account, or its shared connection.
type (
	accountKey    struct{}
	connectionKey struct{}
)

// newHandlers leaves the size of a body and the Host to ServeHTTP.
func (s *Server) newHandlers() (withSessions, withoutSessions http.Handler) {
	withSessions = sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server {
		if r.Header.Get(sessionHeader) != "" {
			return nil // the SDK has the session's own
		}
		c := s.newConnection(r.Context().Value(accountKey{}).(*account))
		if script.Of(r.Header) != nil {
			c.script = new(script.Script)
		}
		return c.sdk
	}, &sdk.StreamableHTTPOptions{SessionTimeout: idleTime, MaxRequestBodyBytes: -1, DisableLocalhostProtection: true})
	withoutSessions = sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server {
		return r.Context().Value(connectionKey{}).(*connection).sdk
	}, &sdk.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: -1, DisableLocalhostProtection: true})
	return withSessions, withoutSessions
}

// ServeHTTP speaks streamable HTTP, at any path. It refuses a request from a web
// page elsewhere, and one without a token that is known. Without Users it also
// refuses one to a loopback address under another Host.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	options := s.options.Load()
	user := identify(w, r, options)
	if user == nil {
		return
	}
	a, err := s.accountOf(user)
	id := r.Header.Get(sessionHeader)
	s.mu.Lock()
	c := s.peers[id]
	s.mu.Unlock()
	switch {
	case err != nil:
		refuseForNow(w, http.StatusServiceUnavailable, err.Error())
	case options.RequestsPerSecond > 0 && !a.allow(options.RequestsPerSecond):
		refuseForNow(w, http.StatusTooManyRequests, fmt.Sprintf("A user may send %d requests a second.", options.RequestsPerSecond))
	case id != "" && (c == nil || c.account != a):
		http.Error(w, "There is no such session here. A session and its running programs live on one host; start a new one.", http.StatusNotFound)
	case r.Method == http.MethodGet && r.Header.Get(script.FileHeader) != "":
		s.serveFile(w, r, cmp.Or(user.Name, options.Session.User))
	case r.Method == http.MethodPost:
		s.servePost(w, r, a, cmp.Or(options.MaxRequestBytes, maxRequestBytes))
	default:
		if r.Method == http.MethodDelete && c != nil {
			c.stopTurns()
		}
		s.withSessions.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), accountKey{}, a)))
	}
}

// identify returns whose a request is, or refuses it and returns nil.
func identify(w http.ResponseWriter, r *http.Request, options *Options) *User {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	onLoopback := local != nil && local.IP.IsLoopback()
	switch token := bearerToken(r); {
	case onLoopback && !loopback.Host(r.Host) && options.Users == nil:
		http.Error(w, "The Host must be localhost or a loopback address.", http.StatusForbidden)
	case !fromOwnOrigin(r):
		http.Error(w, "Requests from other origins are refused.", http.StatusForbidden)
	case options.Users != nil:
		user, err := options.Users.Identify(r.Context(), token)
		if err == nil && user != nil && user.Name != "" {
			return user
		}
		if temporary, ok := errors.AsType[temporaryError](err); ok && temporary.Temporary() {
			refuseForNow(w, http.StatusServiceUnavailable, err.Error())
			return nil
		}
		w.Header().Set("WWW-Authenticate", options.Users.Challenge(r))
		http.Error(w, fmt.Sprintf("Send your token as Authorization: Bearer TOKEN (%v).", err), http.StatusUnauthorized)
	case options.Token == "" && !onLoopback:
		http.Error(w, "This server has no token, so it serves loopback only.", http.StatusForbidden)
	case options.Token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(options.Token)) != 1:
		w.Header().Set("WWW-Authenticate", `Bearer realm="codemode"`)
		http.Error(w, "Send the server's token as Authorization: Bearer TOKEN.", http.StatusUnauthorized)
	default:
		return nobody
	}
	return nil
}

type temporaryError interface {
	error
	Temporary() bool
}

func refuseForNow(w http.ResponseWriter, status int, why string) {
	w.Header().Set("Retry-After", "1")
	http.Error(w, why, status)
}

func (a *account) allow(perSecond int) bool {
	if a.limiter.Burst() != perSecond { // it has been reloaded
		a.limiter.SetLimit(rate.Limit(perSecond))
		a.limiter.SetBurst(perSecond)
	}
	return a.limiter.Allow()
}

func fromOwnOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	origin, err := url.Parse(header)
	return header == "" || err == nil && (origin.Host == r.Host || loopback.Host(origin.Host) && loopback.Host(r.Host))
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return token
}

// servePost answers a malformed message in JSON-RPC, which the SDK does not.
func (s *Server) servePost(w http.ResponseWriter, r *http.Request, a *account, limit int) {
	refuse := func(status int, answer []byte) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(answer) // a client that has gone needs no answer
	}
	var (
		body []byte
		err  error
	)
	if r.ContentLength <= int64(limit) {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, int64(limit)))
	}
	if err != nil || r.ContentLength > int64(limit) {
		refuse(http.StatusRequestEntityTooLarge, protocolError(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a request may have at most %d bytes", limit)))
		return
	}
	if !gjson.ParseBytes(body).IsArray() { // the SDK knows which versions have batches
		if _, malformed := decodeMessage(body); malformed != nil {
			refuse(http.StatusBadRequest, malformed)
			return
		}
	}
	handler, ctx, err := s.handlerFor(r, a, gjson.GetBytes(body, "method").Str)
	if err != nil {
		refuseForNow(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	post := rand.Text()
	r.Header.Set(postHeader, post)
	s.posts.Store(post, r.Context())
	defer s.posts.Delete(post)
	handler.ServeHTTP(&refusals{ResponseWriter: w, request: body}, r.WithContext(ctx))
}

// canAnswer is false of a request over HTTP whose client has hung up.
func (s *Server) canAnswer(request job) bool {
	ctx, isOpen := s.posts.Load(request.post)
	return request.post == "" || isOpen && ctx.(context.Context).Err() == nil
}

// handlerFor chooses by the version of the protocol. Where all clients are one
// user, those that ask which versions there are hear only of those with
// sessions: without one, they would share their approvals.
func (s *Server) handlerFor(r *http.Request, a *account, method string) (http.Handler, context.Context, error) {
	isDiscovery := method == "server/discover"
	switch sender := script.Of(r.Header); {
	case s.draining.Load() && (isDiscovery || method == "initialize"):
		return nil, nil, errDraining
	case sender != nil && sender.Session != "":
		c, err := s.namedConnection(a, sender)
		return s.withoutSessions, context.WithValue(r.Context(), connectionKey{}, c), err
	case r.Header.Get(sessionHeader) != "", r.Header.Get(protocolHeader) < mcpwire.RoundTrips, method == "initialize", isDiscovery && a.user.Load() == nobody:
		return s.withSessions, context.WithValue(r.Context(), accountKey{}, a), nil
	}
	c, err := s.sharedConnection(a)
	return s.withoutSessions, context.WithValue(r.Context(), connectionKey{}, c), err
}

// refusals turn the plain text of the SDK's 400 Bad Request into JSON-RPC.
type refusals struct {
	http.ResponseWriter
	request  []byte
	refusing bool
}

func (r *refusals) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *refusals) WriteHeader(status int) {
	r.refusing = status == http.StatusBadRequest && strings.HasPrefix(r.Header().Get("Content-Type"), "text/plain")
	if r.refusing {
		r.Header().Set("Content-Type", "application/json")
	}
	r.ResponseWriter.WriteHeader(status)
}

func (r *refusals) Write(text []byte) (int, error) {
	if !r.refusing {
		return r.ResponseWriter.Write(text)
	}
	code := jsonrpc.CodeInvalidRequest
	if bytes.HasPrefix(text, []byte("JSON RPC not handled")) {
		code = jsonrpc.CodeMethodNotFound
	}
	_, err := r.ResponseWriter.Write(protocolError(r.request, code, string(bytes.TrimSpace(text))))
	return len(text), err
}

// stopTurns comes before the SDK closes a session, as that waits for its requests.
func (c *connection) stopTurns() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.turns {
		t.stop()
	}
}
