package oauth

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/web"
)

// resourceOf returns the URL by which a server's metadata knows it, since the SDK
// takes no metadata that differs by a letter. That is the server's own with its
// query or without, or one that it lies within. It is never at another origin.
func resourceOf(ctx context.Context, client *http.Client, server *url.URL, challenge http.Header) *url.URL {
	bare := *server
	bare.RawQuery, bare.Fragment = "", ""
	metadata := metadataIn(challenge)
	if metadata == nil && server.RawQuery != "" {
		metadata = &url.URL{Scheme: server.Scheme, Host: server.Host, Path: "/.well-known/oauth-protected-resource" + server.Path, RawQuery: server.RawQuery}
	}
	if metadata == nil || !web.SameOrigin(metadata, server) {
		return &bare
	}
	named := web.Parse(namedAt(ctx, client, metadata))
	if named == nil || !web.SameOrigin(named, server) || !strings.HasPrefix(server.Path+"/", strings.TrimSuffix(named.Path, "/")+"/") {
		return &bare
	}
	return named
}

func metadataIn(challenge http.Header) *url.URL {
	challenges, _ := oauthex.ParseWWWAuthenticate(challenge.Values("WWW-Authenticate")) // the SDK tells of one that is not valid
	for _, c := range challenges {
		if address := web.Parse(c.Params["resource_metadata"]); address != nil {
			return address
		}
	}
	return nil
}

// namedAt returns the resource that some metadata is about, or "".
func namedAt(ctx context.Context, client *http.Client, metadata *url.URL) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, metadata.String(), nil)
	if err != nil {
		return ""
	}
	response, err := client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // a part may do
	return gjson.GetBytes(text, "resource").Str
}
