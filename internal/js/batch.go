package js

import "unsafe"

// batchBytes is the size to which a batch's allocations grow.
const batchBytes = 2048

// A batch hands out small things from larger allocations, which costs Go's
// allocator and collector much less. The caller charges for what it takes.
//
// One thing that lives on keeps its neighbours alive. That is harmless where the
// limit counts all that is allocated; where it counts what is live, each thing
// is allocated alone.
type batch[T any] struct {
	free []T
	made int
}

// batches are a run's own.
type batches struct {
	objects   batch[Object]
	functions batch[functionObject]
	strings   batch[String]
	values    batch[Value]
	bytes     batch[byte]
}

func (b *batch[T]) take(r *Run, n int) []T {
	if n > len(b.free) {
		b.refill(r, n)
	}
	taken := b.free[:n:n]
	b.free = b.free[n:]
	return taken
}

func (b *batch[T]) one(r *Run) *T { return &b.take(r, 1)[0] }

func (b *batch[T]) refill(r *Run, n int) {
	if !r.CountsLiveMemory() {
		n = max(n, min(b.made/2+2, batchBytes/int(unsafe.Sizeof(b.free[0]))-1))
	}
	b.free = make([]T, n)
	b.made += n
}

// The most values, and the most bytes, that are taken from a batch at once.
const (
	batchedValues = 8
	batchedBytes  = 64
)

// Make is make([]T, n), charged.
func Make[T any](r *Run, n int) (made []T) {
	bytes := min(n, 1<<48) * int(unsafe.Sizeof(made[0]))
	r.Alloc(bytes)
	r.Work(1 + bytes/256)
	switch small := any(&made).(type) {
	case *[]Value:
		if 0 < n && n <= batchedValues {
			*small = r.batches.values.take(r, n)
			return made
		}
	case *[]byte:
		if 0 < n && n <= batchedBytes {
			*small = r.batches.bytes.take(r, n)
			return made
		}
	}
	return make([]T, n)
}

// Grow returns s with room for n more elements. It charges what it allocates,
// and at least doubles, so that appending stays linear.
func Grow[T any](r *Run, s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	grown := Make[T](r, max(len(s)+n, 2*len(s), 4))
	return AppendAll(r, grown[:0], s)
}

// AppendAll is append(s, more...), for an s that has the room. Filling fresh
// memory is slow, so it looks at the meter as it goes.
func AppendAll[T any](r *Run, s, more []T) []T {
	for ; len(more) > pieceBytes; more = more[pieceBytes:] {
		r.Work(1)
		s = append(s, more[:pieceBytes]...)
	}
	return append(s, more...)
}

// Append is append, charged.
func Append[T any](r *Run, s []T, element T) []T {
	if len(s) == cap(s) {
		s = Grow(r, s, 1)
	}
	return append(s, element)
}
