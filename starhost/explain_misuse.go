package starhost

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

// A misuse is a value that was not what the program took it for. Most often it is
// undefined, because a property was missing just before. In r.items.map(f):
//
//	subject   r.items   the expression that gave the value, or "" if it has no short name
//	key       items     that of the last miss
//	owner     r         the subject without that key, or "" if it does not end in it
type misuse struct {
	js.Misuse
	subject, key, owner string
}

// explainMisuse returns the hint of the first case that applies.
func (e *engine) explainMisuse(what js.Misuse, subject string) string {
	m := misuse{Misuse: what, subject: cmp.Or(subject, "The value"), key: e.missedKey(what.Miss)}
	m.owner = ownerIn(subject, m.key)
	hint := ""
	switch {
	case m.shadowsTools(subject):
		hint = "tools is a global. Take it out of the parameters: a program that is one function is called with no arguments."
	case m.Use == js.Called && m.owner == "" && m.Miss.Owner == e.run.Global("tools"):
		hint = "There is no tool " + diag.Clip(m.key, 100) + ". " + e.unknownTool(m.key).Hint
	case m.Use == js.Accessed && m.Value == js.Null:
		hint = m.subject + " is null. Check for that first, or use ?. or ??."
	case m.isTheMiss():
		hint = m.subject + " is undefined: " + e.describeOwner(m.owner, m)
	case m.mayFollowTheMiss():
		hint = "The last property found missing is " + strconv.Quote(m.key) + ": " + e.describeOwner("its owner", m)
		if m.Use == js.Accessed {
			hint = m.subject + " is undefined. " + hint
		}
	case m.Use == js.Accessed && m.Value == js.Undefined:
		hint = m.subject + " is undefined. Check for that first, or use ?. or ??."
	}
	return strings.ReplaceAll(hint, js.Unnamed, "(…)")
}

func (e *engine) missedKey(miss js.Miss) string {
	if miss.Key == "" {
		return strconv.Itoa(miss.Index)
	}
	return e.run.KeyText(miss.Key)
}

// ownerIn returns a of a.key, a?.key or a[…], and otherwise "".
func ownerIn(subject, key string) string {
	if owner, ok := strings.CutSuffix(subject, "."+key); ok {
		return strings.TrimSuffix(owner, "?")
	}
	if open := strings.LastIndexByte(subject, '['); open > 0 && strings.HasSuffix(subject, "]") {
		return strings.TrimSuffix(subject[:open], "?")
	}
	return ""
}

// shadowsTools is true of:
//
//	(tools) => tools.f()    ({ tools }) => …
func (m misuse) shadowsTools(subject string) bool {
	return m.Use == js.Accessed && (subject == "tools" || m.Key == "tools" && subject == "")
}

// isTheMiss reports whether the value is the missing property itself.
func (m misuse) isTheMiss() bool {
	return m.Miss.Owner != nil && m.owner != "" && (m.Value == nil || m.Value == js.Undefined)
}

// mayFollowTheMiss reports whether it may be that property, by way of a variable
// or an argument.
func (m misuse) mayFollowTheMiss() bool { return m.Miss.Owner != nil && m.Value == js.Undefined }

// describeOwner says what the owner of the missing property is, and has.
func (e *engine) describeOwner(name string, m misuse) string {
	r := e.run
	o, isObject := m.Miss.Owner.(*js.Object)
	switch {
	case !isObject && looksLikeJSON(r.Show(m.Miss.Owner)):
		return fmt.Sprintf("%s is still the text %s. JSON.parse it first.", name, r.Show(m.Miss.Owner))
	case !isObject:
		return fmt.Sprintf("%s is the %s %s%s", name, js.TypeOf(m.Miss.Owner), r.Quote(m.Miss.Owner), nearMethod(r.ToObject(m.Miss.Owner), m.key))
	case o.Class() == js.ClassPromise && m.Miss.Key == "":
		return name + " is a promise, so an await is missing. Write (await …)[" + m.key + "]."
	case o.Class() == js.ClassPromise:
		return name + " is a promise, so an await is missing. Write (await …)." + m.key + "."
	case o.Class() == js.ClassArray:
		return fmt.Sprintf("%s is an array of length %d%s", name, o.Length(), nearMethod(o, m.key))
	case o.Class() == js.ClassTypedArray:
		return name + " has no such member" + nearMethod(o, m.key) + ` For text, use Buffer.from(bytes).toString("base64"), "hex" or "utf8".`
	case o.Class() == js.ClassMap && m.Use == js.Called && !r.Intrinsic(js.ArrayPrototype).Has(m.Miss.Key):
		return name + " is a Map, which has no such method" + nearMethod(o, m.key) + " Use has, get and set."
	case o.Class() == js.ClassIterator || o.Class() == js.ClassSet || o.Class() == js.ClassMap:
		return fmt.Sprintf("%s is no array%s Spread it into one with [...], or for a Map use get(key).", name, nearMethod(o, m.key))
	case o == r.Global("tools"):
		return "each tool is one name, with no dots. " + e.unknownTool(m.key).Hint
	case o.IsBuiltin() || o.Class() == js.ClassFunction || o.Class() == js.ClassOther && len(o.Keys(js.EnumerableKeys)) == 0:
		return name + " has no such member" + nearMethod(o, m.key)
	}
	has := name + " has " + e.keysOf(o) + "."
	switch {
	case isToolResult(o) && foreignResultKeys[m.Miss.Key] == "": // withResultHint speaks of the others
		return has + " It is a tool's result: its text is in .output, for JSON.parse if that is JSON."
	case m.Use == js.Called && r.Intrinsic(js.ArrayPrototype).Has(m.Miss.Key):
		return has + " It is no array: use one of its keys, or Object.values."
	}
	return has
}

func looksLikeJSON(text string) bool {
	return strings.ContainsAny(diag.Prefix(strings.TrimSpace(text), 1), "[{")
}

func (e *engine) keysOf(o *js.Object) string {
	const shown = 30
	keys := o.Keys(js.EnumerableKeys)
	if len(keys) == 0 {
		return "no keys"
	}
	var names []string
	for _, key := range keys[:min(len(keys), shown)] {
		names = append(names, diag.Clip(e.run.KeyText(key), 40))
	}
	if len(keys) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(keys)-shown))
	}
	return "the keys " + strings.Join(names, ", ")
}

// nearMethod ends a sentence, with a suggestion if the library has one.
func nearMethod(o *js.Object, key string) string {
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
