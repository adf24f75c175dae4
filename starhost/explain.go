package starhost

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/codemode/codemode/builtins"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

// uncaught describes the exception that ended the program.
func (e *engine) uncaught(thrown *js.Thrown) *diag.Error {
	room := e.options.limit(OutputBytes) + utfMax
	failure := diag.Error{Kind: diag.ExecutionFailure, Message: builtins.Describe(e.run, thrown.Value, room)}
	if _, isText := thrown.Value.(*js.String); isText {
		failure.Message = string(jsonString(failure.Message))
	}
	if state, ok := js.InternalOf[*js.ErrorState](thrown.Value); ok {
		if message, _ := thrown.Value.(*js.Object).Lookup("message"); state.Kind != "" && message.Value != nil {
			failure.Kind, failure.Message = state.Kind, builtins.Describe(e.run, message.Value, room)
		}
		switch failure.Hint = state.Hint; {
		case state.LateHint != nil:
			failure.Hint = state.LateHint()
		case state.Hint == "" && state.Miss != nil:
			hint := e.explainFault(failure.Message, e.run.Source.Subject(state.At), *state.Miss)
			failure.Hint = strings.ReplaceAll(hint, js.Unnamed, "(…)")
		}
	}
	return e.located(failure, cmp.Or(thrown.At, e.run.Ending.At))
}

// explainFault tells why a value was not what the program took it for. Subject
// is the expression that failed, and miss the last property found missing.
func (e *engine) explainFault(message, subject string, miss js.Miss) string {
	key := strconv.Itoa(miss.Index)
	if miss.Key != "" {
		key = e.run.KeyText(miss.Key)
	}
	owner, isCause := strings.CutSuffix(subject, "."+key)
	if open := strings.LastIndexByte(subject, '['); open > 0 && strings.HasSuffix(subject, "]") && !isCause {
		owner, isCause = subject[:open], true
	}
	isCall := strings.HasSuffix(message, subject+" is not a function")
	isRead := strings.Contains(message, " properties of ") || strings.Contains(message, "Cannot destructure")
	switch subject = cmp.Or(subject, "The value"); {
	case isRead && (subject == "tools" || strings.Contains(message, "property 'tools' of 'undefined'")):
		return "tools is a global. Take it out of the parameters: a program that is one function is called with no arguments."
	case isCall && !isCause && miss.Owner == e.run.Global("tools"):
		return "There is no tool " + diag.Clip(key, 100) + ". " + e.unknownTool(key).Hint
	case isRead && (strings.Contains(message, " of null") || strings.HasSuffix(message, " is null.")):
		return subject + " is null. Check for that first, or use ?. or ??."
	case miss.Owner != nil && isCause:
		return subject + " is undefined: " + e.explainMiss(strings.TrimSuffix(owner, "?"), key, miss, isCall)
	case miss.Owner != nil && (isRead || strings.Contains(message, "undefined") || strings.Contains(message, "is not iterable")):
		lead := "The last property found missing is " + strconv.Quote(key) + ": "
		if isRead {
			lead = subject + " is undefined. " + lead
		}
		return lead + e.explainMiss("its owner", key, miss, false)
	case isRead:
		return subject + " is undefined. Check for that first, or use ?. or ??."
	}
	return ""
}

// explainMiss says what the owner of a missing property is, and has.
func (e *engine) explainMiss(owner, key string, miss js.Miss, isCall bool) string {
	r := e.run
	o, isObject := miss.Owner.(*js.Object)
	switch {
	case !isObject && strings.ContainsAny(diag.Prefix(strings.TrimSpace(r.Show(miss.Owner)), 1), "[{"):
		return fmt.Sprintf("%s is still the text %s. JSON.parse it first.", owner, r.Show(miss.Owner))
	case !isObject:
		return fmt.Sprintf("%s is the %s %s%s", owner, js.TypeOf(miss.Owner), r.Quote(miss.Owner), e.nearMethod(r.ToObject(miss.Owner), key))
	case o.Class() == js.ClassPromise && miss.Key == "":
		return owner + " is a promise, so an await is missing. Write (await …)[" + key + "]."
	case o.Class() == js.ClassPromise:
		return owner + " is a promise, so an await is missing. Write (await …)." + key + "."
	case o.Class() == js.ClassArray:
		return fmt.Sprintf("%s is an array of length %d%s", owner, r.Length(o), e.nearMethod(o, key))
	case o.Class() == js.ClassIterator || o.Class() == js.ClassSet || o.Class() == js.ClassMap:
		return fmt.Sprintf("%s is no array%s Spread it into one with [...], or for a Map use get(key).", owner, e.nearMethod(o, key))
	case o == r.Global("tools"):
		return "each tool is one name, with no dots. " + e.unknownTool(key).Hint
	case o.IsBuiltin() || o.Class() == js.ClassFunction:
		return owner + " has no such member" + e.nearMethod(o, key)
	}
	hint := owner + " has " + e.keysOf(o) + "."
	if o.Has("output") && o.Has("title") && o.Has("truncated") {
		return hint + " It is a tool's result: its text is in .output, for JSON.parse if that is JSON."
	}
	if isCall && r.Intrinsic(js.ArrayPrototype).Has(miss.Key) {
		return hint + " It is no array: use one of its keys, or Object.values."
	}
	return hint
}

const shownKeys = 30

func (e *engine) keysOf(o *js.Object) string {
	keys := o.Keys(js.EnumerableKeys)
	if len(keys) == 0 {
		return "no keys"
	}
	var names []string
	for _, key := range keys[:min(len(keys), shownKeys)] {
		names = append(names, diag.Clip(e.run.KeyText(key), 40))
	}
	if len(keys) > shownKeys {
		names = append(names, fmt.Sprintf("and %d more", len(keys)-shownKeys))
	}
	return "the keys " + strings.Join(names, ", ")
}

// nearMethod ends a sentence, with a suggestion if the library has one.
func (e *engine) nearMethod(o *js.Object, key string) string {
	if !o.IsBuiltin() {
		o = o.Prototype()
	}
	var names []string
	if o != nil && o.IsBuiltin() {
		for _, name := range o.Keys(js.StringKeys) {
			names = append(names, string(name))
		}
	}
	if near := diag.Nearest(key, names, 1); len(near) > 0 {
		return "; did you mean " + near[0] + "?"
	}
	return "."
}

// explainTimeout names the calls that a program's deadline found open.
func explainTimeout(failure *Error, open []string) {
	switch {
	case failure.Kind != TimeoutExceeded || failure.Hint != "":
	case len(open) > 0:
		failure.Message += "; still open: " + distinct(open)
		failure.Hint = "Ask these tools for less, start independent calls together with Promise.all, or call a slow tool directly."
	default:
		failure.Hint = "Look for a loop that never ends, or do less work."
	}
}
