package setup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/bridge/openapi"
)

// userConfig is a table [users.NAME].
type userConfig struct {
	TokenEnv string            `toml:"token_env"`
	Rules    bridge.Rules      `toml:"rules"`
	Secrets  map[string]secret `toml:"secrets"`
	// Headers are by the name of an MCP server or a service.
	Headers map[string]map[string]string `toml:"headers"`
}

func (c *config) validateUsers() error {
	if hasKey(c.text, "auth") && (c.Auth.Issuer == "" || c.Auth.Audience == "") {
		return c.errorAt("auth", "auth needs issuer and audience")
	}
	for name, user := range c.Users {
		key := "users." + name
		if name == "" || user.TokenEnv == "" && c.Auth.Issuer == "" {
			return c.errorAt(key, "%s needs a name, and token_env or else the table [auth]", key)
		}
		if err := user.Rules.Validate(); err != nil {
			return c.errorAt(key+".rules", "%s.rules: %v", key, err)
		}
		for secretName, s := range user.Secrets {
			if s.Env == "" || len(s.Tools) == 0 {
				return c.errorAt(key+".secrets."+secretName, "%s.secrets.%s needs env and tools", key, secretName)
			}
		}
	}
	return nil
}

// Users are those of a gateway. They implement mcp.Users.
type Users struct {
	// byToken has the names of those who have a token, by its hash, so that the time
	// of a look-up tells nothing of a token.
	byToken map[[sha256.Size]byte]string
	issuer  *issuer // nil without [auth]

	mu    sync.Mutex // guards known
	known map[string]func() (*mcp.User, error)
}

// HasUsers reports whether the configuration names any, or an issuer of them.
func (p *Plan) HasUsers() bool { return len(p.config.Users) > 0 || p.config.Auth.Issuer != "" }

// Users reads the users' tokens and secrets, and asks the issuer for its metadata.
func (p *Plan) Users(ctx context.Context) (users *Users, err error) {
	c := p.config
	users = &Users{byToken: map[[sha256.Size]byte]string{}, known: map[string]func() (*mcp.User, error){}}
	for _, name := range slices.Sorted(maps.Keys(c.Users)) {
		if err := users.addToken(name, c.Users[name].TokenEnv); err != nil {
			return nil, c.errorAt("users."+name+".token_env", "users.%s: %v", name, err)
		}
		users.known[name], err = p.user(name)
		if err != nil {
			return nil, err
		}
	}
	if c.Auth.Issuer != "" {
		users.issuer, err = c.Auth.discover(ctx)
	}
	return users, err
}

func (u *Users) addToken(name, variable string) error {
	token := strings.TrimSpace(os.Getenv(variable))
	switch hash := sha256.Sum256([]byte(token)); {
	case variable == "":
	case token == "":
		return fmt.Errorf("the environment variable %s is not set", variable)
	case u.byToken[hash] != "":
		return fmt.Errorf("%s has the same token", u.byToken[hash])
	default:
		u.byToken[hash] = name
	}
	return nil
}

// user checks a user's table. Their services' tools are made at their first request.
func (p *Plan) user(name string) (func() (*mcp.User, error), error) {
	c, key := p.config, "users."+name
	secrets, err := c.secretsAt(key+".secrets", c.Users[name].Secrets)
	if err != nil {
		return nil, err
	}
	user := &mcp.User{Name: name, Rules: c.Users[name].Rules, Secrets: secrets, Headers: map[string]map[string]string{}}
	var services []openapi.Service
	for source, given := range c.Users[name].Headers {
		v, headers := newVariables(anyClient, c.path, ""), map[string]string{}
		for header, value := range given {
			headers[http.CanonicalHeaderKey(header)] = v.expand(value)
		}
		service := slices.IndexFunc(p.services, func(s openapi.Service) bool { return s.Name == source })
		switch {
		case v.err != nil:
			return nil, c.errorAt(key+".headers."+source, "%s.headers.%s needs %v", key, source, v.err)
		case slices.ContainsFunc(p.upstreams, func(u mcp.Upstream) bool { return u.Name == source && u.URL != "" }):
			user.Headers[source] = headers
		case service >= 0:
			services = append(services, withHeaders(p.services[service], headers))
		default:
			return nil, c.errorAt(key+".headers."+source, "%s.headers: there is no service, and no MCP server with a url, named %q", key, source)
		}
	}
	return withServices(user, services), nil
}

func withHeaders(service openapi.Service, own map[string]string) openapi.Service {
	for header, value := range service.Headers {
		if _, isOwn := own[http.CanonicalHeaderKey(header)]; !isOwn {
			own[header] = value
		}
	}
	service.Headers = own
	if own["Authorization"] != "" {
		service.OAuth = openapi.ClientCredentials{}
	}
	return service
}

// toolsOf makes the services' tools in a catalog of their own.
func toolsOf(services []openapi.Service) (tools []bridge.Tool, err error) {
	catalog, err := bridge.New(bridge.Options{})
	if err != nil {
		return nil, err
	}
	defer catalog.Close()
	for _, service := range services {
		report, err := openapi.Add(context.Background(), catalog, service)
		if err != nil {
			return nil, err
		}
		for _, name := range report.Tools {
			tool, _ := catalog.Tool(name)
			tools = append(tools, tool)
		}
	}
	return tools, nil
}

// withServices returns a function that gives the user the services' tools, once,
// and returns the user. After an error it tries again.
func withServices(user *mcp.User, services []openapi.Service) func() (*mcp.User, error) {
	var mu sync.Mutex // guards services, and is held while their tools are made
	return func() (_ *mcp.User, err error) {
		mu.Lock()
		defer mu.Unlock()
		if len(services) > 0 {
			user.Tools, err = toolsOf(services)
		}
		if err != nil {
			return nil, err
		}
		services = nil
		return user, nil
	}
}

// Identify implements mcp.Users.
func (u *Users) Identify(ctx context.Context, token string) (user *mcp.User, err error) {
	name := u.byToken[sha256.Sum256([]byte(token))]
	switch {
	case token == "":
		return nil, errors.New("there was none")
	case name == "" && u.issuer == nil:
		return nil, errors.New("it is not a user's")
	case name == "":
		name, err = u.issuer.verify(ctx, token)
		if err != nil {
			return nil, err
		}
	}
	u.mu.Lock()
	if u.known[name] == nil { // one of the issuer's, with nothing of their own
		u.known[name] = withServices(&mcp.User{Name: name}, nil)
	}
	known := u.known[name]
	u.mu.Unlock()
	return known()
}
