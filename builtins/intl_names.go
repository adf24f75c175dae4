package builtins

import (
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/locale"
)

var displayNamesClass = newIntlClass("DisplayNames", needsNew)

func defineDisplayNames(lib *js.Library) {
	defineIntlClass(lib, displayNamesClass, readFormatter(locale.NameOptions, locale.NewDisplayNames),
		intlMethod(displayNamesClass, "of", 1, func(r *js.Run, names *locale.DisplayNames, args js.Args) js.Value {
			code := r.Show(r.ToString(args.At(0)))
			r.Work(30 + 4*len(code))
			name, err := names.Of(code)
			throwLocaleError(r, err)
			if name == "" {
				return js.Undefined
			}
			return r.Str(name)
		}))
}
