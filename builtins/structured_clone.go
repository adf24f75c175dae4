package builtins

import (
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

func defineStructuredClone(lib *js.Library) {
	lib.Globals(js.Method("structuredClone", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value {
		requireArguments(r, args, "value")
		if _, ok := args.At(1).(*js.Object); !ok && !js.IsNullish(args.At(1)) {
			panic(withCode(r, r.TypeError("Failed to execute 'structuredClone': Options cannot be converted to a dictionary"), "ERR_INVALID_ARG_TYPE").
				WithHint("As a callback it gets an index too: write items.map((item) => structuredClone(item))."))
		}
		c := cloner{run: r}
		made := c.clone(args[0])
		if list := option(r, args.At(1), "transfer"); !js.IsUndefined(list) {
			r.Iterators().Get(list).Each(func(v js.Value) bool {
				receiver[*arrayBuffer](r, v, "structuredClone").detach()
				return true
			})
		}
		return made
	}))
}

// A cloner makes one deep copy, in which shared and cyclic parts stay so.
type cloner struct {
	run          *js.Run
	copies       hashTable
	nodes, depth int
}

func (c *cloner) clone(v js.Value) js.Value {
	r := c.run
	r.Work(1)
	if c.nodes++; c.nodes > r.CopyNodes {
		panic(c.tooLarge("visits more than %d values (copy_nodes)", r.CopyNodes))
	}
	if _, ok := v.(*js.Symbol); ok {
		panic(c.uncloneable(v))
	}
	o, ok := v.(*js.Object)
	if !ok {
		return v
	}
	if made := c.copies.get(r, o); made != nil {
		return made
	}
	if c.depth++; c.depth > r.DataDepth {
		panic(c.tooLarge("goes more than %d deep (data_depth)", r.DataDepth))
	}
	r.Stack().Descend()
	made := c.shell(o)
	c.copies.set(r, o, made)
	c.fill(made, o)
	r.Stack().Ascend()
	c.depth--
	return made
}

// shell returns a copy of the object without the values that it holds.
func (c *cloner) shell(o *js.Object) *js.Object {
	r := c.run
	switch o.Class() {
	case js.ClassObject, js.ClassArguments:
		return r.NewObject()
	case js.ClassArray:
		return arrayOfLength(r, o.Length(), denseLength(o))
	case js.ClassMap:
		made, _ := mapKind.create(r, nil)
		return made
	case js.ClassSet:
		made, _ := setKind.create(r, nil)
		return made
	case js.ClassDate:
		return r.Construct(r.Global("Date"), js.Args{o}, nil)
	case js.ClassRegExp:
		return r.Construct(r.Global("RegExp"), js.Args{o}, nil)
	case js.ClassTypedArray:
		a := o.Internal().(*typedArray)
		return newTypedArray(r, r.Intrinsic(a.kind.prototype), a.kind, c.view(a.view)).object
	case js.ClassError:
		return c.errorShell(o)
	case js.ClassURL, js.ClassURLSearchParams:
		panic(dataCloneError.throw(r, "Cannot clone object of unsupported type."))
	case js.ClassBoxed:
		return r.ToObject(c.clone(js.Unbox(o)))
	}
	switch state := o.Internal().(type) {
	case *arrayBuffer:
		made := newArrayBuffer(r, cloneBytes(r, state.bytes))
		made.resizable, made.maxLength = state.resizable, state.maxLength
		return made.value(r)
	case *dataView:
		return newDataView(r, r.Intrinsic(dataViewPrototype), c.view(state.view))
	case *blob:
		return r.NewInstance(r.Intrinsic(blobPrototype), state)
	}
	panic(c.uncloneable(o))
}

func (c *cloner) view(v view) view {
	v.buffer = c.clone(v.buffer.value(c.run)).(*js.Object).Internal().(*arrayBuffer)
	return v
}

func (c *cloner) errorShell(o *js.Object) *js.Object {
	r := c.run
	class := r.ToString(r.Get(o, "name")).Text()
	switch class {
	case "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError":
	default:
		class = "Error"
	}
	message := js.Undefined
	if p, ok := o.Own("message"); ok && p.Accessor() == nil {
		message = p.Value
	}
	return r.Construct(r.Global(class), js.Args{message}, nil)
}

func (c *cloner) fill(made, o *js.Object) {
	r := c.run
	switch o.Class() {
	case js.ClassObject, js.ClassArguments, js.ClassArray:
		if elements, ok := o.Dense(); ok {
			for i := range elements {
				r.Work(1)
				if v, present := o.Element(i); present {
					made.PutIndex(i, c.clone(v))
				}
			}
			return
		}
		o.EachEnumerable(js.StringKeys, func(key js.Key, p js.Property) { made.Put(key, c.clone(r.Read(p, o))) })
	case js.ClassMap, js.ClassSet:
		target := made.Internal().(*collection)
		for key, value := range o.Internal().(*collection).all(r) {
			if key = c.clone(key); o.Class() == js.ClassSet {
				target.set(r, key, key)
			} else {
				target.set(r, key, c.clone(value))
			}
		}
	case js.ClassError:
		for _, key := range []js.Key{"stack", "cause"} {
			if p, ok := o.Own(key); ok && p.Accessor() == nil {
				made.Define(key, js.DataDescriptor(c.clone(p.Value), js.Hidden))
			}
		}
	}
}

func (c *cloner) tooLarge(how string, limit int) *js.Thrown {
	return c.run.Refuse(js.RangeErrorPrototype, diag.Errorf(diag.ValueLimitExceeded, "structuredClone "+how, limit).
		WithHint("Copy only the part that changes, as in {...object, field: value}."))
}

func (c *cloner) uncloneable(v js.Value) *js.Thrown {
	return dataCloneError.throw(c.run, c.run.Show(v)+" could not be cloned.")
}
