package locale

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/codemode/codemode/internal/diag"
)

// DateOptions lists the options that NewDateFormat reads.
var DateOptions = []string{
	"calendar", "numberingSystem", "hour12", "hourCycle", "timeZone", "weekday", "era", "year", "month", "day",
	"dayPeriod", "hour", "minute", "second", "fractionalSecondDigits", "timeZoneName", "dateStyle", "timeStyle",
}

// Parts tells what a method shows if the options name nothing.
type Parts uint8

// The parts of toLocaleDateString, toLocaleTimeString and toLocaleString.
const (
	DatePart Parts = 1 << iota
	TimePart
	BothParts = DatePart | TimePart
)

const (
	numeric  = "numeric"
	twoDigit = "2-digit"
)

// A DateFormat is a way to write times. Each part holds its option's value.
type DateFormat struct {
	weekday, year, month, day  string
	hour, minute, second, zone string
	fraction                   int
	twentyFour                 bool
}

// NewDateFormat reads the options of one of Date's three methods.
func NewDateFormat(options Options, parts Parts) (DateFormat, *Error) {
	const widths, numerals = "narrow short long", "numeric 2-digit"
	r := reader{options: options, method: [...]string{
		DatePart: "Date.prototype.toLocaleDateString", TimePart: "Date.prototype.toLocaleTimeString", BothParts: "Date.prototype.toLocaleString",
	}[parts]}
	r.choice("calendar", "gregory", "*")
	r.choice("numberingSystem", "latn", "*")
	r.choice("era", "", widths)
	r.choice("dayPeriod", "", widths)
	r.timeZone()
	f := DateFormat{
		weekday: r.choice("weekday", widths, ""), year: r.choice("year", numerals, ""),
		month: r.choice("month", numerals+" "+widths, ""), day: r.choice("day", numerals, ""),
		hour: r.choice("hour", numerals, ""), minute: r.choice("minute", numerals, ""), second: r.choice("second", numerals, ""),
		fraction: max(0, r.number("fractionalSecondDigits", 1, 3)),
		zone:     r.choice("timeZoneName", "short long shortOffset longOffset", "shortGeneric longGeneric"),
	}
	if !f.readStyles(&r, parts) {
		f.addDefaults(parts)
	}
	f.twentyFour = r.choice("hourCycle", "h12 h23", "h11 h24") == "h23"
	if twelve, given := r.flag("hour12"); given {
		f.twentyFour = !twelve
	}
	f.refuseGaps(&r)
	return f, r.err
}

func (r *reader) timeZone() {
	zone, given := r.options["timeZone"]
	switch strings.TrimPrefix(strings.ToUpper(diag.Clip(zone, 40)), "ETC/") {
	case "UTC", "GMT":
	default:
		if given && r.err == nil {
			r.err = &Error{Unsupported, fmt.Sprintf("The time zone %s is not supported", diag.Clip(zone, 40)),
				`Times are always in UTC: leave timeZone out, or add the zone's offset to the time yourself.`}
		}
	}
}

func (f *DateFormat) hasDate() bool { return cmp.Or(f.weekday, f.year, f.month, f.day) != "" }

func (f *DateFormat) hasTime() bool {
	return cmp.Or(f.hour, f.minute, f.second) != "" || f.fraction > 0
}

// readStyles turns dateStyle and timeStyle into parts, and reports whether there were any.
func (f *DateFormat) readStyles(r *reader, parts Parts) bool {
	const styles = "full long medium short"
	date, clock := r.choice("dateStyle", styles, ""), r.choice("timeStyle", styles, "")
	switch {
	case date == "" && clock == "":
		return false
	case *f != DateFormat{}:
		r.fail(Conflict, "Invalid option : option")
	case parts == DatePart && clock != "":
		r.fail(Conflict, "Invalid option : timeStyle")
	case parts == TimePart && date != "":
		r.fail(Conflict, "Invalid option : dateStyle")
	}
	switch date {
	case "full":
		*f = DateFormat{weekday: "long", year: numeric, month: "long", day: numeric}
	case "long":
		*f = DateFormat{year: numeric, month: "long", day: numeric}
	case "medium":
		*f = DateFormat{year: numeric, month: "short", day: numeric}
	case "short":
		*f = DateFormat{year: twoDigit, month: numeric, day: numeric}
	}
	if clock != "" {
		f.hour, f.minute, f.second = numeric, twoDigit, twoDigit
	}
	switch clock {
	case "full":
		f.zone = "long"
	case "long":
		f.zone = "short"
	case "short":
		f.second = ""
	}
	return true
}

func (f *DateFormat) addDefaults(parts Parts) {
	if parts&DatePart != 0 && f.hasDate() || parts&TimePart != 0 && f.hasTime() {
		return
	}
	if parts&DatePart != 0 {
		f.year, f.month, f.day = numeric, numeric, numeric
	}
	if parts&TimePart != 0 {
		f.hour, f.minute, f.second = numeric, numeric, numeric
	}
}

// refuseGaps refuses the sets of parts for which Node has only a makeshift
// pattern, such as "2024 (day: 5)".
func (f *DateFormat) refuseGaps(r *reader) {
	need := func(lacking bool, given, missing string) {
		if lacking && r.err == nil {
			r.err = &Error{Unsupported, fmt.Sprintf("The option %s is not supported without %s", given, missing), "Add the option " + missing + "."}
		}
	}
	need(f.year != "" && f.day != "" && f.month == "", "day, with year,", "month")
	need(f.weekday != "" && f.day == "" && f.year+f.month != "", "weekday, with month or year,", "day")
	need(f.hour != "" && f.second != "" && f.minute == "", "second, with hour,", "minute")
	need(f.fraction > 0 && f.second == "", "fractionalSecondDigits", "second")
	need(f.zone != "" && f.hour == "" && (f.hasTime() || f.day+f.month+f.year == ""), "timeZoneName", "hour")
	need(f.hour == "" && f.hasTime() && f.hasDate(), "minute or second, with a date,", "hour")
}

// Format writes a time.
func (f *DateFormat) Format(t time.Time) string {
	date, clock := f.date(t), f.clock(t)
	switch {
	case f.month == "long":
		return joined(" at ", date, clock)
	case f.year+f.month+f.day+f.zone == "" && (f.minute != "" || !f.twentyFour):
		return joined(" ", date, clock)
	}
	return joined(", ", date, clock)
}

// joined puts the separator between those of the parts that are not empty.
func joined(separator string, parts ...string) (text string) {
	for _, part := range parts {
		if text != "" && part != "" {
			text += separator
		}
		text += part
	}
	return text
}

func numeral(n int, style string) string {
	switch style {
	case numeric:
		return strconv.Itoa(n)
	case twoDigit:
		return strconv.Itoa(100 + n%100)[1:]
	}
	return ""
}

func name(full, style string) string {
	switch style {
	case "long":
		return full
	case "short":
		return full[:3]
	case "narrow":
		return full[:1]
	}
	return ""
}

func (f *DateFormat) date(t time.Time) string {
	weekday := name(t.Weekday().String(), f.weekday)
	year, day := numeral(max(t.Year(), 1-t.Year()), f.year), numeral(t.Day(), f.day)
	switch month := name(t.Month().String(), f.month); {
	case f.month == "":
		return joined(" ", year, day, weekday)
	case month == "":
		return joined(", ", weekday, joined("/", numeral(int(t.Month()), f.month), day, year))
	case day == "":
		return joined(" ", month, year)
	default:
		return joined(", ", weekday, month+" "+day, year)
	}
}

func (f *DateFormat) clock(t time.Time) string {
	hour, hourStyle, period := t.Hour(), f.hour, ""
	switch {
	case f.hour == "":
	case f.twentyFour:
		hourStyle = twoDigit
	default:
		hour, period = cmp.Or(hour%12, 12), t.Format("PM")
	}
	// Whatever the options say, a part has two digits unless it stands alone.
	sixtieths := func(n int, style, neighbours string) string {
		switch {
		case style == "":
			return ""
		case neighbours == "":
			return numeral(n, numeric)
		}
		return numeral(n, twoDigit)
	}
	text := joined(":", numeral(hour, hourStyle), sixtieths(t.Minute(), f.minute, f.hour+f.second), sixtieths(t.Second(), f.second, f.minute))
	fraction := strconv.Itoa(1000 + t.Nanosecond()/1e6)[1 : 1+f.fraction]
	return joined(" ", joined(".", text, fraction), period, zoneName(f.zone))
}

func zoneName(style string) string {
	switch style {
	case "short":
		return "UTC"
	case "long":
		return "Coordinated Universal Time"
	case "shortOffset":
		return "GMT+0"
	case "longOffset":
		return "GMT+00:00"
	}
	return ""
}
