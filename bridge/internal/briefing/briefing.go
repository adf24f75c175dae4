// Package briefing keeps what a session's model has been told of its tools, so that
// each thing is said once: in the catalog, by a search, or else in a receipt.
package briefing

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/learned"
	"github.com/codemode/codemode/starhost"
)

// A Briefing is one session's.
type Briefing struct {
	learned *learned.Memory
	report  func(error)

	mu           sync.Mutex        // guards all below
	page         *catalog.Page     // as last written
	instructions map[string]string // by group
	shapes       map[string]bool   // by tool
}

// New returns the briefing of a model that has been told nothing. Report is told
// when the memory's store fails.
func New(memory *learned.Memory, report func(error)) *Briefing {
	return &Briefing{learned: memory, report: report, instructions: map[string]string{}, shapes: map[string]bool{}}
}

// Experience returns what has been learned for the session's user. It reads the store
// only for a session that learns.
func (b *Briefing) Experience(ctx context.Context, learns bool) catalog.Experience {
	if learns {
		b.useStore(ctx, b.learned.Load)
	}
	return b.learned
}

// Learn takes in what a program has seen, and returns the shapes of that.
func (b *Briefing) Learn(ctx context.Context, seen *learned.Sightings) (shapes []learned.Shape) {
	b.useStore(context.WithoutCancel(ctx), func(ctx context.Context) (err error) {
		shapes, err = b.learned.Learn(ctx, seen)
		return err
	})
	return shapes
}

func (b *Briefing) useStore(ctx context.Context, work func(context.Context) error) {
	if err := guard.Store(ctx, work); err != nil && ctx.Err() == nil {
		b.report(fmt.Errorf("keeping the shapes of results: %w", err))
	}
}

// Catalog returns a text that stays the same while the contents do.
func (b *Briefing) Catalog(contents catalog.Contents, room int, experience catalog.Experience) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.page.Serves(contents, room) {
		b.page = catalog.NewPage(contents, room, experience)
	}
	return b.page.Text
}

// NoteCatalog notes that the model gets the latest catalog.
func (b *Briefing) NoteCatalog() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.page == nil {
		return
	}
	maps.Copy(b.instructions, b.page.Instructions)
	for _, tool := range b.page.Observed {
		b.shapes[tool] = true
	}
}

// NoteInstructions notes that the model gets a group's instructions, and reports whether
// they are new to it.
func (b *Briefing) NoteInstructions(group, instructions string) (isNew bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	isNew = b.instructions[group] != instructions
	b.instructions[group] = instructions
	return isNew
}

// NoteShapes notes that the model gets the shapes of these tools' results.
func (b *Briefing) NoteShapes(tools []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, tool := range tools {
		b.shapes[tool] = true
	}
}

// News is what a program that has ended could tell of its tools.
type News struct {
	// Groups are those of the tools that it used, and Sources has how each stands.
	Groups  []string
	Sources map[string]catalog.SourceState
	Shapes  []learned.Shape
	// IsForScript says that no model will remember it, so only a shape that was just learned is news.
	IsForScript bool
}

// AddTo returns the receipt with the news that the model has not had, as far as that fits in so many bytes.
func (b *Briefing) AddTo(receipt starhost.Receipt, news News, maxBytes int) starhost.Receipt {
	accept := func(longer starhost.Receipt) bool {
		fits := len(longer.JSON()) <= maxBytes
		if fits {
			receipt = longer
		}
		return fits
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, group := range news.Groups {
		if s := news.Sources[group]; !news.IsForScript && s.Instructions != "" && s.Instructions != b.instructions[group] {
			longer := receipt
			longer.Warnings = append(slices.Clip(receipt.Warnings), starhost.Warning{Kind: starhost.Instructions, Message: s.Says()})
			if accept(longer) {
				b.instructions[group] = s.Instructions
			}
		}
	}
	for _, shape := range news.Shapes {
		if shape.IsNew || !news.IsForScript && !b.shapes[shape.Tool] {
			longer := receipt
			longer.Shapes = map[string]string{shape.Tool: shape.Type}
			maps.Copy(longer.Shapes, receipt.Shapes)
			b.shapes[shape.Tool] = accept(longer)
		}
	}
	return receipt
}

// AddAgain gives a replay's receipt what AddTo added to the recorded one.
func AddAgain(replayed starhost.Receipt, recordedJSON string) starhost.Receipt {
	var recorded starhost.Receipt
	if json.Unmarshal([]byte(recordedJSON), &recorded) != nil { // it has been pruned
		return replayed
	}
	replayed.Shapes = recorded.Shapes
	for _, warning := range recorded.Warnings {
		if warning.Kind == starhost.Instructions && !slices.Contains(replayed.Warnings, warning) {
			replayed.Warnings = append(replayed.Warnings, warning)
		}
	}
	return replayed
}
