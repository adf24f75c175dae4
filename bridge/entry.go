package bridge

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/tidwall/gjson"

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
	// own marks code, execute and tool_search, which have no Run.
	own bool
	// isKept marks a tool of a [Listing] that is Kept.
	isKept bool
}

func newEntry(tool Tool) (*entry, error) {
	e := &entry{Tool: tool}
	if err := e.prepare(); err != nil {
		return nil, err
	}
	e.card = cardOf(e.Tool)
	return e, nil
}

func cardOf(t Tool) catalog.Card {
	return catalog.Card{Name: t.Name, Group: t.Group, Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema, Annotations: t.Annotations, ReadOnly: t.ReadOnly}
}

var (
	codeEntry    = ownEntry(codeName, catalog.CodeSchema(""), catalog.JobSchema)
	executeEntry = ownEntry(executeName, catalog.ExecuteSchema, catalog.ExecuteSchema)
	searchEntry  = ownEntry(searchName, catalog.SearchSchema, catalog.SearchSchema)
)

// ownEntry returns a function that makes one of the host's own tools, once.
func ownEntry(name, inputSchema, checkedSchema string) func() *entry {
	return sync.OnceValue(func() *entry {
		tool := Tool{Name: name, InputSchema: json.RawMessage(inputSchema), ReadOnly: true}
		validator, err := schema.Compile(json.RawMessage(checkedSchema))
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
	case e.Name == "":
		return errors.New("it needs a name")
	case e.Program != nil && e.Run == nil && e.Begin == nil:
		e.ReadOnly = len(e.Program.Allow) == 0
		e.Origin = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", e.Program.Source, e.Program.Allow)))
	case (e.Run == nil) == (e.Begin == nil) || e.Program != nil:
		return errors.New("it needs one of Run, Begin and Program")
	}
	if len(e.InputSchema) == 0 {
		e.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	if len(e.Annotations) > 0 && (!json.Valid(e.Annotations) || !gjson.ParseBytes(e.Annotations).IsObject()) {
		return errors.New("its annotations are not a JSON object")
	}
	e.validator, err = schema.Compile(e.InputSchema)
	if err == nil && len(e.CheckedSchema) > 0 {
		e.validator, err = schema.Compile(e.CheckedSchema)
	}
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

// isFitName reports whether a tool can have the name in a host.
func isFitName(name string) bool {
	return len(name) <= maxNameBytes && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}

func (e *entry) isReadOnly() bool { return e != nil && e.ReadOnly }

// isWrite is false for a saved program, as its own calls are the writes.
func (e *entry) isWrite() bool { return e != nil && !e.ReadOnly && e.Program == nil }

// Card implements catalog.Entry.
func (e *entry) Card() *catalog.Card { return &e.card }

func (e *entry) definition() Definition {
	c := e.card
	return Definition{Name: c.Name, Description: c.Description, InputSchema: c.InputSchema, OutputSchema: c.OutputSchema, ReadOnly: e.ReadOnly, Annotations: c.Annotations}
}

// Named implements toolset.Entry.
func (e *entry) Named(name, group string) *entry {
	named := *e
	named.Name = name
	named.Group = group
	named.card = cardOf(named.Tool)
	return &named
}

// Masked implements toolset.Entry.
func (e *entry) Masked(m *secret.Masker) *entry {
	c := e.card
	masked := catalog.Card{
		Name: c.Name, Group: c.Group, ReadOnly: c.ReadOnly, Description: m.Text(c.Description),
		InputSchema: m.JSON(c.InputSchema), OutputSchema: m.JSON(c.OutputSchema), Annotations: m.JSON(c.Annotations),
	}
	if masked.Description == c.Description && bytes.Equal(masked.InputSchema, c.InputSchema) && bytes.Equal(masked.OutputSchema, c.OutputSchema) &&
		bytes.Equal(masked.Annotations, c.Annotations) {
		return e
	}
	return &entry{Tool: e.Tool, card: masked, validator: e.validator, isKept: e.isKept}
}
