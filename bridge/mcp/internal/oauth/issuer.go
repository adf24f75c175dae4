package oauth

import (
	"bytes"
	"io"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/web"
)

// An ownIssuer is the transport of a login. In protocol 2025-03-26 a server has
// its authorization metadata at its root, whatever the issuer's path, and the SDK
// refuses that. So an issuer at the server's own origin is shown to it as that origin.
type ownIssuer struct {
	server   *url.URL
	declared string // the issuer that has been shown so, if any
}

func (o *ownIssuer) origin() string { return o.server.Scheme + "://" + o.server.Host }

// shown returns an issuer as the SDK knows it.
func (o *ownIssuer) shown(issuer string) string {
	if issuer != "" && issuer == o.declared {
		return o.origin()
	}
	return issuer
}

func (o *ownIssuer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Close = true // a connection would go stale while the user is in the browser
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || request.URL.String() != o.origin()+"/.well-known/oauth-authorization-server" {
		return response, err
	}
	defer response.Body.Close()
	metadata, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if err != nil {
		return nil, err
	}
	issuer := gjson.GetBytes(metadata, "issuer").Str
	if address := web.Parse(issuer); address != nil && web.SameOrigin(address, o.server) && gjson.ValidBytes(metadata) {
		o.declared = issuer
		metadata = jsontext.Rewrite(metadata, func(token jsontext.Token) string {
			if len(token.Keys) == 1 && token.Keys[0] == "issuer" {
				return o.shown(token.Text)
			}
			return token.Text
		})
	}
	mended := *response
	mended.Body, mended.ContentLength = io.NopCloser(bytes.NewReader(metadata)), int64(len(metadata))
	return &mended, nil
}
