package dialect

import (
	"slices"
	"strings"
)

// A Lack is some globals that only the standard dialect has.
type Lack struct {
	names string // parted by spaces
	// Cure is the hint for a program that uses one.
	Cure string
	// taught is how a description lists them. If empty, a model seldom tries them.
	taught string
}

// Globals are left out of the confined dialect's library.
var Globals = []Lack{
	{"Symbol", "The confined dialect has no symbols: use a string key, and a generator method to iterate.", "Symbol"},
	{"BigInt", "The confined dialect has no BigInt: use numbers, or keep long IDs as strings.", "BigInt"},
	{"WeakMap WeakSet", "Use a Map, a Set or a plain reference.", "WeakMap"},
	{"atob btoa TextEncoder TextDecoder", "The confined dialect does not encode bytes: work with the text, or let a tool do it.", "atob, TextEncoder"},
	{
		names: "Buffer Blob ArrayBuffer DataView Response ReadableStream WritableStream TransformStream " +
			"CompressionStream DecompressionStream TextEncoderStream TextDecoderStream",
		Cure: "The confined dialect has no binary data: work with strings and arrays, or let a tool do it.",
	},
	{
		names: "Uint8Array Int8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array " +
			"Float16Array Float32Array Float64Array BigInt64Array BigUint64Array",
		Cure: "Use an array of numbers.",
	},
	{names: "AbortController AbortSignal", Cure: "The confined dialect has no signals: use a variable. Open calls are cancelled when the program returns."},
	{names: "crypto", Cure: "The confined dialect has no crypto: use a counter, or Math.random()."},
	{names: "globalThis", Cure: "Declare a variable instead; the standard dialect has globalThis."},
	{names: "Intl", Cure: "Use toLocaleString, toLocaleDateString or localeCompare: they take the same locales and options."},
	{names: "Iterator", Cure: "Make an array with [...iterable], and use its methods."},
	{names: "queueMicrotask", Cure: "Use Promise.resolve().then(callback)."},
	{names: "Reflect", Cure: "Use plain properties, Object.keys and the in operator."},
}

// Names lists the globals.
func (l *Lack) Names() []string { return strings.Fields(l.names) }

// FindGlobal returns nil for a name that the dialects do not differ in.
func FindGlobal(name string) *Lack {
	for i := range Globals {
		if lack := &Globals[i]; strings.Contains(lack.names, name) && slices.Contains(lack.Names(), name) {
			return lack
		}
	}
	return nil
}
