package setup

import (
	"github.com/tidwall/jsonc"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/workspace"
	"github.com/codemode/codemode/conformance/recorded"
)

// catalog lets a recorded tool stand in for a workspace tool of the same name.
func (f Flags) catalog() (tools []bridge.Tool, err error) {
	if f.Tools != "" {
		if tools, err = recordedTools(f.Tools); err != nil {
			return nil, err
		}
	}
	if f.Workspace == "" {
		return tools, nil
	}
	ofWorkspace, err := workspace.Tools(f.Workspace)
	if err != nil {
		return nil, Usagef("--%w", err)
	}
	taken := map[string]bool{}
	for _, tool := range tools {
		taken[tool.Name] = true
	}
	for _, tool := range ofWorkspace {
		if !taken[tool.Name] {
			tools = append(tools, tool)
		}
	}
	return tools, nil
}

func recordedTools(path string) ([]bridge.Tool, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	parsed, err := recorded.Parse(jsonc.ToJSON(text))
	if err != nil {
		return nil, Usagef("%s: %w", path, err)
	}
	tools, seen := recorded.Replay(parsed), map[string]bool{}
	for _, tool := range tools {
		if err := tool.Validate(); err != nil {
			return nil, Usagef("%s: %w", path, err)
		}
		if seen[tool.Name] {
			return nil, Usagef("%s: the tool %q is there twice", path, tool.Name)
		}
		seen[tool.Name] = true
	}
	return tools, nil
}
