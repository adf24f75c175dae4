package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"sync"

	"github.com/dop251/goja"
	"modernc.org/quickjs"

	"github.com/codemode/codemode/starhost"
)

// An engine runs a job from its source, and returns a receipt's JSON or nothing.
type engine struct {
	name string
	run  func(*job) []byte
}

var engines = [...]engine{{"codemode", runCodemode}, {"goja", runGoja}, {"quickjs", runQuickJS}}

func receiptOf(text []byte) (receipt starhost.Receipt) {
	if json.Unmarshal(text, &receipt) != nil {
		receipt.Error = &starhost.Error{Kind: starhost.ExecutionFailure}
	}
	return receipt
}

func runCodemode(j *job) []byte {
	options := starhost.Options{Dialect: j.Dialect, Limits: j.Limits, Tools: &replay{records: j.records}}
	return starhost.Run(context.Background(), j.Source, options).JSON()
}

// The peers' prelude is compiled once, and they run with no limits, no check of
// the source, and tools that answer on their own goroutine.
var (
	//go:embed prelude.js
	prelude        string
	gojaPrelude    = goja.MustCompile("prelude", prelude, true)
	quickJSPrelude = sync.OnceValue(func() []byte {
		vm, err := quickjs.NewVM()
		must(err)
		defer vm.Close()
		bytecode, err := vm.Compile(prelude, quickjs.EvalGlobal)
		must(err)
		return bytecode
	})
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// text is an answer in the form that the prelude reads.
func (r *replay) text(tool, input string) string {
	result, err := r.answer(tool, input)
	switch {
	case err != nil:
		return "!" + err.Error()
	case result.Data != nil:
		text, err := json.Marshal(result)
		must(err)
		return string(text)
	}
	return "=" + result.Output
}

func runGoja(j *job) (receipt []byte) {
	vm, tools := goja.New(), &replay{records: j.records}
	must(vm.Set("answer", func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(tools.text(call.Argument(0).String(), call.Argument(1).String()))
	}))
	must(vm.Set("report", func(call goja.FunctionCall) goja.Value {
		receipt = []byte(call.Argument(0).String())
		return goja.Undefined()
	}))
	_, err := vm.RunProgram(gojaPrelude)
	must(err)
	define, _ := goja.AssertFunction(vm.Get("define"))
	for _, name := range tools.names {
		_, err := define(goja.Undefined(), vm.ToValue(name))
		must(err)
	}
	if _, err := vm.RunString(j.javaScript()); err != nil {
		return nil
	}
	return receipt
}

func runQuickJS(j *job) (receipt []byte) {
	vm, err := quickjs.NewVM()
	must(err)
	defer vm.Close()
	tools := &replay{records: j.records}
	must(vm.RegisterHostFunc("answer", func(args []any) (any, error) { return tools.text(args[0].(string), args[1].(string)), nil }))
	must(vm.RegisterHostFunc("report", func(args []any) (any, error) {
		receipt = []byte(args[0].(string))
		return nil, nil
	}))
	_, err = vm.EvalBytecode(quickJSPrelude())
	must(err)
	for _, name := range tools.names {
		_, err := vm.Call("define", name)
		must(err)
	}
	if _, err := vm.Eval(j.javaScript(), quickjs.EvalGlobal); err != nil {
		return nil
	}
	if _, err := vm.ExecutePendingJobs(); err != nil {
		return nil
	}
	return receipt
}
