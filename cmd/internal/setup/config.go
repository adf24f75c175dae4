package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/starhost"
)

const defaultApprovalTimeoutMS = 300_000

// config is the configuration file.
type config struct {
	Model struct {
		CodeMode bool `toml:"code_mode"`
	} `toml:"model"`
	Code struct {
		Dialect           starhost.Dialect `toml:"dialect"`
		Profile           starhost.Profile `toml:"profile"`
		Worker            *bool            `toml:"worker"`
		Durable           bool             `toml:"durable"`
		ApprovalTimeoutMS int32            `toml:"approval_timeout_ms"`
		Limits            starhost.Limits  `toml:"limits"`
	} `toml:"code"`
	Permissions struct {
		Mode      bridge.Permissions `toml:"mode"`
		Rules     bridge.Rules       `toml:"rules"`
		Approvals mcp.Approvals      `toml:"approvals"`
	} `toml:"permissions"`
	Secrets map[string]secret `toml:"secrets"`
	MCP     struct {
		Servers map[string]server `toml:"servers"`
	} `toml:"mcp"`
	OpenAPI map[string]service    `toml:"openapi"`
	Gateway gatewayConfig         `toml:"gateway"`
	Auth    authConfig            `toml:"auth"`
	Users   map[string]userConfig `toml:"users"`

	path string
	text []byte
}

// A secret takes its value from the environment.
type secret struct {
	Env    string   `toml:"env"`
	Tools  []string `toml:"tools"`
	Fields []string `toml:"fields"`
}

// CheckConfig says what is wrong with the configuration, for a command that needs
// nothing from it.
func CheckConfig(path string) error {
	_, err := loadConfig(path)
	return err
}

// loadConfig reads the file at path. If that is empty it reads the user's own,
// which need not exist. The error names the file and the line.
func loadConfig(path string) (*config, error) {
	c := &config{path: path}
	c.Code.ApprovalTimeoutMS = defaultApprovalTimeoutMS
	if path == "" {
		dir, err := os.UserConfigDir()
		if err != nil {
			return c, nil
		}
		c.path = filepath.Join(dir, "codemode", "config.toml")
	}
	var err error
	if c.text, err = ReadText(c.path); err != nil {
		if path == "" && errors.Is(err, fs.ErrNotExist) {
			return c, nil
		}
		return nil, err
	}
	if err := c.decode(); err != nil {
		return nil, err
	}
	return c, cmp.Or(c.validate(), c.validateGateway())
}

func (c *config) decode() error {
	if err := toml.NewDecoder(bytes.NewReader(c.text)).DisallowUnknownFields().Decode(c); err != nil {
		return tomlError(c.path, c.text, err)
	}
	return nil
}

const noBreakSpace = "there is a no-break space, as in text copied from a web page; type a plain one"

// tomlError puts a decoder's error in a user's words, with its line.
func tomlError(path string, text []byte, err error) error {
	var (
		unknown *toml.StrictMissingError
		invalid *toml.DecodeError
	)
	switch {
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		return Usagef("%s:%d: unknown key %s", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	case errors.As(err, &invalid):
		line, _ := invalid.Position()
		message := strings.TrimPrefix(invalid.Error(), "toml: ")
		if found, _, ok := strings.Cut(strings.TrimPrefix(message, "cannot decode TOML "), " into "); ok {
			message = fmt.Sprintf("%s has the wrong type (%s)", strings.Join(invalid.Key(), "."), found)
		}
		if lines := strings.Split(string(text), "\n"); strings.Contains(message, "U+00C2") && strings.Contains(lines[line-1], "\u00a0") {
			message = noBreakSpace
		}
		return Usagef("%s:%d: %s", path, line, message)
	default:
		return Usagef("%s: %v", path, err)
	}
}

func (c *config) validate() error {
	switch {
	case hasKey(c.text, "code.dialect") && c.Code.Dialect != starhost.Confined && c.Code.Dialect != starhost.Standard:
		return c.errorAt("code.dialect", "code.dialect must be confined or standard, not %q", c.Code.Dialect)
	case hasKey(c.text, "code.profile") && c.Code.Profile != starhost.Code && c.Code.Profile != starhost.Large:
		return c.errorAt("code.profile", "code.profile must be code or large, not %q", c.Code.Profile)
	case hasKey(c.text, "permissions.mode") && c.Permissions.Mode != bridge.Asking && c.Permissions.Mode != bridge.Full:
		return c.errorAt("permissions.mode", "permissions.mode must be ask or full, not %q", c.Permissions.Mode)
	case c.Code.ApprovalTimeoutMS < 0:
		return c.errorAt("code.approval_timeout_ms", "code.approval_timeout_ms may not be negative")
	}
	for name, value := range c.Code.Limits {
		if err := (starhost.Limits{name: value}).Validate(); err != nil {
			return c.errorAt("code.limits."+string(name), "code.limits: %v", err)
		}
	}
	for i, rule := range c.Permissions.Rules {
		if err := (bridge.Rules{rule}).Validate(); err != nil {
			return c.errorAt(fmt.Sprint("permissions.rules.", i), "permissions.rules: %v", err)
		}
	}
	for name, secret := range c.Secrets {
		if secret.Env == "" || len(secret.Tools) == 0 {
			return c.errorAt("secrets."+name, "secrets.%s needs env and tools", name)
		}
	}
	for name, server := range c.MCP.Servers {
		if (server.Command == "") == (server.URL == "") && !server.hasOnlyPaths() {
			return c.errorAt("mcp.servers."+name, "the MCP server %q needs either a command or a url", name)
		}
		if !slices.Contains([]string{"", "stdio", "http", "sse"}, server.Type) {
			return c.errorAt("mcp.servers."+name+".type", "the type of the MCP server %q must be stdio, http or sse, not %q", name, server.Type)
		}
	}
	return nil
}

func (c *config) secrets() ([]bridge.Secret, error) { return c.secretsAt("secrets", c.Secrets) }

// secretsAt reads the values of the secrets that a table of the file has.
func (c *config) secretsAt(table string, given map[string]secret) (secrets []bridge.Secret, err error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		s := given[name]
		value := os.Getenv(s.Env)
		if value == "" {
			return nil, c.errorAt(table+"."+name+".env", "%s.%s: the environment variable %s is not set", table, name, s.Env)
		}
		secrets = append(secrets, bridge.Secret{Name: name, Value: value, Tools: s.Tools, Fields: s.Fields})
	}
	return secrets, nil
}

func (c *config) errorAt(key, format string, args ...any) error {
	return Usagef("%s:%d: %s", c.path, lineOf(c.text, key), fmt.Sprintf(format, args...))
}
