package builtins

import "github.com/codemode/codemode/internal/js"

var (
	symbolConstructor = js.NewIntrinsic()
	symbolRegistry    = js.NewLocal[hashTable]()
)

func defineSymbol(lib *js.Library) {
	statics := []js.Row{js.Method("for", 1, symbolFor), js.Method("keyFor", 1, symbolKeyFor)}
	for _, name := range []string{"asyncIterator", "hasInstance", "isConcatSpreadable", "iterator", "match", "matchAll",
		"replace", "search", "species", "split", "toPrimitive", "toStringTag", "unscopables"} {
		statics = append(statics, js.Computed(js.Key(name), func(r *js.Run) js.Value { return r.Symbol(js.WellKnownKey(name)) }))
	}
	valueOf := func(r *js.Run, this js.Value, _ js.Args) js.Value { return thisSymbol(r, this) }
	lib.DefineClass(symbolConstructor, js.Table{
		Name: "Symbol", Call: callSymbol, Rows: statics,
		Construct: func(r *js.Run, _ js.Args, _ *js.Object) *js.Object { panic(r.TypeError("Symbol is not a constructor")) },
	}, js.SymbolPrototype, js.Table{Rows: []js.Row{
		js.Method("toString", 0, func(r *js.Run, this js.Value, _ js.Args) js.Value { return thisSymbol(r, this).Text() }),
		js.Method("valueOf", 0, valueOf),
		js.Getter("description", func(r *js.Run, this js.Value, _ js.Args) js.Value { return thisSymbol(r, this).Description }),
		js.Method(js.SymToPrimitive, 1, valueOf),
		js.Text(js.SymToStringTag, "Symbol"),
	}})
	lib.Globals(js.Ref("Symbol", symbolConstructor))
}

func callSymbol(r *js.Run, _ js.Value, args js.Args) js.Value {
	if js.IsUndefined(args.At(0)) {
		return r.NewSymbol(js.Undefined)
	}
	return r.NewSymbol(r.ToString(args[0]))
}

func symbolFor(r *js.Run, _ js.Value, args js.Args) js.Value {
	registry, key := symbolRegistry.Of(r), r.ToString(args.At(0))
	if symbol := registry.get(r, key); symbol != nil {
		return symbol
	}
	symbol := r.NewSymbol(key)
	symbol.Registered = true
	registry.set(r, key, symbol)
	return symbol
}

func symbolKeyFor(r *js.Run, _ js.Value, args js.Args) js.Value {
	symbol, ok := args.At(0).(*js.Symbol)
	if !ok {
		panic(r.TypeError("%s is not a symbol", r.Show(args.At(0))))
	}
	if !symbol.Registered {
		return js.Undefined
	}
	return symbol.Description
}

func thisSymbol(r *js.Run, this js.Value) *js.Symbol {
	symbol, ok := js.Unbox(this).(*js.Symbol)
	if !ok {
		panic(r.TypeError("%s is not a symbol", r.Show(this)))
	}
	return symbol
}
