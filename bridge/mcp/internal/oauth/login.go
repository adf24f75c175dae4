package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/codemode/codemode/bridge/internal/web"
)

const callbackPath = "/callback"

// A Client is how codemode is known to an authorization server. With no ID and
// no metadata it registers itself.
type Client struct {
	ID, Secret  string
	MetadataURL string
	// Scopes replace those that the server asks for.
	Scopes []string
	// Port is the loopback port of the redirect; any free one if 0.
	Port int
}

// Login follows the authorization code flow, and stores its tokens. challenge
// is the header of the server's 401, if it gave one, and visit shows the user a page.
func (s Store) Login(ctx context.Context, client Client, challenge http.Header, visit func(address string)) error {
	earlier, err := s.load()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", client.Port))
	if err != nil {
		return err
	}
	defer listener.Close()

	fresh := login{URL: s.URL}
	config := client.config("http://" + listener.Addr().String() + callbackPath)
	issuer := &ownIssuer{server: web.Parse(s.URL)}
	config.Client = &http.Client{Transport: issuer, Timeout: 30 * time.Second}
	config.ScopeFilter = func(discovered []string) []string {
		if len(client.Scopes) > 0 {
			return client.Scopes
		}
		return union(discovered, earlier.Scopes, earlier.Wanted)
	}
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		page := web.Parse(args.URL)
		if page == nil {
			return nil, errors.New("its authorization endpoint is no web address")
		}
		fresh.Resource = page.Query().Get("resource")
		result, err := awaitRedirect(ctx, listener, page, visit)
		if err == nil {
			result.Iss = issuer.shown(result.Iss)
		}
		return result, err
	}
	config.NewTokenSource = func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		fresh.TokenURL, fresh.AuthStyle = used.Endpoint.TokenURL, used.Endpoint.AuthStyle
		fresh.ClientID, fresh.ClientSecret, fresh.Scopes = used.ClientID, used.ClientSecret, used.Scopes
		fresh.take(token)
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: challenge, Body: http.NoBody}
	if err := handler.Authorize(ctx, &http.Request{URL: resourceOf(ctx, config.Client, issuer.server, challenge)}, refusal); err != nil {
		return err
	}
	return s.locked(ctx, func() error { return s.save(fresh) })
}

func (c Client) config(redirect string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "codemode", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
	}
	if c.MetadataURL != "" {
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: c.MetadataURL}
	}
	if c.ID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: c.ID}
		if c.Secret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: c.Secret}
		}
	}
	return config
}

// awaitRedirect sends the user to the page, and waits for their browser to come
// back. A request without this login's state ends nothing.
func awaitRedirect(ctx context.Context, listener net.Listener, page *url.URL, visit func(string)) (*auth.AuthorizationResult, error) {
	state, answers := page.Query().Get("state"), make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != callbackPath || r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the answer to codemode's login.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "codemode has the answer. You can close this page, and go back to the terminal.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go server.Serve(listener) //nolint:errcheck // it ends only by being closed
	defer func() {
		lastPage, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(lastPage) // a browser may hold an idle connection open
		server.Close()
	}()
	go visit(page.String())
	select {
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("the authorization server answered %s", strings.TrimSpace(cmp.Or(answer.Get("error"), "with no code")+" "+answer.Get("error_description")))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: state, Iss: answer.Get("iss")}, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
