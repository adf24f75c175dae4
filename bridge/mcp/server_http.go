package mcp

import (
	"bytes"
	"crypto/subtle"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/mcp/internal/lines"
	"github.com/codemode/codemode/internal/loopback"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// idleTime is how long a session outlives its client's last request.
	idleTime = 24 * time.Hour
)

// newHandler keeps sessions. The protocol has none over HTTP from roundTrips on,
// and grants and activated tools need one, so clients settle on lastHandshake.
func (s *Server) newHandler() http.Handler {
	return sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server {
		if r.Header.Get(sessionHeader) != "" {
			return nil // the SDK has the session's own
		}
		return s.newConnection().sdk
	}, &sdk.StreamableHTTPOptions{SessionTimeout: idleTime, MaxRequestBodyBytes: maxRequestBytes})
}

// ServeHTTP speaks streamable HTTP, at any path. It refuses a request from a web
// page elsewhere, one to a loopback address under another Host, and one without
// the token.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	onLoopback := local != nil && local.IP.IsLoopback()
	switch {
	case onLoopback && !loopback.Host(r.Host):
		http.Error(w, "The Host must be localhost or a loopback address.", http.StatusForbidden)
	case !fromOwnOrigin(r):
		http.Error(w, "Requests from other origins are refused.", http.StatusForbidden)
	case s.options.Token == "" && !onLoopback:
		http.Error(w, "This server has no token, so it serves loopback only.", http.StatusForbidden)
	case s.options.Token != "" && !carries(r, s.options.Token):
		w.Header().Set("WWW-Authenticate", `Bearer realm="codemode"`)
		http.Error(w, "Send the server's token as Authorization: Bearer TOKEN.", http.StatusUnauthorized)
	case r.Method == http.MethodPost:
		s.servePost(w, r)
	default:
		if r.Method == http.MethodDelete {
			s.stopTurns(r.Header.Get(sessionHeader))
		}
		s.http.ServeHTTP(w, r)
	}
}

func fromOwnOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	origin, err := url.Parse(header)
	return header == "" || err == nil && (origin.Host == r.Host || loopback.Host(origin.Host) && loopback.Host(r.Host))
}

func carries(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
}

// servePost answers a malformed message in JSON-RPC, which the SDK does not.
func (s *Server) servePost(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	status, refusal := http.StatusRequestEntityTooLarge, protocolError(nil, jsonrpc.CodeInvalidRequest, lines.TooLong(maxRequestBytes).Error())
	if err == nil {
		status, refusal = http.StatusBadRequest, nil
		if !gjson.ParseBytes(body).IsArray() { // the SDK knows which versions have batches
			_, refusal = decodeMessage(body)
		}
	}
	if refusal == nil {
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.http.ServeHTTP(&refusals{ResponseWriter: w, request: body}, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(refusal) // a client that has gone needs no answer
}

// refusals turn the plain text of the SDK's 400 Bad Request into JSON-RPC.
type refusals struct {
	http.ResponseWriter
	request  []byte
	refusing bool
}

func (r *refusals) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *refusals) WriteHeader(status int) {
	if r.refusing = status == http.StatusBadRequest && strings.HasPrefix(r.Header().Get("Content-Type"), "text/plain"); r.refusing {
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
func (s *Server) stopTurns(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.connections {
		if id != "" && c.peer.ID() == id {
			c.mu.Lock()
			for _, t := range c.turns {
				t.stop()
			}
			c.mu.Unlock()
		}
	}
}
