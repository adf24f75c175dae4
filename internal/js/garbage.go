package js

import (
	"math/bits"
	"strings"
)

// Go frees an allocation only as a whole, so a small value that shares one keeps
// all of it alive. Where the limit counts live memory, that would be held against
// a program that has let go of the rest. There, and only there, what is left of
// something large gets memory of its own. weak.go does the like for WeakMap.

const (
	// smallBytes is a size that is cheap both to copy and to waste.
	smallBytes = 1 << 10
	// longestSharedKey bounds the keys of shared shapes, which are never freed.
	longestSharedKey = 128
)

// Part returns part, which shares the bytes of whole, or else a copy of it.
func (h *heap) Part(whole, part string) string {
	if len(whole) <= smallBytes || !h.CountsLiveMemory() || h.CanSpareAll() {
		return part
	}
	return h.detach(whole, part)
}

// detach copies a long part only out of what the program has allocated otherwise.
// So a loop over text.slice(i), which takes constant time in Node, stays linear.
func (h *heap) detach(whole, part string) string {
	if len(part) > smallBytes {
		credit := h.Charged() - 4*h.detached // the copies are among the charges, and so may their units be
		if len(part) > len(whole)/2 || len(part) > credit {
			return part
		}
		h.detached += len(part)
	}
	h.Alloc(len(part))
	h.Work(len(part) / 256)
	return strings.Clone(part)
}

// trimmed returns what is left of an array's elements, or else a copy of it. Room
// at the end shows in the capacity. Room at the front, which shift leaves, does
// not, so the elements also move each time that their capacity has halved.
func (r *Run) trimmed(before, left []Value) []Value {
	if cap(before)*ValueBytes <= smallBytes || !r.CountsLiveMemory() {
		return left
	}
	if cap(left) <= 4*len(left) && bits.Len(uint(cap(left))) == bits.Len(uint(cap(before))) {
		return left
	}
	return AppendAll(r, Make[Value](r, min(cap(left), 2*len(left)))[:0], left)
}

// Shrunk returns s[:length], or a copy of it if most of the memory of s would be kept for nothing.
func Shrunk[T any](r *Run, s []T, length int) []T {
	if cap(s) <= smallBytes || cap(s) <= 2*length || !r.CountsLiveMemory() {
		return s[:length]
	}
	return AppendAll(r, Make[T](r, length)[:0], s[:length])
}
