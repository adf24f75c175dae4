package setup

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/codemode/codemode/bridge/mcp"
)

// servingVariable lists, for a server's process, the files whose servers are
// already running. A codemode that hides behind a wrapper reads it, and so does
// not start them, and itself, again and again.
const servingVariable = "CODEMODE_SERVING"

// A server is an MCP server as a file gives it: a command to start, or a URL.
type server struct {
	Command string            `toml:"command"`
	Args    []string          `toml:"args"`
	Env     map[string]string `toml:"env"`
	Cwd     string            `toml:"cwd"`
	URL     string            `toml:"url"`
	Headers map[string]string `toml:"headers"`
	Type    string            `toml:"type"`
	OAuth   login             `toml:"oauth"`

	envFile string
}

// upstreams returns the MCP servers to connect to. One that cannot be used is
// left out, and warn is told why. Of two with one name, --mcp-config's holds.
func (c *config) upstreams(flags Flags, warn func(error)) ([]mcp.Upstream, error) {
	files := []serverFile{{path: c.path}, {path: flags.MCPConfig}}
	if flags.Tools == "" { // recorded tools are for a run with no side effects
		files[0].servers = c.MCP.Servers
	}
	if flags.MCPConfig != "" {
		var err error
		if files[1].servers, err = readMCPConfig(flags.MCPConfig); err != nil {
			return nil, err
		}
	}
	serving := filepath.SplitList(os.Getenv(servingVariable))
	upstreams := map[string]mcp.Upstream{}
	for _, file := range files {
		path, _ := filepath.Abs(file.path) // with no working directory, it was not read
		if len(file.servers) == 0 || slices.Contains(serving, path) {
			continue
		}
		serving = append(serving, path)
		for _, name := range slices.Sorted(maps.Keys(file.servers)) {
			if u, err := file.servers[name].upstream(name, projectOf(path, flags.Workspace)); err != nil {
				warn(fmt.Errorf("%s: %w, so it is left out", file.path, err))
			} else if !isCodemode(u) {
				upstreams[name] = u
			}
		}
	}
	for _, u := range upstreams {
		u.Env[servingVariable] = strings.Join(serving, string(filepath.ListSeparator))
	}
	return slices.SortedFunc(maps.Values(upstreams), func(a, b mcp.Upstream) int { return strings.Compare(a.Name, b.Name) }), nil
}

type serverFile struct {
	path    string
	servers map[string]server
}

// projectOf returns what a file means by ${workspaceFolder}: the project whose
// editor's folder it is in, or else the workspace, or else the current folder.
func projectOf(path, workspace string) string {
	home, _ := os.UserHomeDir() // an unknown one equals no folder
	if dir := filepath.Dir(path); slices.Contains([]string{".vscode", ".cursor"}, filepath.Base(dir)) && filepath.Dir(dir) != home {
		return filepath.Dir(dir)
	}
	project, _ := filepath.Abs(workspace)
	return project
}

func (s server) upstream(name, project string) (mcp.Upstream, error) {
	v := variables{project: project}
	u := mcp.Upstream{Name: name, Command: v.expand(s.Command), Dir: v.expand(s.Cwd), URL: v.expand(s.URL), Env: map[string]string{}, Headers: map[string]string{}}
	u.SSE, u.OAuth = s.Type == "sse", s.OAuth.oauth(&v)
	for _, arg := range s.Args {
		u.Args = append(u.Args, v.expand(arg))
	}
	if file := v.expand(s.envFile); file != "" && v.err == nil {
		u.Env, v.err = readEnvFile(file, project)
	}
	for key, value := range s.Env {
		u.Env[key] = v.expand(value)
	}
	for key, value := range s.Headers {
		u.Headers[key] = v.expand(value)
	}
	if v.err != nil {
		return u, fmt.Errorf("the MCP server %q needs %w", name, v.err)
	}
	return u, u.Validate()
}

func readEnvFile(path, project string) (map[string]string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(project, path)
	}
	text, err := ReadText(path)
	if err != nil {
		return map[string]string{}, fmt.Errorf("its envFile (%w)", err)
	}
	env, err := godotenv.UnmarshalBytes(text)
	if err != nil { // which quotes the file, secrets and all
		return map[string]string{}, fmt.Errorf("its envFile (%s: it is not a list of NAME=value lines)", path)
	}
	return env, nil
}

// variables fills in the variables of VS Code and Cursor. Any other ${…} stays,
// for a shell or the server to read.
type variables struct {
	project string
	err     error // what is missing
}

var variable = regexp.MustCompile(`\$\{[^{}]+\}`)

func (v *variables) expand(text string) string {
	return variable.ReplaceAllStringFunc(text, func(whole string) string {
		switch kind, name, _ := strings.Cut(whole[2:len(whole)-1], ":"); kind {
		case "env":
			value, ok := os.LookupEnv(name)
			if !ok { // an empty one could turn a path into the root
				v.err = fmt.Errorf("the environment variable %s, which is not set", name)
			}
			return value
		case "input":
			v.err = fmt.Errorf("%s, which only an editor can ask for (write ${env:NAME} instead)", whole)
		case "workspaceFolder":
			return v.project
		case "workspaceFolderBasename":
			return filepath.Base(v.project)
		case "pathSeparator", "/":
			return string(filepath.Separator)
		case "userHome":
			home, err := os.UserHomeDir()
			if err != nil {
				v.err = fmt.Errorf("%s (%w)", whole, err)
			}
			return home
		}
		return whole
	})
}

func isCodemode(u mcp.Upstream) bool {
	serve := slices.Index(u.Args, "serve")
	return codemodeName.MatchString(u.Command) ||
		serve >= 0 && (isThisProgram(u.Command) || slices.ContainsFunc(u.Args[:serve], codemodeName.MatchString))
}

// codemodeName also matches what follows go run.
var codemodeName = regexp.MustCompile(`(?i)(^|[/\\])codemode(\.exe|@[\w.+-]+)?$`)

func isThisProgram(command string) bool {
	path, _ := exec.LookPath(command) // one that is missing is the same as no file
	own, _ := os.Executable()
	a, _ := os.Stat(path)
	b, _ := os.Stat(own)
	return os.SameFile(a, b)
}
