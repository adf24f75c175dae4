// Package builtins is JavaScript's library: a file for each global. It is for
// the engine's use, and has nothing that an embedder needs.
//
// A method is a row in a table and a function that charges the run for its time
// and memory before or while it spends them. The package keeps no state outside
// a run, and reaches the world only through the run's host.
package builtins

import (
	"math"
	"sync"

	"github.com/codemode/codemode/internal/js"
)

// definitions lists the parts of the library.
var definitions = []func(*js.Library){
	defineValues,
	defineFunction,
	defineErrors,
	definePromise,
	defineGenerators,
	defineTools,
	defineTimers,
	defineStore,
	defineImage,
	defineObject,
	defineArray,
	defineMap,
	defineSet,
	defineWeakCollections,
	defineSymbol,
	defineIterator,
	defineStructuredClone,
	defineString,
	defineRegExp,
	defineNumber,
	defineBoolean,
	defineBigInt,
	defineDate,
	defineURIFunctions,
	defineMath,
	defineJSON,
	defineConsole,
	defineURL,
	defineURLSearchParams,
	defineBase64,
	defineCrypto,
	defineTextCoding,
	defineUint8Array,
}

var (
	confined = sync.OnceValue(func() *js.Library { return build(true) })
	standard = sync.OnceValue(func() *js.Library { return build(false) })
)

// Library returns the library of the confined or of the standard dialect.
func Library(isConfined bool) *js.Library {
	if isConfined {
		return confined()
	}
	return standard()
}

func build(isConfined bool) *js.Library {
	lib := &js.Library{Confined: isConfined}
	for _, define := range definitions {
		define(lib)
	}
	return lib
}

func defineValues(lib *js.Library) {
	lib.Globals(
		js.Constant("undefined", js.Undefined),
		js.Constant("NaN", js.NaN),
		js.Constant("Infinity", js.Number(math.Inf(1))),
	)
}

// receiver returns the internal state of this, or throws if that is not a T.
// The method is named as in "Map.prototype.get".
func receiver[T js.Internal](r *js.Run, this js.Value, method string) T {
	state, ok := js.InternalOf[T](this)
	if !ok {
		panic(r.TypeError("Method %s called on incompatible receiver %s", method, r.Show(this)))
	}
	return state
}

// returnThis is the [Symbol.iterator] of an iterator.
func returnThis(_ *js.Run, this js.Value, _ js.Args) js.Value { return this }
