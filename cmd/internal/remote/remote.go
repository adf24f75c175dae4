// Package remote is the commands' client of a gateway that is up. It prints nothing.
package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/cmd/internal/input"
	"github.com/codemode/codemode/internal/files"
	"github.com/codemode/codemode/internal/script"
	"github.com/codemode/codemode/internal/version"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// withSessions is the last version of MCP in which a client has a session of its own.
const withSessions = "2025-11-25"

// stopTime is how long a program that is stopped has for its receipt. A write that has been sent is waited for.
const stopTime = time.Minute

// Options say which gateway to use, and how.
type Options struct {
	URL, Token string
	Script     script.Script
	// Client is how history names where the programs came from.
	Client string
	// Confirm puts a question to the user. With none, nobody can be asked.
	Confirm func(ctx context.Context, question string) bool
}

// A Gateway is a connection to one.
type Gateway struct {
	session *sdk.ClientSession
	headers *withHeaders
	// links has the URI of each file that a receipt has listed, by its name.
	links map[string]string
}

// Connect opens a connection, which the caller must close.
func Connect(ctx context.Context, options Options) (*Gateway, error) {
	endpoint, err := url.Parse(options.URL)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" {
		return nil, input.Usagef("the gateway must be a URL such as http://127.0.0.1:8787/mcp")
	}
	abilities := &sdk.ClientOptions{Capabilities: new(sdk.ClientCapabilities)}
	if options.Confirm != nil {
		abilities.ElicitationHandler = options.answer
	}
	protocol := new(sdk.ClientSessionOptions)
	if options.Script.Session == "" {
		protocol.ProtocolVersion = withSessions
	}
	headers := &withHeaders{Options: options}
	web := &http.Client{Transport: headers, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }} // the token is for this URL
	transport := &sdk.StreamableClientTransport{Endpoint: options.URL, HTTPClient: web, DisableStandaloneSSE: true, MaxRetries: -1, MaxEventSize: -1}
	session, err := sdk.NewClient(&sdk.Implementation{Name: options.Client, Version: version.String()}, abilities).Connect(ctx, transport, protocol)
	switch {
	case err == nil:
		return &Gateway{session: session, headers: headers, links: map[string]string{}}, nil
	case headers.wasRefused.Load():
		return nil, fmt.Errorf("the gateway at %s wants its token in CODEMODE_TOKEN", endpoint.Redacted())
	default:
		return nil, fmt.Errorf("the gateway at %s does not answer: %w", endpoint.Redacted(), err)
	}
}

type withHeaders struct {
	Options
	isConfirmed, wasRefused atomic.Bool
}

func (h *withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	script.Script{Session: h.Script.Session, Confirmed: h.isConfirmed.Load()}.AddTo(r.Header)
	if h.Token != "" {
		r.Header.Set("Authorization", "Bearer "+h.Token)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		h.wasRefused.Store(true)
	}
	return response, err
}

func (o Options) answer(ctx context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	if o.Confirm(ctx, request.Params.Message) {
		return &sdk.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
	}
	return &sdk.ElicitResult{Action: "decline"}, nil
}

// Close ends the connection. A named session stays.
func (g *Gateway) Close() { _ = g.session.Close() } // the gateway also ends one that is idle

// Run runs a job, with the gateway's profile. One that follows a preview is held to its
// writes. The end of ctx stops the program, which still gives its receipt.
func (g *Gateway) Run(ctx context.Context, job bridge.Job) (starhost.Receipt, error) {
	tool := "code"
	if len(job.Allow) > 0 {
		tool = "code_write"
	}
	defer g.headers.isConfirmed.Store(job.Preview)
	return g.call(ctx, tool, struct {
		Code     string          `json:"code"`
		Allow    []string        `json:"allow,omitempty"`
		OnRepeat bridge.OnRepeat `json:"on_repeat,omitempty"`
		Args     json.RawMessage `json:"args,omitempty"`
		Preview  bool            `json:"preview,omitempty"`
	}{job.Source, job.Allow, job.OnRepeat, job.Args, job.Preview})
}

// Resume takes up a paused program.
func (g *Gateway) Resume(ctx context.Context, id string) (starhost.Receipt, error) {
	return g.call(ctx, "code_wait", map[string]string{"id": id})
}

func (g *Gateway) call(ctx context.Context, tool string, arguments any) (receipt starhost.Receipt, err error) {
	params := &sdk.CallToolParams{Name: tool, Arguments: arguments}
	token := rand.Text()
	params.SetProgressToken(token) // whose pulses keep a proxy from hanging up
	request, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	defer context.AfterFunc(ctx, func() {
		defer hangUp()
		g.stop(request, token)
	})()
	result, err := g.session.CallTool(request, params)
	if err != nil {
		return receipt, fmt.Errorf("the gateway gave no receipt, and its history says which calls took effect: %w", err)
	}
	text := ""
	for _, block := range result.Content {
		switch block := block.(type) {
		case *sdk.TextContent:
			text = cmp.Or(text, block.Text)
		case *sdk.ResourceLink:
			g.links[block.Name] = block.URI
		}
	}
	if json.Unmarshal([]byte(text), &receipt) != nil {
		return receipt, fmt.Errorf("the gateway refused the program: %s", text)
	}
	return receipt, nil
}

// stop has the gateway stop the program of a request, and waits for that request to end.
// It asks again and again, as the request may not have arrived yet.
func (g *Gateway) stop(request context.Context, token string) {
	ctx, cancel := context.WithTimeout(request, stopTime)
	defer cancel()
	for {
		if _, err := g.session.CallTool(ctx, &sdk.CallToolParams{Name: "code_wait", Arguments: map[string]any{"id": token, "cancel": true}}); err != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// Search returns up to limit of the gateway's tools, as [bridge.Session.Search] does.
func (g *Gateway) Search(ctx context.Context, query string, limit int) (matches []bridge.Match, err error) {
	uri := script.ToolsURI + url.Values{"q": {query}, "limit": {strconv.Itoa(limit)}}.Encode()
	list, err := g.session.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri})
	if err != nil {
		return nil, err
	}
	if len(list.Contents) != 1 {
		return nil, errors.New("the gateway sent no list of tools")
	}
	err = json.Unmarshal([]byte(list.Contents[0].Text), &matches)
	return matches, err
}

// Download copies a file of a receipt into a folder, and returns the copy.
func (g *Gateway) Download(ctx context.Context, file starhost.File, folder string) (starhost.File, error) {
	if err := world.CheckFile(nil, file.Name, file.Bytes); err != nil {
		return file, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.headers.URL, nil)
	if err != nil {
		return file, err
	}
	request.Header.Set(script.FileHeader, g.links[file.Name])
	response, err := g.headers.RoundTrip(request)
	if err != nil {
		return file, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return file, errors.New("it answered " + response.Status)
	}
	return files.Write(folder, file.Name, response.Body)
}
