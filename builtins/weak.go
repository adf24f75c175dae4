package builtins

import "github.com/codemode/codemode/internal/js"

var (
	weakMapKind = newCollectionKind("WeakMap", js.ClassWeakMap, "set")
	weakSetKind = newCollectionKind("WeakSet", js.ClassWeakSet, "add")
)

func defineWeakCollections(lib *js.Library) {
	lib.Globals(
		weakMapKind.define(lib, nil, weakMapKind.method("get", 1, mapGet), weakMapKind.method("set", 2, mapSet)),
		weakSetKind.define(lib, nil, weakSetKind.method("add", 1, setAdd)),
	)
}

func checkWeakKey(r *js.Run, key js.Value, complaint string) {
	_, isObject := key.(*js.Object)
	if symbol, isSymbol := key.(*js.Symbol); !isObject && (!isSymbol || symbol.Registered) {
		panic(r.TypeError("%s", complaint))
	}
}
