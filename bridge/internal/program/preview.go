package program

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"sync"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

const (
	// maxPlannedBytes bounds the inputs that a preview keeps to show.
	maxPlannedBytes = 1 << 20
	// keptPreviews is how many of a session's previews a question can show.
	keptPreviews = 4
)

// A Write is one that a preview would have made.
type Write struct {
	Name string
	// Input is as it may be shown, and Seal stands for the call itself.
	Input json.RawMessage
	Seal  string
}

// A Preview is all that a program would have changed, had it really run.
type Preview struct {
	mu          sync.Mutex // guards all below
	planned     []starhost.PlannedCalls
	writes      []Write // the first, up to maxPlannedBytes
	bytes       int
	stored      map[string]json.RawMessage
	storedBytes int
}

// Add notes a write.
func (p *Preview) Add(w Write) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.planned, func(calls starhost.PlannedCalls) bool { return calls.Name == w.Name })
	if i < 0 {
		i = len(p.planned)
		p.planned = append(p.planned, starhost.PlannedCalls{Name: w.Name, Inputs: []json.RawMessage{}})
	}
	p.planned[i].Count++
	p.bytes += len(w.Input)
	if p.bytes <= maxPlannedBytes {
		p.planned[i].Inputs = append(p.planned[i].Inputs, w.Input)
		p.writes = append(p.writes, w)
	}
}

// Planned returns the writes as a receipt has them, with the key under which all are.
func (p *Preview) Planned(key string) []starhost.PlannedCalls {
	p.mu.Lock()
	defer p.mu.Unlock()
	planned := slices.Clone(p.planned)
	for i := range planned {
		planned[i].Key = key
	}
	return planned
}

// Store keeps a value for the preview's own Load alone.
func (p *Preview) Store(key string, value json.RawMessage) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	size := p.storedBytes + len(value) - len(p.stored[key])
	if _, isKnown := p.stored[key]; !isKnown {
		size += world.MaxKeyBytes
	}
	if size > world.MaxStoredBytes {
		return diag.Errorf(diag.ValueLimitExceeded, "The values have %d bytes, and a session can store %d", size, world.MaxStoredBytes)
	}
	if p.stored == nil {
		p.stored = map[string]json.RawMessage{}
	}
	p.stored[key] = value
	p.storedBytes = size
	return nil
}

// Load returns what was given to Store. The nil Preview has nothing.
func (p *Preview) Load(key string) (value json.RawMessage, ok bool) {
	if p == nil {
		return nil, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	value, ok = p.stored[key]
	return value, ok
}

// Previews are the writes of a session's latest previews, by the programs' texts.
type Previews struct {
	mu     sync.Mutex // guards latest
	latest []previewed
}

type previewed struct {
	text   [sha256.Size]byte
	writes []Write
}

// Keep remembers a preview that has ended.
func (ps *Previews) Keep(text string, p *Preview) {
	ps.Take(text)
	p.mu.Lock()
	defer p.mu.Unlock()
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.latest = slices.Insert(ps.latest[:min(len(ps.latest), keptPreviews-1)], 0, previewed{sha256.Sum256([]byte(text)), p.writes})
}

// Take returns the writes of the text's preview, if it has had one, and forgets them.
func (ps *Previews) Take(text string) []Write {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	sum := sha256.Sum256([]byte(text))
	i := slices.IndexFunc(ps.latest, func(p previewed) bool { return p.text == sum })
	if i < 0 {
		return nil
	}
	writes := ps.latest[i].writes
	ps.latest = slices.Delete(ps.latest, i, i+1)
	return writes
}

// withPlanned completes the receipt of a preview.
func (r *Run) withPlanned(receipt starhost.Receipt) starhost.Receipt {
	if r.Preview == nil {
		return receipt
	}
	receipt.Planned = r.Preview.Planned(r.keyOfCalls(r.id))
	receipt.Warnings = withoutKind(receipt.Warnings, starhost.NoResult)
	return r.Fit(receipt)
}

// HoldTo has the program's allowance cover no write but these, if there are any.
func (r *Run) HoldTo(writes []Write) {
	seals := map[string]int{}
	for _, write := range writes {
		seals[write.Seal]++
	}
	r.Plan.Hold(seals)
}
