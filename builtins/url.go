package builtins

import (
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/dialect"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/urltext"
)

var (
	urlConstructor = js.NewIntrinsic()
	urlPrototype   = js.NewIntrinsic()
)

// A url is the state of a URL.
type url struct {
	parts urltext.URL
	// params is made on first use. While it is changed, the query is out of date.
	params *js.Object
}

const urlBytes = 160

func (*url) Class() js.Class { return js.ClassURL }

func (u *url) describe(d *describer) { d.quoted(u.current(d.run).Href()) }

func defineURL(lib *js.Library) {
	type parts = urltext.URL
	href := func(r *js.Run, this js.Value, _ js.Args) js.Value {
		return r.Shared(receiver[*url](r, this, "URL.prototype.href").current(r).Href())
	}
	lib.DefineClass(urlConstructor, js.Table{Name: "URL", Length: 1, Construct: constructURL, Rows: []js.Row{
		js.Method("canParse", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value {
			_, ok := parseURL(r, args)
			return js.Bool(ok)
		}).Enumerable(),
		js.Method("parse", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value {
			if parsed, ok := parseURL(r, args); ok {
				return newURL(r, nil, parsed)
			}
			return js.Null
		}).Enumerable(),
	}}, urlPrototype, js.Table{Rows: []js.Row{
		js.Method("toString", 0, href).Enumerable(),
		js.GetterSetter("href", href, urlSetter("href", urlSetHref)).Enumerable(),
		js.Getter("origin", urlGetter("origin", (*parts).Origin)).Enumerable(),
		urlPart("protocol", (*parts).Protocol, (*parts).SetProtocol),
		urlPart("username", func(u *parts) string { return u.Username }, (*parts).SetUsername),
		urlPart("password", func(u *parts) string { return u.Password }, (*parts).SetPassword),
		urlPart("host", (*parts).Host, (*parts).SetHost),
		urlPart("hostname", func(u *parts) string { return u.Hostname }, (*parts).SetHostname),
		urlPart("port", func(u *parts) string { return u.Port }, (*parts).SetPort),
		urlPart("pathname", func(u *parts) string { return u.Path }, (*parts).SetPath),
		js.GetterSetter("search", urlGetter("search", (*parts).Search), urlSetter("search", urlSetSearch)).Enumerable(),
		js.Getter("searchParams", urlSearchParams).Enumerable(),
		urlPart("hash", (*parts).Hash, (*parts).SetHash),
		js.Method("toJSON", 0, href).Enumerable(),
		js.Text(js.SymToStringTag, "URL"),
	}})
	lib.Globals(js.Ref("URL", urlConstructor))
}

func urlText(r *js.Run, v js.Value) string {
	text := r.ToString(v).UTF8()
	if len(text) > urltext.MaxLength {
		panic(r.Refuse(js.RangeErrorPrototype, diag.Errorf(diag.ValueLimitExceeded, "A URL may have at most %d bytes", urltext.MaxLength).
			WithHint("Cut the URL out of the text first.")))
	}
	return text
}

func parseURL(r *js.Run, args js.Args) (urltext.URL, bool) {
	requireArguments(r, args, "url")
	text := urlText(r, args[0])
	if js.IsUndefined(args.At(1)) {
		return urltext.Parse(&r.Meter, text, nil)
	}
	base, ok := urltext.Parse(&r.Meter, urlText(r, args[1]), nil)
	if !ok {
		return base, false
	}
	return urltext.Parse(&r.Meter, text, &base)
}

func constructURL(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	parsed, ok := parseURL(r, args)
	if !ok {
		panic(invalidURL(r, args[0], args.At(1)))
	}
	return newURL(r, newTarget, parsed)
}

func newURL(r *js.Run, newTarget *js.Object, parts urltext.URL) *js.Object {
	r.Alloc(urlBytes)
	return r.NewInstance(r.PrototypeFor(newTarget, urlPrototype), &url{parts: parts})
}

func invalidURL(r *js.Run, input, base js.Value) *js.Thrown {
	thrown := withCode(r, r.TypeError("Invalid URL"), "ERR_INVALID_URL")
	e, hint := thrown.Value.(*js.Object), "The text is "+r.Quote(input)
	if e.Put("input", input); !js.IsUndefined(base) {
		e.Put("base", base)
		hint += " and its base " + r.Quote(base)
	}
	return thrown.WithHint(hint + ". A relative URL needs an absolute base, as in new URL(path, base); URL.canParse(text) tells if it will do.")
}

// current returns the parts, with what was done to searchParams.
func (u *url) current(r *js.Run) *urltext.URL {
	if u.params == nil {
		return &u.parts
	}
	if p := u.params.Internal().(*searchParams); p.changed {
		u.parts.Query, p.changed = p.text(r, "?"), false
	}
	return &u.parts
}

func (u *url) readQuery(r *js.Run) {
	if u.params != nil {
		*u.params.Internal().(*searchParams) = searchParams{pairs: parseQuery(r, u.parts.Query)}
	}
}

func urlPart(name js.Key, get func(*urltext.URL) string, set func(*urltext.URL, string)) js.Row {
	change := func(_ *js.Run, u *url, text string) { set(&u.parts, text) }
	return js.GetterSetter(name, urlGetter(name, get), urlSetter(name, change)).Enumerable()
}

func urlGetter(name js.Key, get func(*urltext.URL) string) js.Native {
	method := "URL.prototype." + string(name)
	return func(r *js.Run, this js.Value, _ js.Args) js.Value {
		u := receiver[*url](r, this, method)
		if name == "search" {
			u.current(r)
		}
		return r.Shared(get(&u.parts))
	}
}

func urlSetter(name js.Key, set func(r *js.Run, u *url, text string)) js.Native {
	method := "URL.prototype." + string(name)
	return func(r *js.Run, this js.Value, args js.Args) js.Value {
		u := receiver[*url](r, this, method)
		if r.Confined {
			panic(r.Refuse(js.TypeErrorPrototype, dialect.URLSetter(string(name))))
		}
		set(r, u, urlText(r, args.At(0)))
		return js.Undefined
	}
}

func urlSetHref(r *js.Run, u *url, text string) {
	parsed, ok := urltext.Parse(&r.Meter, text, nil)
	if !ok {
		panic(invalidURL(r, r.Shared(text), js.Undefined))
	}
	u.parts = parsed
	u.readQuery(r)
}

func urlSetSearch(r *js.Run, u *url, text string) {
	u.parts.SetSearch(text)
	u.readQuery(r)
}

func urlSearchParams(r *js.Run, this js.Value, _ js.Args) js.Value {
	u := receiver[*url](r, this, "URL.prototype.searchParams")
	if u.params == nil {
		u.params = newSearchParams(r, nil, parseQuery(r, u.parts.Query))
	}
	return u.params
}
