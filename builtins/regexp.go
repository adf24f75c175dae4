package builtins

import (
	"errors"
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/numtext"
	"github.com/codemode/codemode/internal/regex"
)

var (
	regExpConstructor       = js.NewIntrinsic()
	regExpPrototype         = js.NewIntrinsic()
	regExpIteratorPrototype = js.NewIntrinsic()
)

// regExpFlags lists the accessors of the flags, in the order of their letters.
var regExpFlags = [...]struct {
	name js.Key
	flag regex.Flags
}{
	{"hasIndices", regex.HasIndices}, {"global", regex.Global}, {"ignoreCase", regex.IgnoreCase}, {"multiline", regex.Multiline},
	{"dotAll", regex.DotAll}, {"unicode", regex.Unicode}, {"unicodeSets", regex.UnicodeSets}, {"sticky", regex.Sticky},
}

func defineRegExp(lib *js.Library) {
	rows := []js.Row{
		js.Method("exec", 1, regExpExec),
		regExpMethod("test", 1, regExpTest),
		js.Method("toString", 0, regExpToString),
		js.Method("compile", 2, regExpCompile),
		js.Getter("flags", regExpGetFlags),
		js.Getter("source", regExpGetSource),
		regExpMethod(js.SymMatch, 1, regExpMatch),
		regExpMethod(js.SymMatchAll, 1, regExpMatchAll),
		regExpMethod(js.SymReplace, 2, regExpReplace),
		regExpMethod(js.SymSearch, 1, regExpSearch),
		regExpMethod(js.SymSplit, 2, regExpSplit),
	}
	for _, f := range regExpFlags {
		rows = append(rows, js.Getter(f.name, func(r *js.Run, this js.Value, _ js.Args) js.Value {
			if this == r.Intrinsic(regExpPrototype) {
				return js.Undefined
			}
			return js.Bool(receiver[*regExp](r, this, "RegExp.prototype."+string(f.name)).program.Flags.Has(f.flag))
		}))
	}
	lib.DefineClass(regExpConstructor, js.Table{
		Name: "RegExp", Length: 2, Construct: constructRegExp,
		Call: func(r *js.Run, _ js.Value, args js.Args) js.Value { return constructRegExp(r, args, nil) },
		Rows: append(lastMatchRows(), js.Method("escape", 1, regExpEscape), js.Species()),
	}, regExpPrototype, js.Table{Rows: rows})
	lib.Define(regExpIteratorPrototype, js.Table{Proto: js.IteratorPrototype, Rows: []js.Row{
		js.Method("next", 0, func(r *js.Run, this js.Value, _ js.Args) js.Value {
			return r.Iterators().StepResult(receiver[*regExpIterator](r, this, "%RegExpStringIterator%.prototype.next"))
		}),
		js.Text(js.SymToStringTag, "RegExp String Iterator"),
	}})
	lib.Globals(js.Ref("RegExp", regExpConstructor))
	lib.RegExpLiteral = regExpLiteral
}

// A regExp is the state of a regular expression.
type regExp struct {
	pattern *js.String
	program *regex.Program
}

func (*regExp) Class() js.Class { return js.ClassRegExp }

// regExpWorkspace is what the regular expressions of one run share.
type regExpWorkspace struct {
	compiled map[[2]string]*regex.Program // by pattern and flags
	matcher  regex.Matcher
	// lastInput and lastGroups are the latest match, for RegExp.$1 and its kin.
	lastInput  *js.String
	lastGroups []int32
}

var runRegExps = js.NewLocal[regExpWorkspace]()

// maxCompiled is how many patterns a run remembers.
const maxCompiled = 512

func compileRegExp(r *js.Run, pattern, flags *js.String) *regex.Program {
	w, key := runRegExps.Of(r), [2]string{pattern.Text(), flags.Text()}
	r.Scan(64 + len(key[0]) + len(key[1]))
	if program := w.compiled[key]; program != nil {
		return program
	}
	parsed, ok := regex.ParseFlags(flags.Text())
	if !ok {
		panic(r.SyntaxError("Invalid flags supplied to RegExp constructor '%s'", r.Show(flags)))
	}
	compile := regex.Compile
	if r.Confined {
		compile = regex.CompileConfined
	}
	program, err := compile(&r.Meter, pattern.Text(), parsed)
	if refusal, ok := errors.AsType[*diag.Error](err); ok {
		panic(r.Refuse(js.SyntaxErrorPrototype, refusal))
	} else if err != nil {
		panic(r.SyntaxError("%s", err))
	}
	if w.compiled == nil || len(w.compiled) == maxCompiled {
		w.compiled, w.matcher.Meter = map[[2]string]*regex.Program{}, &r.Meter
	}
	w.compiled[key] = program
	return program
}

func newRegExp(r *js.Run, pattern, flags *js.String) *js.Object {
	return regExp{pattern, compileRegExp(r, pattern, flags)}.instance(r, r.Intrinsic(regExpPrototype))
}

func regExpLiteral(r *js.Run, pattern, flags *js.String) func() *js.Object {
	re := regExp{pattern: pattern}
	return func() *js.Object {
		if re.program == nil {
			re.program = compileRegExp(r, pattern, flags)
		}
		return re.instance(r, r.Intrinsic(regExpPrototype))
	}
}

func (re regExp) instance(r *js.Run, proto *js.Object) *js.Object {
	r.Alloc(16)
	return js.Record{"lastIndex"}.Give(r.NewInstance(proto, &re), js.Writable, js.Integer(0))
}

// isRegExp is IsRegExp.
func isRegExp(r *js.Run, v js.Value) bool {
	o, ok := v.(*js.Object)
	if !ok {
		return false
	}
	if match := r.Get(o, js.SymMatch); !js.IsUndefined(match) {
		return js.Truthy(match)
	}
	return o.Class() == js.ClassRegExp
}

func constructRegExp(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	pattern, flags := args.At(0), args.At(1)
	like := isRegExp(r, pattern)
	if newTarget == nil && like && js.IsUndefined(flags) && r.Get(pattern, "constructor") == r.Intrinsic(regExpConstructor) {
		return pattern.(*js.Object)
	}
	if re, ok := js.InternalOf[*regExp](pattern); ok {
		if pattern = re.pattern; js.IsUndefined(flags) {
			flags = r.Shared(re.program.Flags.String())
		}
	} else if like {
		if pattern = r.Get(pattern, "source"); js.IsUndefined(flags) {
			flags = r.Get(args[0], "flags")
		}
	}
	proto, text := r.PrototypeFor(newTarget, regExpPrototype), stringOrEmpty(r, pattern)
	return regExp{text, compileRegExp(r, text, stringOrEmpty(r, flags))}.instance(r, proto)
}

func regExpCompile(r *js.Run, this js.Value, args js.Args) js.Value {
	re := receiver[*regExp](r, this, "RegExp.prototype.compile")
	if _, ok := js.InternalOf[*regExp](args.At(0)); ok && !js.IsUndefined(args.At(1)) {
		panic(r.TypeError("Cannot supply flags when constructing one RegExp from another"))
	}
	*re = *constructRegExp(r, args, r.Intrinsic(regExpConstructor)).Internal().(*regExp)
	r.Set(this, "lastIndex", js.Integer(0))
	return this
}

func regExpObject(r *js.Run, this js.Value, method js.Key) *js.Object {
	o, ok := this.(*js.Object)
	if !ok {
		panic(r.TypeError("Method RegExp.prototype.%s called on incompatible receiver %s", r.KeyText(method), r.Show(this)))
	}
	return o
}

func regExpGetFlags(r *js.Run, this js.Value, _ js.Args) js.Value {
	var flags regex.Flags
	o := regExpObject(r, this, "flags")
	for _, f := range regExpFlags {
		if js.Truthy(r.Get(o, f.name)) {
			flags |= f.flag
		}
	}
	return r.Str(flags.String())
}

// regExpFlagsOf is String(o.flags).
func regExpFlagsOf(r *js.Run, o *js.Object) string {
	if re := untouchedRegExp(r, o); re != nil {
		return re.program.Flags.String()
	}
	flags := r.ToString(r.Get(o, "flags")).Text()
	r.Scan(4 * len(flags))
	return flags
}

func regExpGetSource(r *js.Run, this js.Value, _ js.Args) js.Value {
	var pattern string
	if this != r.Intrinsic(regExpPrototype) {
		pattern = receiver[*regExp](r, this, "RegExp.prototype.source").pattern.Text()
	}
	if pattern == "" {
		return r.Shared("(?:)")
	}
	b := r.NewBuilder(len(pattern))
	for escaped, inClass := false, false; pattern != ""; {
		c, size := js.DecodeRune(pattern)
		name := lineEndEscape(c)
		if !escaped && (name != "" || c == '/' && !inClass) {
			b.Byte('\\')
		}
		if name == "" {
			name = pattern[:size]
		}
		b.Add(name)
		if !escaped && (c == '[' || c == ']') {
			inClass = c == '['
		}
		escaped, pattern = !escaped && c == '\\', pattern[size:]
	}
	return b.Done()
}

func lineEndEscape(c rune) string {
	switch c {
	case '\n':
		return "n"
	case '\r':
		return "r"
	case '\u2028':
		return "u2028"
	case '\u2029':
		return "u2029"
	}
	return ""
}

func regExpToString(r *js.Run, this js.Value, _ js.Args) js.Value {
	o, b := regExpObject(r, this, "toString"), r.NewBuilder(0)
	for _, part := range [...]js.Key{"source", "flags"} {
		b.Byte('/')
		b.AddValue(r.Get(o, part))
	}
	return b.Done()
}

func regExpEscape(r *js.Run, _ js.Value, args js.Args) js.Value {
	s, ok := args.At(0).(*js.String)
	if !ok {
		panic(r.TypeError("input argument must be a string"))
	}
	b := r.NewBuilder(s.Len())
	for rest := s.Text(); rest != ""; {
		r.Work(2)
		c, size := js.DecodeRune(rest)
		switch {
		case strings.ContainsRune(`^$\.*+?()[]{}|/`, c):
			b.Byte('\\')
			b.Rune(c)
		case '\t' <= c && c <= '\r':
			b.Byte('\\')
			b.Byte("tnvfr"[c-'\t'])
		case b.Len() == 0 && isAlphanumeric(c), c == 0xA0, strings.ContainsRune(",-=<>#&!%:;@~'`\" ", c):
			addHex(&b, `\x`, c, 2, lowerHex)
		case js.IsSurrogate(c) || numtext.IsSpace(c):
			addHex(&b, `\u`, c, 4, lowerHex)
		default:
			b.Rune(c)
		}
		rest = rest[size:]
	}
	return b.Done()
}
