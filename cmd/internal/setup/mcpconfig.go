package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"
)

// An mcpConfig is a client's own file. The keys that it does not name are the
// client's business.
type mcpConfig struct {
	MCPServers map[string]mcpEntry `json:"mcpServers"` // Claude Desktop and Cursor
	Servers    map[string]mcpEntry `json:"servers"`    // VS Code's mcp.json
	MCP        struct {
		Servers map[string]mcpEntry `json:"servers"` // VS Code's settings.json
	} `json:"mcp"`
}

type mcpEntry struct {
	Command  string            `json:"command"`
	Args     []scalar          `json:"args"`
	Env      map[string]scalar `json:"env"`
	EnvFile  string            `json:"envFile"`
	Cwd      string            `json:"cwd"`
	URL      string            `json:"url"`
	Headers  map[string]scalar `json:"headers"`
	Type     scalar            `json:"type"`
	OAuth    login             `json:"oauth"`
	Disabled bool              `json:"disabled"`
}

// A scalar is text, also where it is written as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	*s = scalar(gjson.ParseBytes(text).String())
	return nil
}

func readMCPConfig(path string) (map[string]server, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	var (
		file   mcpConfig
		syntax *json.SyntaxError
		typed  *json.UnmarshalTypeError
	)
	line := func(offset int64) int {
		return 1 + bytes.Count(text[:min(max(int(offset)-1, 0), len(text))], []byte("\n"))
	}
	switch err := json.Unmarshal(jsonc.ToJSON(text), &file); { // which moves no byte
	case errors.As(err, &syntax):
		return nil, Usagef("%s:%d: %w", path, line(syntax.Offset), err)
	case errors.As(err, &typed):
		return nil, Usagef("%s:%d: %s must be %s, not a JSON %s", path, line(typed.Offset), cmp.Or(typed.Field, "the file"), jsonKinds[typed.Type.Kind()], typed.Value)
	case file.MCPServers == nil && file.Servers == nil && file.MCP.Servers == nil:
		return nil, Usagef("%s: it has neither mcpServers nor servers", path)
	}
	entries := map[string]mcpEntry{}
	for _, more := range []map[string]mcpEntry{file.MCP.Servers, file.Servers, file.MCPServers} {
		maps.Copy(entries, more)
	}
	servers := map[string]server{}
	for name, e := range entries {
		s := server{Command: e.Command, Env: texts(e.Env), envFile: e.EnvFile, Cwd: e.Cwd, URL: e.URL, Headers: texts(e.Headers), Type: string(e.Type), OAuth: e.OAuth}
		for _, arg := range e.Args {
			s.Args = append(s.Args, string(arg))
		}
		if !e.Disabled {
			servers[name] = s
		}
	}
	return servers, nil
}

var jsonKinds = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "a list", reflect.Map: "an object", reflect.Struct: "an object",
}

func texts(scalars map[string]scalar) map[string]string {
	texts := map[string]string{}
	for key, value := range scalars {
		texts[key] = string(value)
	}
	return texts
}
