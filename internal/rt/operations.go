package rt

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

// An Operation is a part of the runtime that generated code names.
type Operation struct {
	// Name is its name in generated code.
	Name string
	link func(r *js.Run) js.Value
}

// Link implements Constant.
func (op *Operation) Link(r *js.Run) js.Value { return op.link(r) }

func value(name string, v js.Value) *Operation {
	return &Operation{name, func(*js.Run) js.Value { return v }}
}

func index(name string, f func(*js.Run, js.Value) js.Value) *Operation {
	return &Operation{name, func(r *js.Run) js.Value { return byIndex(r, f) }}
}

func call(name string, f func(*js.Run, js.Args) js.Value) *Operation {
	return &Operation{name, func(r *js.Run) js.Value { return byCall(r, f) }}
}

// Values.
var (
	Undefined = value("undefined", js.Undefined)
	Null      = value("null", js.Null)
	True      = value("true", js.True)
	False     = value("false", js.False)
	One       = value("one", js.One{})
	Receiver  = &Operation{"receiver", func(r *js.Run) js.Value { return &r.Receiver }}
)

// Operators that Starlark has no instruction for.
var (
	Nullish   = index("nullish", func(_ *js.Run, v js.Value) js.Value { return js.Bool(js.IsNullish(v)) })
	TypeOf    = &Operation{"typeof", linkTypeOf}
	ToNumeric = index("to_numeric", (*js.Run).ToNumeric)
	ToText    = index("to_text", toText)
	ToKey     = index("to_key", func(r *js.Run, v js.Value) js.Value { return r.ToPrimitive(v, js.HintString) })

	Power      = call("power", func(_ *js.Run, a js.Args) js.Value { return js.Arithmetic(js.Power, a[0], a[1]) })
	LooseEqual = call("loose_equal", func(r *js.Run, a js.Args) js.Value { return js.Bool(r.LooseEqual(a[0], a[1])) })
	InstanceOf = call("instance_of", func(r *js.Run, a js.Args) js.Value { return js.Bool(r.InstanceOf(a[0], a[1])) })
	In         = call("is_in", isIn)
	Delete     = call("delete", deleteProperty)
)

// Arrays and objects.
var (
	Array             = call("array", func(r *js.Run, a js.Args) js.Value { return r.ArrayOf(a...) })
	Extend            = call("extend", extend)
	Hole              = value("hole", js.Opaque{})
	Spread            = call("spread", spread)
	Define            = call("define", define)
	DefineMember      = call("define_member", defineMember)
	SetPrototype      = call("set_prototype", setPrototype)
	SpreadProperties  = call("spread_properties", spreadProperties)
	RestProperties    = call("rest_properties", restProperties)
	CannotDestructure = call("cannot_destructure", cannotDestructure)
)

// Functions and classes.
var (
	Apply           = call("apply", apply)
	Construct       = call("construct", construct)
	ConstructSpread = call("construct_spread", withSpread(construct))
	RestArray       = index("rest", restArray)
	Arguments       = index("make_arguments", func(r *js.Run, v js.Value) js.Value { return r.NewArguments(v.(starlark.Tuple)) })
	NewTarget       = index("new_target", func(r *js.Run, _ js.Value) js.Value { return r.TakeNewTarget() })
	NameFunction    = call("name_function", nameFunction)

	CheckParent     = index("check_parent", checkParent)
	MakeClass       = call("make_class", makeClass)
	SetFields       = call("set_fields", setFields)
	PrivateName     = index("private_name", func(r *js.Run, v js.Value) js.Value { return js.NewPrivateName(r, literal(v)) })
	AddPrivate      = call("add_private", addPrivate)
	SuperCall       = call("super_call", superCall)
	SuperCallSpread = call("super_call_spread", withSpread(superCall))
	SuperGet        = call("super_get", superGet)
	SuperSet        = call("super_set", superSet)
)

// Control. A completion is 0 for a normal end, another Starlark integer for a
// jump, a *js.Thrown, or the value that is being returned.
var (
	Throw   = &Operation{"throw", func(r *js.Run) js.Value { return &thrower{run: r} }}
	Attempt = index("attempt", func(r *js.Run, def js.Value) js.Value { return r.TryDef(def, nil, false) })
	Threw   = index("threw", func(_ *js.Run, c js.Value) js.Value { return js.Bool(isThrown(c)) })
	Caught  = index("caught", func(_ *js.Run, c js.Value) js.Value { return c.(*js.Thrown).Value })
	Block   = index("block", func(r *js.Run, v js.Value) js.Value { return r.Jobs().Block(v) })

	AssignConstant = index("assign_constant", func(r *js.Run, _ js.Value) js.Value {
		panic(r.TypeError("Assignment to constant variable.").WithHint("Declare the variable with let."))
	})
	AssignGlobal = index("assign_global", func(r *js.Run, name js.Value) js.Value {
		panic(r.Refuse(js.TypeErrorPrototype, diag.Errorf(diag.ExecutionFailure,
			"Cannot assign to read only property '%s' of object '#<Object>'", literal(name)).
			WithHint("Built-in names are read-only. Declare a variable with let.")))
	})
	DeleteSuper = index("delete_super", func(r *js.Run, _ js.Value) js.Value {
		panic(r.NewThrow(js.ReferenceErrorPrototype, "Unsupported reference to 'super'"))
	})
)

// Iteration.
var (
	Iterate       = index("iterate", func(r *js.Run, v js.Value) js.Value { return iterate(r, v).Guard() })
	IterateAcross = index("iterate_across", func(r *js.Run, v js.Value) js.Value { return iterate(r, v) })
	IterateKeys   = index("iterate_keys", iterateKeys)
	IterateAsync  = index("iterate_async", func(r *js.Run, v js.Value) js.Value { return iterateAsync(r, v) })
	Step          = index("step", step)
	Skip          = index("skip", skip)
	Finished      = index("finished", finished)
	Remaining     = index("remaining", remaining)
	Close         = index("close", closeIterator)
	CloseAfter    = call("close_after", closeAfter)
	Request       = index("request", func(r *js.Run, it js.Value) js.Value { return it.(*asyncIterator).request(r) })
	Receive       = call("receive", func(r *js.Run, a js.Args) js.Value { return a[0].(*asyncIterator).receive(r, a[1]) })
)

// toText converts a template's substitution now, if waiting could show.
func toText(r *js.Run, v js.Value) js.Value {
	switch v.(type) {
	case *js.Object, *js.Symbol:
		return r.ToString(v)
	}
	return v
}

func isThrown(completion js.Value) bool {
	_, ok := completion.(*js.Thrown)
	return ok
}

// thrower throws a value, or an exception again, without a panic.
type thrower struct {
	js.Opaque
	run *js.Run
}

func (t *thrower) Get(v js.Value) (js.Value, bool, error) {
	thrown, ok := v.(*js.Thrown)
	if !ok {
		thrown = t.run.ThrowStatement(v)
	}
	return nil, false, t.run.Raise(thrown)
}

func linkTypeOf(r *js.Run) js.Value {
	var made []*js.String
	return byIndex(r, func(r *js.Run, v js.Value) js.Value {
		name := js.TypeOf(v)
		for _, s := range made {
			if s.Text() == name {
				return s
			}
		}
		made = append(made, r.Shared(name))
		return made[len(made)-1]
	})
}
