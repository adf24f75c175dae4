package setup

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/mcp"
)

// A login says how codemode presents itself to a server's authorization server.
type login struct {
	ClientID          string   `toml:"client_id"`
	ClientSecret      string   `toml:"client_secret"`
	ClientMetadataURL string   `toml:"client_metadata_url"`
	Scopes            []string `toml:"scopes"`
	CallbackPort      uint16   `toml:"callback_port"`
}

// loginKeys are those of oauth in a client's file. Gemini CLI's enabled needs no
// reading, as a login is used wherever there is one.
var loginKeys = []string{
	"clientId", "client_id", "clientSecret", "client_secret", "clientMetadataUrl", "callbackPort", "callback_port", "scopes", "scope", "enabled",
}

// UnmarshalJSON reads a client's file, where oauth may be a boolean, and the
// scopes a list or one text.
func (l *login) UnmarshalJSON(text []byte) error {
	keys := gjson.ParseBytes(text).Map()
	*l = login{
		ClientID:          cmp.Or(keys["clientId"].String(), keys["client_id"].String()),
		ClientSecret:      cmp.Or(keys["clientSecret"].String(), keys["client_secret"].String()),
		ClientMetadataURL: keys["clientMetadataUrl"].Str,
		CallbackPort:      uint16(cmp.Or(keys["callbackPort"].Uint(), keys["callback_port"].Uint())),
	}
	for _, scopes := range append(keys["scopes"].Array(), keys["scope"]) {
		l.Scopes = append(l.Scopes, strings.Fields(scopes.Str)...)
	}
	return nil
}

func (l login) oauth(v *variables) mcp.OAuth {
	return mcp.OAuth{
		ClientID: v.expand(l.ClientID), ClientSecret: v.expand(l.ClientSecret),
		ClientMetadataURL: l.ClientMetadataURL, Scopes: l.Scopes, CallbackPort: int(l.CallbackPort),
	}
}

// LoginDir returns where the logins are, in the folder state or in the default one.
func LoginDir(state string) (string, error) {
	state, err := stateDir(state)
	if err != nil {
		return "", err
	}
	return filepath.Join(state, "logins"), nil
}

// FindServer returns the MCP server of that name, from the configuration at path
// or from a client's file.
func FindServer(path, mcpConfig, name string, warn func(error)) (mcp.Upstream, error) {
	c, err := loadConfig(path)
	if err != nil {
		return mcp.Upstream{}, err
	}
	list, err := c.servers(Flags{MCPConfig: mcpConfig}, warn)
	if err != nil {
		return mcp.Upstream{}, err
	}
	var names []string
	for _, u := range list.upstreams {
		if u.Name == name {
			return u, nil
		}
		names = append(names, u.Name)
	}
	if len(names) == 0 {
		return mcp.Upstream{}, Usagef("there is no MCP server %q; name the file that has it with --mcp-config", name)
	}
	return mcp.Upstream{}, Usagef("there is no MCP server %q, only %s; --mcp-config names a file with others", name, strings.Join(names, ", "))
}
