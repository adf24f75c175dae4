package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/paths"
	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/bridge/internal/secret"
)

// The names of the host's own tools.
const (
	codeName    = "code"
	executeName = "execute"
	searchName  = "tool_search"
)

const maxNameBytes = 128

// An entry is a tool that has been checked. Once in a catalog, it never changes.
type entry struct {
	Tool
	// card is all that a model is shown of it. It has no secret.
	card      catalog.Card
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
	e.card = cardOf(e.Tool)
	return e, nil
}

func cardOf(t Tool) catalog.Card {
	return catalog.Card{Name: t.Name, Group: t.Group, Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema}
}

const programSchema = `{"type":"object","properties":{"code":{"type":"string","description":"The program, in JavaScript or TypeScript"}},"required":["code"]}`

var (
	codeEntry    = ownEntry(codeName, programSchema)
	executeEntry = ownEntry(executeName, programSchema)
	searchEntry  = ownEntry(searchName, catalog.SearchSchema)
)

// ownEntry returns a function that makes one of the host's own tools, once.
func ownEntry(name, inputSchema string) func() *entry {
	return sync.OnceValue(func() *entry {
		tool := Tool{Name: name, InputSchema: json.RawMessage(inputSchema), ReadOnly: true}
		validator, err := schema.Compile(tool.InputSchema)
		if err != nil {
			panic(err) // the schema is a constant
		}
		return &entry{Tool: tool, card: cardOf(tool), validator: validator, own: true}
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
	e.validator, err = schema.Compile(e.InputSchema)
	if err != nil {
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

// Card implements catalog.Entry.
func (e *entry) Card() *catalog.Card { return &e.card }

func (e *entry) definition() Definition {
	c := e.card
	return Definition{Name: c.Name, Description: c.Description, InputSchema: c.InputSchema, OutputSchema: c.OutputSchema, ReadOnly: e.ReadOnly}
}

// maskCards replaces each entry whose card shows a secret, and reports whether
// there was one.
func maskCards(entries []*entry, m *secret.Masker) (changed bool) {
	for i, e := range entries {
		c := e.card
		masked := catalog.Card{
			Name: c.Name, Group: m.Text(c.Group), Description: m.Text(c.Description),
			InputSchema: m.JSON(c.InputSchema), OutputSchema: m.JSON(c.OutputSchema),
		}
		if masked.Group != c.Group || masked.Description != c.Description ||
			!bytes.Equal(masked.InputSchema, c.InputSchema) || !bytes.Equal(masked.OutputSchema, c.OutputSchema) {
			entries[i] = &entry{Tool: e.Tool, card: masked, validator: e.validator}
			changed = true
		}
	}
	return changed
}
