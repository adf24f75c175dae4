package consent

import (
	"slices"
	"sync"
)

// An Allowance is the tools that one program may call unasked. The zero value
// has none, and so has nil.
type Allowance struct {
	mu    sync.Mutex // guards tools
	tools []string
}

// Add allows the tools.
func (a *Allowance) Add(tools ...string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tools = append(a.tools, tools...)
}

// Has reports whether a tool is allowed.
func (a *Allowance) Has(tool string) bool {
	if a == nil {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Contains(a.tools, tool)
}

// Tools lists the tools.
func (a *Allowance) Tools() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.tools)
}
