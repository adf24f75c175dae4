package rt

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/js"
)

// A Resumption is how a suspended body goes on.
type Resumption int

// The ways to go on, named for a generator's methods.
const (
	Next Resumption = iota
	ThrowInto
	Return
)

// A Pause is why a body stopped running.
type Pause int

// The last three are those of a Cut.
const (
	returned Pause = iota
	threw          // the value is a *js.Thrown
	Awaiting
	Yielding
	Delegating // the value is the iterator of a yield*
)

// Cut is a yield or an await. A resumable def pauses by return cut[v].
type Cut struct {
	Why Pause
	// Next is the state that takes the value with which the body goes on. Exit
	// takes a generator's return, if a finally must run first, and is otherwise 0.
	Next, Exit int
}

// Link implements Constant.
func (c Cut) Link(*js.Run) js.Value { return &suspension{Cut: c} }

// A suspension carries a cut's value to the driver, which takes it at once.
type suspension struct {
	js.Opaque
	Cut
	value js.Value
}

func (s *suspension) Get(v js.Value) (js.Value, bool, error) {
	s.value = v
	return s, true, nil
}

// PassedSlots is how many of a frame's slots the def also gets as arguments.
const PassedSlots = 12

// A coroutine is one call of a resumable def, def(frame, sent, slots…), and is
// itself the frame. The def keeps what must outlive a cut in the slots, where
// this and the arguments come first. It sets frame.state to the state to go to, and
// frame.handler to the one that takes an exception, or to 0.
type coroutine struct {
	js.Opaque
	run      *js.Run
	running  **coroutine
	function *js.Function
	// arguments are the def's, and their end is the start of slots.
	arguments, slots     []js.Value
	state, exit, handler int
}

// running is the innermost coroutine whose def is running. Constants find their frame by it.
var running = js.NewLocal[*coroutine]()

func newCoroutine(r *js.Run, f *js.Function, slots int, this js.Value, args js.Args) *coroutine {
	r.Alloc(128)
	values := js.Make[js.Value](r, 2+slots)
	c := &coroutine{run: r, running: running.Of(r), function: f, arguments: values[:2+min(slots, PassedSlots)], slots: values[2:]}
	c.arguments[0] = c
	c.slots[0] = this
	for i := range f.Code.Params {
		c.slots[1+i] = args.At(i)
	}
	if f.Code.Variadic {
		rest := args.From(f.Code.Params)
		c.slots[1+f.Code.Params] = starlark.Tuple(append(js.Make[js.Value](r, len(rest))[:0], rest...))
	}
	return c
}

func (c *coroutine) Get(i js.Value) (js.Value, bool, error) { return c.slots[small(i)], true, nil }

func (c *coroutine) SetKey(i, v js.Value) error {
	c.slots[small(i)] = v
	return nil
}

func (*coroutine) Attr(string) (js.Value, error) { return nil, nil }
func (*coroutine) AttrNames() []string           { return nil }

func (c *coroutine) SetField(name string, state js.Value) error {
	if name == "state" {
		c.state = small(state)
	} else {
		c.handler = small(state)
	}
	return nil
}

// Keep writes a slot of the running coroutine: keep_2[v] is v.
type Keep int

// Link implements Constant.
func (c Keep) Link(r *js.Run) js.Value { return &keeper{running: running.Of(r), slot: int(c)} }

type keeper struct {
	js.Opaque
	running **coroutine
	slot    int
}

func (k *keeper) Get(v js.Value) (js.Value, bool, error) {
	(*k.running).slots[k.slot] = v
	return v, true, nil
}

// Before is true if the running coroutine's state is a lower one.
type Before int

// Link implements Constant.
func (c Before) Link(r *js.Run) js.Value { return &stateTest{running: running.Of(r), state: int(c)} }

type stateTest struct {
	js.Opaque
	running **coroutine
	state   int
}

func (t *stateTest) Truth() starlark.Bool { return (*t.running).state < t.state }

// resume runs the body until it pauses or ends. For ThrowInto, sent is the
// value to throw, or a *js.Thrown.
func (c *coroutine) resume(how Resumption, sent js.Value) (Pause, js.Value) {
	for {
		switch how {
		case ThrowInto:
			if !isThrown(sent) {
				sent = c.run.Throw(sent)
			}
			if c.handler == 0 {
				return threw, sent
			}
			c.state, c.handler = c.handler, 0
		case Return:
			if c.exit == 0 {
				return returned, sent
			}
			c.state = c.exit
		}
		outer := *c.running
		*c.running = c
		c.arguments[1] = sent
		result := c.run.Resume(c.function, c.arguments)
		*c.running = outer
		switch result := result.(type) {
		case *suspension:
			c.state, c.exit = result.Next, result.Exit
			return result.Why, result.value
		case *js.Thrown:
			how, sent = ThrowInto, result
		default:
			return returned, result
		}
	}
}

// after returns how a body goes on when what it awaited has settled.
func after(rejected bool) Resumption {
	if rejected {
		return ThrowInto
	}
	return Next
}

// reason returns the value that a pause or a resumption carries.
func reason(v js.Value) js.Value {
	if thrown, ok := v.(*js.Thrown); ok {
		return thrown.Value
	}
	return v
}
