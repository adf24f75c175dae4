package builtins

import (
	"math"

	"github.com/codemode/codemode/internal/datetext"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/locale"
)

var (
	dateConstructor = js.NewIntrinsic()
	datePrototype   = js.NewIntrinsic()
	dateToUTCString = js.NewIntrinsic()
)

// A date is the state of a Date: milliseconds since 1970, or NaN.
type date struct{ time float64 }

func (*date) Class() js.Class { return js.ClassDate }

// PlainTime implements js.Timed.
func (d *date) PlainTime(o *js.Object) (float64, bool) {
	return d.time, o.IsPristine(datePrototype)
}

func defineDate(lib *js.Library) {
	rows := []js.Row{
		dateGetter("getTime", func(t float64) float64 { return t }),
		dateGetter("valueOf", func(t float64) float64 { return t }),
		dateGetter("getTimezoneOffset", func(float64) float64 { return 0 }),
		dateGetter("getYear", func(t float64) float64 { return datetext.Split(t)[datetext.Year] - 1900 }),
		js.Method("setTime", 1, dateSetTime),
		js.Method("setYear", 1, dateSetYear),
		js.Method("toString", 0, dateWriter(datetext.Text)),
		js.Method("toDateString", 0, dateWriter(datetext.DateText)),
		js.Method("toTimeString", 0, dateWriter(datetext.TimeText)),
		js.Ref("toUTCString", dateToUTCString),
		js.Ref("toGMTString", dateToUTCString),
		js.Method("toISOString", 0, dateToISOString),
		js.Method("toJSON", 1, dateToJSON),
		js.Method("toLocaleString", 0, dateLocaleWriter(locale.ForBoth)),
		js.Method("toLocaleDateString", 0, dateLocaleWriter(locale.ForDate)),
		js.Method("toLocaleTimeString", 0, dateLocaleWriter(locale.ForTime)),
		js.Method(js.SymToPrimitive, 1, dateToPrimitive),
	}
	for _, zone := range []js.Key{"", "UTC"} {
		rows = append(rows, dateGetter("get"+zone+"Day", func(t float64) float64 { return float64(datetext.Time(t).Weekday()) }))
		for field, name := range []js.Key{"FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"} {
			rows = append(rows,
				dateGetter("get"+zone+name, func(t float64) float64 { return datetext.Split(t)[field] }),
				dateSetter("set"+zone+name, field))
		}
	}
	lib.DefineClass(dateConstructor, js.Table{
		Name: "Date", Length: 7, Construct: constructDate,
		Call: func(r *js.Run, _ js.Value, _ js.Args) js.Value { return r.Str(datetext.Text(currentTime(r))) },
		Rows: []js.Row{
			js.Method("now", 0, func(r *js.Run, _ js.Value, _ js.Args) js.Value { return js.Number(currentTime(r)) }),
			js.Method("parse", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value {
				return js.Number(parseDate(r, r.ToString(args.At(0))))
			}),
			js.Method("UTC", 7, func(r *js.Run, _ js.Value, args js.Args) js.Value { return js.Number(timeFromParts(r, args)) }),
		},
	}, datePrototype, js.Table{Rows: rows})
	lib.Define(dateToUTCString, js.Table{Name: "toUTCString", Call: dateWriter(datetext.UTCText)})
	lib.Globals(js.Ref("Date", dateConstructor))
}

func newDate(r *js.Run, proto *js.Object, time float64) *js.Object {
	r.Alloc(8)
	return r.NewInstance(proto, &date{time})
}

func currentTime(r *js.Run) float64 {
	r.Work(4)
	return float64(r.Now().UnixMilli())
}

// longestDateText bounds a parse, which cannot be stopped.
const longestDateText = 1 << 18

func parseDate(r *js.Run, s *js.String) float64 {
	if s.Len() > longestDateText {
		panic(r.Refuse(js.RangeErrorPrototype, diag.Errorf(diag.ValueLimitExceeded, "The text of a date may have at most %d characters", longestDateText).
			WithHint("Cut the date out of the text first.")))
	}
	r.Work(3)
	if time, ok := datetext.ParseTimestamp(s.Text()); ok {
		return time
	}
	r.Work(1 + s.Len()/2)
	return datetext.Parse(s.Text())
}

func constructDate(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	var time float64
	switch other, isDate := js.InternalOf[*date](args.At(0)); {
	case len(args) == 0:
		time = currentTime(r)
	case len(args) > 1:
		time = timeFromParts(r, args)
	case isDate:
		time = other.time
	default:
		v := r.ToPrimitive(args[0], js.HintDefault)
		if text, ok := v.(*js.String); ok {
			time = parseDate(r, text)
		} else {
			time = datetext.Clip(r.ToNumber(v))
		}
	}
	return newDate(r, r.PrototypeFor(newTarget, datePrototype), time)
}

func timeFromParts(r *js.Run, args js.Args) float64 {
	r.Work(4)
	fields := datetext.Fields{datetext.Year: math.NaN(), datetext.Day: 1}
	for i := range min(len(args), len(fields)) {
		fields[i] = r.ToNumber(args[i])
	}
	fields[datetext.Year] = fullYear(fields[datetext.Year])
	return datetext.Clip(fields.Join())
}

func fullYear(year float64) float64 {
	if -1 < year && year < 100 {
		return 1900 + math.Trunc(year)
	}
	return year
}

func thisDate(r *js.Run, this js.Value) *date {
	d, ok := js.InternalOf[*date](this)
	if !ok {
		panic(r.TypeError("this is not a Date object."))
	}
	r.Work(2)
	return d
}

func dateGetter(name js.Key, get func(time float64) float64) js.Row {
	return js.Method(name, 0, func(r *js.Run, this js.Value, _ js.Args) js.Value {
		if time := thisDate(r, this).time; !math.IsNaN(time) {
			return js.Number(get(time))
		}
		return js.NaN
	})
}

// dateSetter is a method that sets a field and, if it is given them, the
// smaller fields of the day or of the clock.
func dateSetter(name js.Key, first int) js.Row {
	most := datetext.Hour - first
	if first >= datetext.Hour {
		most = len(datetext.Fields{}) - first
	}
	return js.Method(name, most, func(r *js.Run, this js.Value, args js.Args) js.Value {
		d := thisDate(r, this)
		time, values := d.time, make([]float64, min(max(len(args), 1), most))
		for i := range values {
			values[i] = r.ToNumber(args.At(i))
		}
		return d.setFields(r, time, first, values...)
	})
}

func (d *date) setFields(r *js.Run, time float64, first int, values ...float64) js.Value {
	if r.Work(4); math.IsNaN(time) {
		if first != datetext.Year {
			return js.NaN
		}
		time = 0
	}
	fields := datetext.Split(time)
	copy(fields[first:], values)
	d.time = datetext.Clip(fields.Join())
	return js.Number(d.time)
}

func dateSetYear(r *js.Run, this js.Value, args js.Args) js.Value {
	d := thisDate(r, this)
	time := d.time
	return d.setFields(r, time, datetext.Year, fullYear(r.ToNumber(args.At(0))))
}

func dateSetTime(r *js.Run, this js.Value, args js.Args) js.Value {
	d := thisDate(r, this)
	d.time = datetext.Clip(r.ToNumber(args.At(0)))
	return js.Number(d.time)
}

const invalidDate = "Invalid Date"

func dateWriter(write func(time float64) string) js.Native {
	return func(r *js.Run, this js.Value, _ js.Args) js.Value {
		time := thisDate(r, this).time
		if math.IsNaN(time) {
			return r.Shared(invalidDate)
		}
		r.Work(30)
		return r.Str(write(time))
	}
}

func dateLocaleWriter(method locale.DateMethod) js.Native {
	return func(r *js.Run, this js.Value, args js.Args) js.Value {
		time := thisDate(r, this).time
		if math.IsNaN(time) {
			return r.Shared(invalidDate)
		}
		return r.Str(dateFormat(r, args, method).Format(datetext.Time(time)))
	}
}

func dateToISOString(r *js.Run, this js.Value, _ js.Args) js.Value {
	time := thisDate(r, this).time
	if math.IsNaN(time) {
		panic(r.RangeError("Invalid time value").WithHint("The date is invalid: check what it was made from, or test it with isNaN(date) first."))
	}
	r.Work(6)
	return r.Str(datetext.ISO(time))
}

func dateToJSON(r *js.Run, this js.Value, _ js.Args) js.Value {
	o := r.ToObject(this)
	if f, ok := js.AsNumber(r.ToPrimitive(o, js.HintNumber)); ok && !isFiniteNumber(f) {
		return js.Null
	}
	return r.Call(r.Get(o, "toISOString"), o)
}

func dateToPrimitive(r *js.Run, this js.Value, args js.Args) js.Value {
	o, ok := this.(*js.Object)
	if !ok {
		panic(r.TypeError("Method Date.prototype [ @@toPrimitive ] called on incompatible receiver %s", r.Show(this)))
	}
	if hint, ok := args.At(0).(*js.String); ok {
		switch js.Hint(hint.Text()) {
		case js.HintNumber:
			if d, ok := o.Internal().(*date); ok && o.IsPristine(datePrototype) {
				return js.Number(d.time)
			}
			return o.OrdinaryToPrimitive(js.HintNumber)
		case js.HintString, js.HintDefault:
			return o.OrdinaryToPrimitive(js.HintString)
		}
	}
	panic(r.TypeError("Invalid hint: %s", r.Show(args.At(0))))
}
