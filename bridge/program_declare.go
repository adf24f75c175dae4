package bridge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/lazy"
	"github.com/codemode/codemode/starhost"
)

// declaresWhatAsks reports whether a question before the program would spare any in it.
func (c *call) declaresWhatAsks() bool {
	return !c.asksForPreview() && slices.ContainsFunc(c.declared, func(name string) bool { return c.session.view().asksByDefault(c.runs.shown.LookUp(name)) })
}

// toolInSource finds the names that a program spells out, as tools.NAME or tools["NAME"].
var toolInSource = lazy.Regexp(`\btools\s*(?:\.\s*([\w$]+)|\[\s*["'` + "`" + `]([^"'` + "`" + `\n]+))`)

// leaveToModel refuses a call that cannot be approved within its program, and says
// what the model is to send instead.
func (p *programHost) leaveToModel(tool, writeTool string, byRule bool) error {
	if p.ReadsWorkspace {
		return directCallRequired(tool, "needs approval, which execute cannot ask for")
	}
	p.session.activate(p.root.self.ID, []string{tool})
	if writeTool == "" || byRule {
		return directCallRequired(tool, "needs approval, which this client can give only to a direct call")
	}
	allow, _ := jsontext.Marshal(p.root.toDeclare(tool)) // plain data always encodes
	return failure(starhost.DirectCallRequired, fmt.Sprintf("Send the program to %s, with allow: %s.", writeTool, allow),
		"%s needs approval, which this client can give only before a program starts", tool)
}

// toDeclare returns the tools that the program needs approved, as far as can be told.
func (p *programHost) toDeclare(tool string) []string {
	names := append(slices.Collect(maps.Keys(p.Allowance.Origins())), tool)
	for _, match := range toolInSource().FindAllStringSubmatch(p.Source, -1) {
		names = append(names, match[1]+match[2])
	}
	for _, c := range p.Calls() {
		names = append(names, c.Name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return name != tool && !p.shown.asksByDefault(p.shown.LookUp(name))
	})
}
