package js

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/meter"
)

// A Thrown is an exception in flight. Go code throws by panicking with one:
//
//	panic(r.TypeError("%s is not iterable", name))
type Thrown struct {
	Opaque
	Value Value
	// At is the offset in the program's text where it was thrown, or 0.
	At int
	// unspent is what was charged for code that the throw skips, until it is caught.
	unspent int
}

// unwinding is what a throw needs on its way out.
type unwinding struct {
	raised *Thrown     // the one that errRaised stands for
	open   []*Iterator // of the loops that it may leave, the innermost last
	// catchDepth is how many of Starlark's frames lie beneath the nearest catch.
	catchDepth int
}

// Throw returns the exception that throws v.
func (r *Run) Throw(v Value) *Thrown {
	r.Work(throwCost)
	if state, ok := InternalOf[*ErrorState](v); ok && state.At != 0 {
		state.wasThrown = true
		return &Thrown{Value: v, At: state.At, unspent: r.unspent()}
	}
	return &Thrown{Value: v, At: r.Stack().Here(), unspent: r.unspent()}
}

const (
	throwCost = 12
	// refundedFrames bounds the work of a throw, which may come to nothing.
	refundedFrames = 8
)

// unspent returns what has been paid in advance in the frames that a throw would leave.
func (r *Run) unspent() (operations int) {
	for depth := range min(r.Thread.CallStackDepth()-r.catchDepth, refundedFrames) {
		frame := r.Thread.DebugFrame(depth)
		if _, ok := frame.Callable().(*starlark.Function); ok {
			operations += r.Source.Unspent(Offset(frame.Position()))
		}
	}
	return operations
}

// refund gives back what a throw has skipped since the count was at start.
func (r *Run) refund(t *Thrown, start int) {
	r.Refund(min(t.unspent, r.Operations()-start-throwCost))
	t.unspent = 0
}

// ThrowStatement is Throw, but an error that was only made so far takes the
// statement's place: it may have been made in a constructor far away.
func (r *Run) ThrowStatement(v Value) *Thrown {
	if state, ok := InternalOf[*ErrorState](v); ok && !state.wasThrown {
		state.At = r.Stack().Here()
	}
	return r.Throw(v)
}

// errRaised unwinds Starlark's frames for a throw statement. Being an EvalError
// already, it makes Starlark copy no call stack.
var errRaised = &starlark.EvalError{Msg: "JavaScript exception"}

// Raise returns the error by which an instruction throws without a panic.
func (u *unwinding) Raise(t *Thrown) error {
	u.raised = t
	return errRaised
}

// thrownBy returns the exception that an error of Starlark's stands for, and
// halts the run if it stands for none.
func (r *Run) thrownBy(err error) *Thrown {
	evalError, _ := errors.AsType[*starlark.EvalError](err)
	if evalError == errRaised {
		return r.raised
	}
	if r.Stopped() != nil {
		r.StoppedAt = Offset(evalError.CallStack.At(0).Pos)
		panic(meter.Halt{})
	}
	failure, ok := errors.AsType[runlessError](err)
	if !ok {
		panic(err)
	}
	r.Work(4 * len(evalError.CallStack))
	t := r.Fault(Misuse{Use: Accessed, Value: failure.owner}, "%s", failure.message)
	t.At = Offset(evalError.CallStack.At(0).Pos)
	t.state().At, t.unspent = t.At, r.Source.Unspent(t.At) // the frames have gone
	return t
}

// Try runs f and returns what it throws, or nil.
func (r *Run) Try(f func()) *Thrown {
	open, start := len(r.open), r.Operations()
	thrown := r.catch(f)
	if thrown != nil {
		r.refund(thrown, start)
		r.Iterators().closeAbove(open)
	}
	return thrown
}

// TryDef calls a def that is a part of a function, not a function itself. It
// returns the def's result, or the *Thrown.
func (r *Run) TryDef(def Value, args starlark.Tuple, counted bool) (result Value) {
	open, start := len(r.open), r.Operations()
	thrown := r.catch(func() {
		if !counted {
			r.stack.uncounted++
		}
		if r.Thread.CallStackDepth()+r.stack.native > r.stack.deepest {
			r.Stack().deepen()
		}
		var err error
		result, err = starlark.Call(&r.Thread, def, args, nil)
		if err != nil {
			result = r.thrownBy(err)
		}
		r.CheckStop()
		if !counted {
			r.stack.uncounted--
		}
	})
	if thrown != nil {
		result = thrown
	}
	if thrown, threw := result.(*Thrown); threw {
		r.refund(thrown, start)
		r.Iterators().closeAbove(open)
	}
	return result
}

// Resume continues a coroutine's def, as TryDef does, within call_depth.
func (r *Run) Resume(f *Function, args starlark.Tuple) Value {
	var allowed bool
	if r.Thread.CallStackDepth()+r.stack.native < maxLevels {
		allowed = r.Stack().mayEnter(f.Code)
	}
	if !allowed {
		return r.Stack().tooDeep()
	}
	return r.TryDef(f.Def, args, true)
}

func (r *Run) catch(f func()) (thrown *Thrown) {
	uncounted, native, returned := r.stack.uncounted, r.stack.native, false
	outerDepth := r.catchDepth
	r.catchDepth = r.Thread.CallStackDepth()
	defer func() {
		r.catchDepth = outerDepth
		if returned || r.Stopped() != nil {
			return
		}
		recovered := recover()
		var ok bool
		thrown, ok = recovered.(*Thrown)
		if !ok {
			r.Fail(Bug(recovered))
		}
		r.stack.uncounted, r.stack.native = uncounted, native
	}()
	f()
	returned = true
	return nil
}

// Bug returns the error for a panic that is neither a throw nor a halt.
func Bug(recovered any) *diag.Error {
	return diag.Errorf(diag.InternalError, "codemode failed on this program: %s", diag.Clip(fmt.Sprint(recovered), 200)).
		WithHint("This is a bug in codemode, not in the program. Try writing it another way.")
}
