package js

import (
	"fmt"

	"github.com/codemode/codemode/internal/diag"
)

// ErrorState is the internal state of an error: what the receipt will say of
// it if nothing catches it.
type ErrorState struct {
	// Kind is empty for an ExecutionFailure.
	Kind diag.Kind
	Hint string
	// LateHint makes a hint that costs too much to make for an error that is caught.
	LateHint func() string
	// Tool names the tool whose call failed.
	Tool string
	// At is the offset in the program's text where the error was first thrown or
	// else made, or 0.
	At        int
	wasThrown bool
	// Misuse is set if the error comes of taking a value for what it is not.
	Misuse *Misuse
}

// Class implements Internal.
func (*ErrorState) Class() Class { return ClassError }

// NewError returns an error with the prototype. A nil message is left out.
func (r *Run) NewError(proto *Object, message *String) (*Object, *ErrorState) {
	r.Alloc(96)
	r.Work(16)
	state := &ErrorState{At: r.Stack().Here()}
	e := r.NewInstance(proto, state)
	stack := r.Shared("Error")
	if p, ok := proto.Lookup("name"); ok {
		if name, ok := p.Value.(*String); ok {
			stack = name
		}
	}
	if message != nil && message.Len() > 0 && message.Len() < MaxStringLength/2 {
		stack = r.Concat(r.Concat(stack, r.Shared(": ")), message)
	}
	keys := Record{"stack", "message"}
	if message == nil {
		keys = keys[:1]
	}
	return keys.Give(e, Hidden, r.Concat(stack, r.ASCII("\n    at <anonymous>")), message), state
}

// NewThrow returns an exception with a new error. A program's own text must
// come in through Show, Quote or diag.Clip, which keep it short.
func (r *Run) NewThrow(proto Intrinsic, format string, args ...any) *Thrown {
	e, _ := r.NewError(r.Intrinsic(proto), r.Foreign(fmt.Sprintf(format, args...)))
	return r.Throw(e)
}

// TypeError is NewThrow for a TypeError.
func (r *Run) TypeError(format string, args ...any) *Thrown {
	return r.NewThrow(TypeErrorPrototype, format, args...)
}

// RangeError is NewThrow for a RangeError.
func (r *Run) RangeError(format string, args ...any) *Thrown {
	return r.NewThrow(RangeErrorPrototype, format, args...)
}

// SyntaxError is NewThrow for a SyntaxError.
func (r *Run) SyntaxError(format string, args ...any) *Thrown {
	return r.NewThrow(SyntaxErrorPrototype, format, args...)
}

// WithHint adds the cure to an exception with a new error, and returns it.
func (t *Thrown) WithHint(hint string) *Thrown {
	t.state().Hint = hint
	return t
}

// WithLateHint is WithHint for a hint that is made only if it is needed.
func (t *Thrown) WithLateHint(hint func() string) *Thrown {
	t.state().LateHint = hint
	return t
}

func (t *Thrown) state() *ErrorState { return t.Value.(*Object).internal.(*ErrorState) }

// Failure returns an exception with a new error of the kind. Unless that is
// ExecutionFailure, the program sees it as the error's kind.
func (r *Run) Failure(proto Intrinsic, why *diag.Error) *Thrown {
	t := r.NewThrow(proto, "%s", why.Message).WithHint(why.Hint)
	if why.Kind != diag.ExecutionFailure {
		t.state().Kind = why.Kind
		t.Value.(*Object).addField("kind", Property{r.Shared(string(why.Kind)), Hidden})
	}
	if why.Status != 0 {
		t.Value.(*Object).Put("status", Integer(why.Status))
	}
	if why.RetryAfterMS != 0 {
		t.Value.(*Object).Put("retryAfterMs", Integer(why.RetryAfterMS))
	}
	return t
}

// Refuse is Failure for an error that Node would not have thrown, so that a
// program that catches it gets a warning.
func (r *Run) Refuse(proto Intrinsic, why *diag.Error) *Thrown {
	r.Refusals++
	if r.Refusals == 1 {
		r.FirstRefusal = why.Message
	}
	return r.Failure(proto, why)
}

// immutable is TypeError for a write that fails. Node would allow most writes
// to the library.
func (r *Run) immutable(target Value, format string, args ...any) *Thrown {
	if o, ok := target.(*Object); ok && o.IsBuiltin() {
		return r.Refuse(TypeErrorPrototype, diag.Errorf(diag.ExecutionFailure, format, args...).
			WithHint("Built-in objects are read-only. Write a function of your own instead."))
	}
	return r.TypeError(format, args...)
}
