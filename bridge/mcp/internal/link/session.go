package link

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/internal/version"
)

const (
	// readyTime bounds the wait for a stream to open: some servers send nothing
	// until they have news.
	readyTime = time.Second
	// renewTimeout bounds the making of a session in place of a forgotten one.
	renewTimeout = 30 * time.Second
)

var errVersion = errors.New("it speaks no version of the protocol that codemode does")

// A Server is what a server says of itself.
type Server struct {
	Instructions string          `json:"instructions,omitempty"`
	Capabilities json.RawMessage `json:"capabilities,omitempty"`
}

// Has reports whether it declares a capability, such as resources.subscribe.
func (s Server) Has(capability string) bool {
	value := jsontext.Find(s.Capabilities, strings.Split(capability, ".")...)
	return value.Kind() == jsontext.Object || loosely(value).Bool()
}

// A session does not change once the link has stored it.
type session struct {
	Server
	protocol string
	id       string   // over HTTP, if the server gave one
	issuer   *url.URL // where the ID came from, after any redirects
	life     context.Context
	end      context.CancelFunc
}

func (s *session) stateless() bool { return s.protocol >= mcpwire.RoundTrips }

func (s *session) describe(result jsontext.Value) {
	s.Server = Server{result.Get("instructions").Text(), result.Get("capabilities").Bytes()}
}

func clientInfo() json.RawMessage {
	return encode(map[string]string{"name": "codemode", "version": version.String()})
}

// initialize begins a session by the handshake.
func (l *Link) initialize(ctx context.Context) error {
	s := new(session)
	result, err := l.exchange(ctx, s, Request{Method: "initialize", Params: Params{
		"protocolVersion": encode(mcpwire.LastHandshake), "capabilities": l.abilities.Capabilities(), "clientInfo": clientInfo(),
	}})
	if err != nil {
		return err
	}
	s.describe(result)
	s.protocol = result.Get("protocolVersion").Text()
	if s.protocol == "" || s.protocol > mcpwire.LastHandshake {
		return errVersion
	}
	if err := l.notify(ctx, s, "notifications/initialized", nil); err != nil {
		return err
	}
	l.adopt(s)
	return nil
}

// discover begins with a server that needs no handshake.
func (l *Link) discover(ctx context.Context) error {
	s := &session{protocol: mcpwire.RoundTrips}
	result, err := l.exchange(ctx, s, Request{Method: "server/discover"})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(loosely(result.Get("supportedVersions")).Array(), func(v gjson.Result) bool { return v.Str == mcpwire.RoundTrips }) {
		return errVersion
	}
	s.describe(result)
	l.adopt(s)
	return nil
}

// adopt makes s the link's session, once the server's news can be heard.
func (l *Link) adopt(s *session) {
	s.life, s.end = context.WithCancel(l.life)
	if s.stateless() {
		l.listen(s.life, s, interests{Tools: s.Has("tools.listChanged"), Prompts: s.Has("prompts.listChanged"), Resources: s.Has("resources.listChanged")})
	} else {
		awaitReady(func(ready func()) { l.carrier.follow(s.life, s, ready) })
	}
	if old := l.session.Swap(s); old != nil {
		old.end()
	}
}

// awaitReady starts run, and waits until it is ready or has returned.
func awaitReady(run func(ready func())) {
	done := make(chan struct{})
	ready := sync.OnceFunc(func() { close(done) })
	go func() {
		defer ready()
		run(ready)
	}()
	select {
	case <-done:
	case <-time.After(readyTime):
	}
}

// followVersion reports whether a request was turned away because the server has been
// upgraded or rolled back, and then has made a new session. Such a server turns away
// a request that asks for nothing too.
func (l *Link) followVersion(ctx context.Context, s *session, err error) bool {
	isTurnedAway := func(err error) bool {
		return hasStatus(err, http.StatusBadRequest) || hasCode(err, codeUnsupportedVersion)
	}
	if !isTurnedAway(err) {
		return false
	}
	probe := Request{Method: "ping"}
	if s.stateless() {
		probe.Method = "server/discover"
	}
	_, err = l.exchange(ctx, s, probe)
	return isTurnedAway(err) && l.renew(ctx, s) == nil && l.session.Load().protocol != s.protocol
}

// renew replaces a session that the server has forgotten, once however many
// requests find that out. Those that are still being answered go on.
func (l *Link) renew(ctx context.Context, forgotten *session) error {
	select {
	case l.renewing <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	done := make(chan error, 1)
	go func() { // it serves every request, so it outlasts this one
		defer func() { <-l.renewing }()
		done <- l.replace(forgotten)
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *Link) replace(forgotten *session) error {
	if l.session.Load() != forgotten {
		return nil
	}
	ctx, cancel := context.WithTimeout(l.life, renewTimeout)
	defer cancel()
	if err := l.initialize(ctx); err != nil && l.discover(ctx) != nil {
		return Unrun{fmt.Errorf("it has forgotten the session, and gave no new one: %w", err)}
	}
	l.subscribeAgain(ctx)
	l.listener(mcpwire.ToolsChanged, nil)
	return nil
}
