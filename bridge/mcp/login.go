package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/bridge/internal/web"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
	"github.com/codemode/codemode/bridge/mcp/internal/oauth"
	"github.com/codemode/codemode/internal/lazy"
)

// OAuth says how [Login] presents itself to a server's authorization server.
// With the zero value it registers a client there.
type OAuth struct {
	// ClientID and ClientSecret are of a client that is registered already.
	ClientID, ClientSecret string
	// ClientMetadataURL is that of a client ID metadata document, for an
	// authorization server that takes one.
	ClientMetadataURL string
	// Scopes replace those that the server asks for.
	Scopes []string
	// CallbackPort is the port of the redirect, http://127.0.0.1:PORT/callback;
	// any free one if 0.
	CallbackPort int
	// RedirectURI replaces that redirect, and must be on loopback too.
	RedirectURI string
	// AuthorizationParams are added to the address of the page that the user opens.
	AuthorizationParams map[string]string
}

// Login signs the user in to a server by OAuth, and stores the tokens in the
// folder dir, where a [Server] with that folder finds them, even one that is
// running. It calls visit with the page that the user must open, and waits until
// they have answered or ctx ends.
func Login(ctx context.Context, server Upstream, dir string, visit func(url string)) error {
	if err := server.canLogIn(); err != nil {
		return err
	}
	o := server.OAuth
	client := oauth.Client{
		ID: o.ClientID, Secret: o.ClientSecret, MetadataURL: o.ClientMetadataURL, Scopes: o.Scopes,
		Port: o.CallbackPort, RedirectURI: o.RedirectURI, PageParams: o.AuthorizationParams,
	}
	challenge, err := server.challenge(ctx)
	if err == nil {
		err = oauth.Store{Dir: dir, URL: server.URL}.Login(ctx, client, challenge, visit)
	}
	if err != nil {
		return fmt.Errorf("the login to the MCP server %q failed: %w", server.Name, err)
	}
	return nil
}

// Logout deletes what [Login] has stored, and reports whether there was anything.
func Logout(ctx context.Context, server Upstream, dir string) (found bool, err error) {
	return oauth.Store{Dir: dir, URL: server.URL}.Remove(ctx)
}

func (u Upstream) canLogIn() error {
	switch {
	case u.Command != "":
		return fmt.Errorf("the MCP server %q is a command; only one with a url has a login", u.Name)
	case u.hasAuthorization():
		return fmt.Errorf("the MCP server %q has an Authorization header; take that out to use a login", u.Name)
	}
	return u.Validate()
}

func (u Upstream) hasAuthorization() bool {
	for name := range u.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}

// challenge returns the header with which the server turns away a stranger. It
// is nil if the server lets one list its tools.
func (u Upstream) challenge(ctx context.Context) (http.Header, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errTimeout)
	defer cancel()
	l, err := u.dialURL(ctx, nil, link.Client{Hear: func(string, json.RawMessage) {}})
	if err == nil {
		defer l.Close()
		_, err = l.List(ctx, "tools/list", "tools")
	}
	if refusal := new(link.StatusError); errors.As(err, &refusal) && (refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden) {
		return refusal.Header, nil
	}
	return nil, err
}

func (u Upstream) dialURL(ctx context.Context, token web.TokenFunc, client link.Client) (*link.Link, error) {
	dial := link.Dial
	if u.SSE {
		dial = link.DialSSE
	}
	return dial(ctx, web.Parse(u.URL), web.Credentials{Headers: u.Headers, Token: token}, client)
}

// logins returns where the server's login is, if it can have one.
func (u *upstream) logins() (store oauth.Store, ok bool) {
	return oauth.Store{Dir: u.server.loginDir, URL: u.URL}, u.server.loginDir != "" && u.canLogIn() == nil
}

func (u *upstream) tokens() web.TokenFunc {
	store, ok := u.logins()
	if !ok {
		return nil
	}
	return store.Tokens(func(secret string) error {
		u.changing.Lock() // until another call that has listed it has also told the host
		isListed := slices.ContainsFunc(u.state.Load().Credentials, func(s bridge.Credential) bool { return s.Value == secret })
		u.changing.Unlock()
		if secret != "" && !isListed {
			u.change(func(s *state) {
				s.Credentials = web.WithCredential(s.Credentials, naming.Prefix(u.Name)+"login", secret)
			})
		}
		return nil
	})
}

var plainWord = lazy.Regexp(`^\w[\w.-]*$`)

// cure says what the user must do about an error, if it is for want of credentials.
func (u *upstream) cure(ctx context.Context, err error) string {
	var refusal *link.StatusError
	if !errors.As(err, &refusal) {
		return ""
	}
	name := u.Name
	if !plainWord().MatchString(name) {
		name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	store, canLogIn := u.logins()
	switch unauthorized := refusal.Status == http.StatusUnauthorized; {
	case unauthorized && u.hasAuthorization():
		return "the user must mend its Authorization header, or take that out and run `codemode login " + name + "`"
	case unauthorized:
		return "the user must run `codemode login " + name + "`, or give it an Authorization header"
	case canLogIn && refusal.Status == http.StatusForbidden && store.NoteRefusal(ctx, refusal.Header):
		return "the login lacks a scope, so the user must run `codemode login " + name + "` again"
	default:
		return ""
	}
}
