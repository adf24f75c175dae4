package oauth

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"github.com/codemode/codemode/bridge/internal/web"
	"github.com/codemode/codemode/internal/lazy"
)

// A loginTransport shows the SDK an authorization server's metadata as the SDK
// demands it, where real servers differ in these ways:
//
//   - In protocol 2025-03-26 a server has the metadata at its root, whatever the
//     path of its issuer.
//   - Microsoft's issuer has {tenantid} in the place of common or organizations.
//   - Microsoft lists no methods of PKCE, though it checks S256. Whoever has
//     registered a client there is taken to know that.
type loginTransport struct {
	server       *url.URL
	isRegistered bool

	// An issuer that matches declared is shown as asked. Both are unset until one has been.
	declared *regexp.Regexp
	asked    string
	// authStyle is how the last request gave the client's secret.
	authStyle oauth2.AuthStyle
}

var wellKnown = lazy.Regexp(`/\.well-known/(oauth-authorization-server|openid-configuration)`)

// shown returns an issuer as the SDK knows it.
func (t *loginTransport) shown(issuer string) string {
	if t.declared != nil && t.declared.MatchString(issuer) {
		return t.asked
	}
	return issuer
}

func (t *loginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Close = true // a connection would go stale while the user is in the browser
	t.authStyle = oauth2.AuthStyleInParams
	if request.Header.Get("Authorization") != "" {
		t.authStyle = oauth2.AuthStyleInHeader
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK || !wellKnown().MatchString(request.URL.Path) {
		return response, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if err != nil {
		return nil, err
	}
	text = t.mend(text, wellKnown().ReplaceAllString(request.URL.String(), ""))
	mended := *response
	mended.Body = io.NopCloser(bytes.NewReader(text))
	mended.ContentLength = int64(len(text))
	return &mended, nil
}

// mend takes the metadata that came for the issuer asked.
func (t *loginTransport) mend(text []byte, asked string) []byte {
	var metadata map[string]json.RawMessage
	if json.Unmarshal(text, &metadata) != nil || metadata == nil {
		return text
	}
	const tenant, methods = "{tenantid}", "code_challenge_methods_supported"
	issuer := gjson.ParseBytes(metadata["issuer"]).Str
	declared := regexp.MustCompile("^" + strings.Replace(regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSuffix(issuer, "/"), "")), regexp.QuoteMeta(tenant), "[^/]+", 1) + "/?$")
	address := web.Parse(issuer)
	isAtRoot := asked == t.server.Scheme+"://"+t.server.Host
	if address != nil && web.SameOrigin(address, web.Parse(asked)) && (isAtRoot || strings.Contains(issuer, tenant) && declared.MatchString(asked)) {
		t.declared = declared
		t.asked = asked
		metadata["issuer"], _ = json.Marshal(asked) // a text always encodes
	}
	if t.isRegistered && len(gjson.ParseBytes(metadata[methods]).Array()) == 0 {
		metadata[methods] = json.RawMessage(`["S256"]`)
	}
	text, _ = json.Marshal(metadata) // it has been parsed
	return text
}
