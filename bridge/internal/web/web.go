// Package web is what MCP servers and OpenAPI services share of HTTP: credentials
// that stay with their origin, and errors that show no URL, where some services
// put a key.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// MaxRedirects is how many a request follows.
const MaxRedirects = 10

// Parse returns an absolute http or https URL, or nil if text is none.
func Parse(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	return u
}

// SameOrigin compares the scheme, the host and the port.
func SameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		if u.Scheme == "https" {
			return cmp.Or(u.Port(), "443")
		}
		return cmp.Or(u.Port(), "80")
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// A TokenFunc returns a bearer token, or "" if there is none. If refused is not
// empty the service has turned that one away, and another is wanted.
type TokenFunc func(ctx context.Context, refused string) (string, error)

// Credentials are a transport that adds them to each request, and to its
// redirects for as long as those stay within its origin.
type Credentials struct {
	Headers map[string]string
	Token   TokenFunc // may be nil
}

// RoundTrip sends a request whose token was refused once more, with a new one.
func (c Credentials) RoundTrip(request *http.Request) (*http.Response, error) {
	for hop := request; hop.Response != nil; hop = hop.Response.Request {
		if !SameOrigin(hop.Response.Request.URL, request.URL) {
			return http.DefaultTransport.RoundTrip(request)
		}
	}
	if c.Token == nil {
		return c.send(request, "")
	}
	token, err := c.Token(request.Context(), "")
	if err != nil {
		return nil, tokenError{err}
	}
	response, err := c.send(request, token)
	if err != nil || response.StatusCode != http.StatusUnauthorized || token == "" {
		return response, err
	}
	renewed, err := c.Token(request.Context(), token)
	if err == nil && (renewed == "" || renewed == token) {
		return response, nil
	}
	response.Body.Close()
	if err != nil {
		return nil, tokenError{err}
	}
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return c.send(again, renewed)
}

func (c Credentials) send(request *http.Request, token string) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range c.Headers {
		request.Header.Set(name, value)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

type tokenError struct{ error }

// Cause returns a client's error without the request's URL.
func Cause(err error) error {
	if failed := new(url.Error); errors.As(err, &failed) {
		return failed.Err
	}
	return err
}

// Unsent reports whether a client's error came before any of the request left.
func Unsent(err error) bool {
	var failed *net.OpError
	return errors.As(err, new(tokenError)) || errors.As(err, &failed) && failed.Op == "dial"
}

// Status returns a status with its name, if it has one.
func Status(code int) string {
	return strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code)))
}

// RetryAfter returns the wait that a response asks for, or 0.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && 0 <= seconds && seconds < 1<<31 { // some services send a fraction
		return time.Duration(seconds * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
