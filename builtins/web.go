package builtins

import (
	"strings"

	"github.com/codemode/codemode/internal/js"
)

// This file has what the globals that come from the web, not from the language,
// have in common.

// requireArguments throws unless there is an argument for each parameter.
func requireArguments(r *js.Run, args js.Args, parameters ...string) {
	if len(args) >= len(parameters) {
		return
	}
	noun := "argument"
	if len(parameters) > 1 {
		noun = "arguments"
	}
	panic(withCode(r, r.TypeError(`The "%s" %s must be specified`, strings.Join(parameters, `" and "`), noun), "ERR_MISSING_ARGS"))
}

// withCode gives a new error the code that it has in Node.
func withCode(r *js.Run, thrown *js.Thrown, code string) *js.Thrown {
	thrown.Value.(*js.Object).Put("code", r.Shared(code))
	return thrown
}

// A domException is a kind of error that is an Error here.
type domException struct {
	name string
	code int
}

var (
	invalidCharacterError = domException{"InvalidCharacterError", 5}
	dataCloneError        = domException{"DataCloneError", 25}
)

func (kind domException) throw(r *js.Run, message string) *js.Thrown {
	thrown := r.NewThrow(js.ErrorPrototype, "%s", message)
	e := thrown.Value.(*js.Object)
	e.Define("name", js.DataDescriptor(r.Shared(kind.name), js.Hidden))
	e.Define("code", js.DataDescriptor(js.Integer(kind.code), js.Hidden))
	return thrown
}

// wellFormed converts v to a string with U+FFFD for each half of a pair.
func wellFormed(r *js.Run, v js.Value) *js.String {
	s := r.ToString(v)
	if s.IsASCII() {
		return s
	}
	return r.Shared(s.UTF8())
}
