package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/codemode/codemode/bridge/internal/paths"
	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/bridge/internal/search"
)

// The names of the host's own tools.
const (
	codeName    = "code"
	executeName = "execute"
	searchName  = "tool_search"
)

const maxNameBytes = 128

// An entry is a tool that has been checked.
type entry struct {
	Tool
	validator *schema.Validator
	// own marks code, execute and tool_search. They do nothing by themselves,
	// so only a rule that names one of them applies to it.
	own bool
}

func newEntry(tool Tool) (*entry, error) {
	e := &entry{Tool: tool}
	if err := e.prepare(); err != nil {
		return nil, fmt.Errorf("tool %q: %w", tool.Name, err)
	}
	return e, nil
}

// ownEntry returns a function that makes one of the host's own tools, once.
func ownEntry(name, description, inputSchema string) func() *entry {
	return sync.OnceValue(func() *entry {
		tool := Tool{Name: name, Description: description, InputSchema: json.RawMessage(inputSchema), ReadOnly: true}
		validator, err := schema.Compile(tool.InputSchema)
		if err != nil {
			panic(err) // the schema is a constant
		}
		return &entry{Tool: tool, validator: validator, own: true}
	})
}

func (e *entry) prepare() (err error) {
	switch {
	case e.invalid != nil:
		return e.invalid
	case e.Name == "" || len(e.Name) > maxNameBytes || strings.ContainsFunc(e.Name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("a name has 1 to %d bytes, all printable", maxNameBytes)
	case e.Name == codeName || e.Name == searchName:
		return errors.New("the name is reserved")
	case (e.Run == nil) == (e.Begin == nil):
		return errors.New("it needs one of Run and Begin")
	}
	if len(e.InputSchema) == 0 {
		e.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	if e.validator, err = schema.Compile(e.InputSchema); err != nil {
		return fmt.Errorf("the input schema is not valid: %w", err)
	}
	if len(e.OutputSchema) > 0 {
		if _, err := schema.Compile(e.OutputSchema); err != nil {
			return fmt.Errorf("the output schema is not valid: %w", err)
		}
	}
	if len(e.Paths) > 0 || e.Root != "" {
		e.Root, err = paths.Root(e.Root)
	}
	return err
}

func (e *entry) signature(wrapped bool) schema.Signature {
	return schema.Sign(e.Name, e.Description, e.InputSchema, e.OutputSchema, wrapped)
}

func (e *entry) definition() Definition {
	return Definition{Name: e.Name, Description: e.Description, InputSchema: e.InputSchema, OutputSchema: e.OutputSchema, ReadOnly: e.ReadOnly}
}

// A catalog never changes, so a step or a program keeps one at no cost.
type catalog struct {
	entries []*entry // sorted by name

	indexing sync.Once
	indexed  chan struct{}
	index    *search.Index
}

func newCatalog(entries []*entry) *catalog {
	return &catalog{entries: entries, indexed: make(chan struct{})}
}

func (c *catalog) with(remove func(*entry) bool, added []*entry) (*catalog, error) {
	entries := append(slices.DeleteFunc(slices.Clone(c.entries), remove), added...)
	slices.SortFunc(entries, func(a, b *entry) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(entries); i++ {
		if entries[i].Name == entries[i-1].Name {
			return nil, fmt.Errorf("tool %q: the name is taken", entries[i].Name)
		}
	}
	return newCatalog(entries), nil
}

func (c *catalog) lookUp(name string) *entry {
	i, ok := slices.BinarySearchFunc(c.entries, name, func(e *entry, name string) int { return strings.Compare(e.Name, name) })
	if !ok {
		return nil
	}
	return c.entries[i]
}

// searchIndex builds the index on first use, aside, so that a program that
// waits for it can still be stopped.
func (c *catalog) searchIndex(ctx context.Context) (*search.Index, error) {
	c.indexing.Do(func() {
		go func() {
			defer close(c.indexed)
			tools := make([]search.Tool, len(c.entries))
			for i, e := range c.entries {
				tools[i] = search.Tool{Name: e.Name, Group: e.Group, Description: e.Description, InputSchema: e.InputSchema}
			}
			c.index = search.New(tools)
		}()
	})
	select {
	case <-c.indexed:
		return c.index, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
