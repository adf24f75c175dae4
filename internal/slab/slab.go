// Package slab hands out small things from larger allocations that can be used
// again. A run is short and allocates much, so this spares Go's allocator and
// collector a good part of their work.
package slab

import "unsafe"

const (
	chunkBytes = 4 << 10
	// keptChunks bounds what a slab holds between two uses.
	keptChunks = 64
)

// A Slab is ready for use as its zero value.
type Slab[T any] struct {
	free   []T
	chunks [][]T
	used   int // of the chunks
}

// Take returns n zero values, which must fit in a small part of a chunk.
func (s *Slab[T]) Take(n int) []T {
	if n > len(s.free) {
		s.refill(n)
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

// New returns one zero value.
func (s *Slab[T]) New() *T {
	if len(s.free) == 0 {
		s.refill(1)
	}
	taken := &s.free[0]
	s.free = s.free[1:]
	return taken
}

func (s *Slab[T]) refill(n int) {
	if s.used < len(s.chunks) {
		s.free = s.chunks[s.used]
		s.used++
		return
	}
	// Go puts a header on a block of this size, for which one less leaves room.
	s.free = make([]T, max(n, chunkBytes/int(unsafe.Sizeof(s.free[0]))-1))
	if s.used < keptChunks {
		s.chunks = append(s.chunks, s.free)
		s.used++
	}
}

// Reset wipes all that was taken, to be taken again. Nothing may use it any more.
func (s *Slab[T]) Reset() {
	for i, chunk := range s.chunks[:s.used] {
		if i == s.used-1 && s.used < keptChunks { // then free is its end
			chunk = chunk[:len(chunk)-len(s.free)]
		}
		clear(chunk)
	}
	s.free, s.used = nil, 0
}
