package builtins

import (
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

func queueMicrotask(r *js.Run, _ js.Value, args js.Args) js.Value {
	if !js.IsCallable(args.At(0)) {
		panic(wrongType(r, `The "callback" argument`, "of type function", args.At(0)))
	}
	r.Jobs().Enqueue(microtask{}, args[0], false)
	return js.Undefined
}

type microtask struct{}

// React ends the program if the callback throws, as Node ends the process: no
// try block is waiting for it.
func (microtask) React(r *js.Run, callback js.Value, _ bool) {
	if thrown := r.Try(func() { r.Call(callback, js.Undefined) }); thrown != nil {
		r.Fail(diag.Errorf(diag.ExecutionFailure, "%s", Describe(r, thrown.Value, 1000)).
			WithHint("A callback of queueMicrotask threw this. Catch it inside the callback."))
	}
}
