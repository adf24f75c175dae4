package builtins

import "github.com/codemode/codemode/internal/js"

var (
	dataViewConstructor = js.NewIntrinsic()
	dataViewPrototype   = js.NewIntrinsic()
)

type dataView struct {
	other
	view
}

func defineDataView(lib *js.Library) {
	const class = "DataView"
	rows := []js.Row{
		getter(class, "buffer", func(r *js.Run, v *dataView) js.Value { return v.buffer.value(r) }),
		getter(class, "byteLength", func(r *js.Run, v *dataView) js.Value {
			v.checkInBounds(r, "get DataView.prototype.byteLength")
			return js.Integer(len(v.bytes()))
		}),
		getter(class, "byteOffset", func(r *js.Run, v *dataView) js.Value {
			v.checkInBounds(r, "get DataView.prototype.byteOffset")
			return js.Integer(v.offset)
		}),
		js.Text(js.SymToStringTag, class),
	}
	for _, kind := range elementKinds {
		if kind.family != clamped {
			rows = append(rows, method(class, js.Key("get"+kind.name), 1, kind.getFromView), method(class, js.Key("set"+kind.name), 2, kind.setInView))
		}
	}
	lib.DefineClass(dataViewConstructor, js.Table{Name: class, Length: 1, Construct: constructDataView}, dataViewPrototype, js.Table{Rows: rows})
}

func newDataView(r *js.Run, proto *js.Object, v view) *js.Object {
	r.Alloc(24)
	return r.NewInstance(proto, &dataView{view: v})
}

func constructDataView(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	b, ok := js.InternalOf[*arrayBuffer](args.At(0))
	if !ok {
		panic(r.TypeError("First argument to DataView constructor must be an ArrayBuffer").
			WithHint("For a Buffer or a typed array, write new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)."))
	}
	const badOffset = "Start offset %s is outside the bounds of the buffer"
	v := view{b, toIndex(r, args.At(1), badOffset), toTheEnd}
	check := func(message string, culprit js.Value) {
		b.checkAttached(r, "DataView")
		if !v.inBounds() {
			panic(r.RangeError(message, r.Show(culprit)))
		}
	}
	check(badOffset, args.At(1))
	const badLength = "Invalid DataView length %s"
	if !js.IsUndefined(args.At(2)) {
		v.size = toIndex(r, args[2], badLength)
		check(badLength, args[2])
	}
	proto := r.PrototypeFor(newTarget, dataViewPrototype)
	check(badLength, args.At(2))
	return newDataView(r, proto, v)
}

const outsideDataView = "Offset is outside the bounds of the DataView%.0s"

func (v *dataView) cell(r *js.Run, at, size int) []byte {
	v.checkInBounds(r, "a DataView's method")
	bytes := v.bytes()
	if at+size > len(bytes) {
		panic(r.RangeError(outsideDataView, ""))
	}
	return bytes[at : at+size]
}

func (k *elementKind) getFromView(r *js.Run, v *dataView, args js.Args) js.Value {
	cell := v.cell(r, toIndex(r, args.At(0), outsideDataView), k.size)
	return k.valueOf(r, inOrder(loadBits(cell), k.size, js.Truthy(args.At(1))))
}

func (k *elementKind) setInView(r *js.Run, v *dataView, args js.Args) js.Value {
	at, bits := toIndex(r, args.At(0), outsideDataView), k.bitsOf(r, args.At(1))
	storeBits(v.cell(r, at, k.size), inOrder(bits, k.size, js.Truthy(args.At(2))))
	return js.Undefined
}
