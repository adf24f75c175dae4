package js

import (
	"go.starlark.net/starlark"
)

// A def takes this and then its parameters. When it can take a call's arguments as
// they are, generated code calls the def itself; any other call goes through the
// function object, which adapts it.

// callState is what a call hands from one instruction to the next.
type callState struct {
	// Receiver holds the object whose method was looked up last.
	Receiver  Box
	newTarget *Object        // until the constructor takes it
	scratch   starlark.Tuple // the arguments of the def that is being entered
	spare     *Invocation    // the first of a list
	spareFeed *feed          // likewise
}

// callee returns what generated code is to call for v with that many arguments.
func (r *Run) callee(v Value, arguments int) Value {
	if o, ok := v.(*Object); ok {
		if f, ok := o.internal.(*Function); ok {
			if f.Def != nil && f.Code.takes(arguments) && r.Stack().mayEnter(f.Code) {
				return f.Def
			}
			return o
		}
	}
	return &notCallable{run: r, miss: r.lastMiss}
}

func (c *Code) takes(arguments int) bool {
	return (arguments <= c.Params || c.Variadic) && c.Kind <= PlainFunction && c.Loop == NoLoop
}

// Name implements starlark.Callable.
func (*Object) Name() string { return "function" }

// CallInternal calls the function with this and the arguments.
func (o *Object) CallInternal(_ *starlark.Thread, args starlark.Tuple, _ []starlark.Tuple) (Value, error) {
	r := o.run
	r.stack.uncounted++
	result := r.call(o, args[0], Args(args[1:]))
	r.stack.uncounted--
	return result, nil
}

// Call calls a function, and throws if v is none.
func (r *Run) Call(v, this Value, args ...Value) Value {
	o := r.Callable(v)
	if f := o.internal.(*Function); f.Def != nil && f.Code.Kind <= PlainFunction && len(args) <= maxScratch {
		return r.InvokeWith(f, this, args)
	}
	// A copy keeps the caller's arguments off the heap.
	if len(args) <= MaxIndexedArguments {
		c := r.takeInvocation()
		return c.call(o, this, copy(c.args[:], args))
	}
	if len(args) > maxArguments {
		panic(r.Stack().tooManyArguments(len(args)))
	}
	r.Work(len(args) / 8)
	return r.call(o, this, append(Args(nil), args...))
}

func (r *Run) call(o *Object, this Value, args Args) Value {
	f := o.internal.(*Function)
	switch kind := f.Code.Kind; {
	case f.native != nil:
		r.Stack().Descend()
		result := f.native(r, this, args)
		r.Stack().Ascend()
		return result
	case kind == BaseConstructor || kind == DerivedConstructor:
		panic(r.TypeError("Class constructor %s cannot be invoked without 'new'", f.Code.Name))
	case f.Code.Start != nil:
		return f.Code.Start(o, this, args)
	}
	return r.InvokeWith(f, this, args)
}

// maxScratch is the most arguments that pass through the run's buffer.
const maxScratch = 16

// InvokeWith calls a def that takes this and the parameters, whatever its kind.
func (r *Run) InvokeWith(f *Function, this Value, args Args) Value {
	if f.Code.Loop != NoLoop {
		return r.loopOnce(f, args)
	}
	count := f.Code.Params
	if f.Code.Variadic && len(args) > count {
		count = len(args)
		if count > maxScratch {
			return r.Invoke(f, append(append(Make[Value](r, 1+count)[:0], this), args...))
		}
	}
	// Starlark copies the arguments on entry, so one buffer serves every call.
	r.scratch = append(r.scratch[:0], this)
	for i := range count {
		r.scratch = append(r.scratch, args.At(i))
	}
	return r.Invoke(f, r.scratch)
}

// Invoke calls a function's def, which counts toward call_depth.
func (r *Run) Invoke(f *Function, args starlark.Tuple) Value {
	if !r.Stack().mayEnter(f.Code) {
		r.newTarget = nil
		panic(r.Stack().tooDeep())
	}
	result, err := starlark.Call(&r.Thread, f.Def, args, nil)
	if err != nil {
		panic(r.thrownBy(err))
	}
	r.CheckStop()
	return result
}

// MissingCallee is the state of an object that has an answer of its own to a
// call of a method that it lacks.
type MissingCallee interface {
	Internal
	CallMissing(r *Run, name Key, args Args) Value
}

// notCallable fails a call after its arguments have been evaluated.
type notCallable struct {
	Opaque
	run  *Run
	miss Miss
}

func (*notCallable) Name() string { return "undefined" }

func (n *notCallable) CallInternal(_ *starlark.Thread, args starlark.Tuple, _ []starlark.Tuple) (Value, error) {
	return n.run.CallNothing(n.miss, args[0], Args(args[1:])), nil
}

// CallNothing is the call of a value that is no function; miss is the last one
// before the arguments were evaluated.
func (r *Run) CallNothing(miss Miss, this Value, args Args) Value {
	subject := r.Stack().Subject()
	if owner, ok := InternalOf[MissingCallee](miss.Owner); ok && (miss.Owner == this || subject == string(miss.Key)) {
		return owner.CallMissing(r, miss.Key, args)
	}
	r.lastMiss = miss
	panic(r.Fault(Misuse{Use: Called}, "%s is not a function", subject))
}
