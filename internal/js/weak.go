package js

import (
	"slices"
	"weak"
)

const (
	// What one entry of a WeakTable costs, with Go's record of its key.
	weakEntryBytes = 128
	weakEntryWork  = 24
)

// A WeakTable maps objects to values, and drops an entry once nothing else holds
// its key. An entry whose own value holds the key lasts as long as the table.
type WeakTable struct {
	heap    *heap
	entries map[weak.Pointer[Object]]Value
}

// NewWeakTable returns an empty table, which the run sweeps before it measures
// its live memory.
func NewWeakTable(r *Run) *WeakTable {
	h := &r.heap
	h.Alloc(2 * weakEntryBytes)
	h.Work(weakEntryWork)
	t := &WeakTable{heap: h, entries: map[weak.Pointer[Object]]Value{}}
	h.weakTables = append(h.weakTables, weak.Make(t))
	h.Sweep = r.sweep
	return t
}

// Get returns nil for a key that is absent.
func (t *WeakTable) Get(key *Object) Value { return t.entries[t.pointer(key)] }

// Set adds or replaces an entry.
func (t *WeakTable) Set(key *Object, v Value) {
	t.heap.Alloc(weakEntryBytes)
	t.entries[t.pointer(key)] = v
}

// Delete reports whether there was an entry.
func (t *WeakTable) Delete(key *Object) bool {
	pointer := t.pointer(key)
	_, found := t.entries[pointer]
	delete(t.entries, pointer)
	return found
}

func (t *WeakTable) pointer(key *Object) weak.Pointer[Object] {
	t.heap.Work(weakEntryWork)
	return weak.Make(key)
}

// sweep drops what is kept only for values that have been collected.
func (r *Run) sweep() (dropped bool) {
	entries, symbols := r.weakTables.sweep(), r.symbols.sweep()
	return entries || symbols
}

// weakTables are all those of a run that may be alive.
type weakTables []weak.Pointer[WeakTable]

func (all *weakTables) sweep() (dropped bool) {
	*all = slices.DeleteFunc(*all, func(pointer weak.Pointer[WeakTable]) bool {
		t := pointer.Value()
		if t == nil {
			return true
		}
		for key := range t.entries {
			if key.Value() == nil {
				delete(t.entries, key)
				dropped = true
			}
		}
		return false
	})
	return dropped
}
