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
	Delegating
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

// A coroutine is one call of a resumable def, def(frame, state, sent), and is
// itself the frame. The def keeps what must outlive a cut in frame[i], where
// this and the arguments come first. It sets frame.handler to the state that
// takes an exception, or to 0.
type coroutine struct {
	js.Opaque
	run                 *js.Run
	function            *js.Function
	slots               []js.Value
	next, exit, handler int
	arguments           [3]js.Value
}

func newCoroutine(r *js.Run, f *js.Function, slots int, this js.Value, args js.Args) *coroutine {
	r.Alloc(176)
	c := &coroutine{run: r, function: f, slots: js.Make[js.Value](r, slots)}
	c.slots[0], c.arguments[0] = this, c
	for i := range f.Code.Params {
		c.slots[1+i] = args.At(i)
	}
	if f.Code.Variadic {
		c.slots[1+f.Code.Params] = append(starlark.Tuple(nil), args.From(f.Code.Params)...)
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

func (c *coroutine) SetField(_ string, state js.Value) error {
	c.handler = small(state)
	return nil
}

// resume runs the body until it pauses or ends. For ThrowInto, sent is the
// value to throw, or a *js.Thrown.
func (c *coroutine) resume(how Resumption, sent js.Value) (Pause, js.Value) {
	for {
		state := c.next
		switch how {
		case ThrowInto:
			if !isThrown(sent) {
				sent = c.run.Throw(sent)
			}
			state, c.handler = c.handler, 0
			if state == 0 {
				return threw, sent
			}
		case Return:
			state = c.exit
			if state == 0 {
				return returned, sent
			}
		}
		c.arguments[1], c.arguments[2] = starlark.MakeInt(state), sent
		switch result := c.run.Resume(c.function, c.arguments[:]).(type) {
		case *suspension:
			c.next, c.exit = result.Next, result.Exit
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
