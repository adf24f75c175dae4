package builtins

import (
	"math"
	"slices"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/locale"
)

var durationFormatClass = newIntlClass("DurationFormat", needsNew)

func defineDurationFormat(lib *js.Library) {
	class := durationFormatClass
	defineIntlClass(lib, class, readFormatter(locale.DurationOptions, locale.NewDurationFormat),
		intlMethod(class, "format", 1, func(r *js.Run, f *locale.DurationFormat, args js.Args) js.Value {
			parts, text := f.Format(durationToFormat(r, args.At(0))), r.NewBuilder(0)
			for _, part := range parts {
				text.Add(part.Value)
			}
			return text.Done()
		}),
		intlMethod(class, "formatToParts", 1, func(r *js.Run, f *locale.DurationFormat, args js.Args) js.Value {
			parts := f.Format(durationToFormat(r, args.At(0)))
			return tabulate(r, len(parts), func(i int) js.Value {
				part := newPart(r, parts[i].Part)
				if parts[i].Unit != "" {
					part.Put("unit", r.Str(parts[i].Unit))
				}
				return part
			})
		}))
}

// durationToFormat reads the members in the order of their names.
func durationToFormat(r *js.Run, v js.Value) (d locale.Duration) {
	const hint = "Give whole numbers of one sign, as in { hours: 1, minutes: 30 }."
	if _, isText := v.(*js.String); isText {
		panic(r.RangeError("Invalid object : %s", r.Show(v)).WithHint(hint))
	}
	if _, isObject := v.(*js.Object); !isObject {
		panic(r.TypeError("Invalid argument for Temporal").WithHint(hint))
	}
	r.Work(600)
	units, isEmpty := locale.DurationUnits[:], true
	for _, name := range slices.Sorted(slices.Values(units)) {
		if member := r.Get(v, js.Key(name)); !js.IsUndefined(member) {
			amount := r.ToNumber(member)
			if amount != math.Trunc(amount) || math.IsInf(amount, 0) {
				panic(r.RangeError("Invalid time value for Temporal").WithHint(hint))
			}
			d[slices.Index(units, name)], isEmpty = amount, false
		}
	}
	if isEmpty {
		panic(r.TypeError("Invalid argument for Temporal").WithHint(hint))
	}
	if !d.IsValid() {
		panic(r.RangeError("Invalid object : #<Object>").WithHint(hint))
	}
	return d
}
