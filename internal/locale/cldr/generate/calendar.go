package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/internal/locale/cldr"
)

func (s sources) calendar(l cldr.Locale) cldr.Calendar {
	g := s.of(l, "ca-gregorian", "dates.calendars.gregorian")
	zones := s.of(l, "timeZoneNames", "dates.timeZoneNames")
	c := cldr.Calendar{
		Names: map[string][]string{}, Periods: map[string][]string{}, Appends: map[string]string{},
		Dates: withPrefix(g.Get("dateFormats"), ""), Times: withPrefix(g.Get("timeFormats"), ""),
		Joins: withPrefix(g.Get("dateTimeFormats-atTime.standard"), ""),
		GMT:   zones.Get("gmtFormat").Str, Offsets: zones.Get("hourFormat").Str,
	}
	c.TwelveHours = strings.Contains(c.Times["short"], "h")
	for _, width := range []struct {
		letters   int
		name, era string
	}{{3, "abbreviated", "eraAbbr"}, {4, "wide", "eraNames"}, {5, "narrow", "eraNarrow"}} {
		add := func(letter, path, keys string) {
			field := strings.Repeat(letter, width.letters)
			for key := range strings.FieldsSeq(keys) {
				c.Names[field] = append(c.Names[field], g.Get(path+"."+key).Str)
			}
		}
		const months, days = "1 2 3 4 5 6 7 8 9 10 11 12", "sun mon tue wed thu fri sat"
		add("M", "months.format."+width.name, months)
		add("L", "months.stand-alone."+width.name, months)
		add("E", "days.format."+width.name, days)
		add("c", "days.stand-alone."+width.name, days)
		add("a", "dayPeriods.format."+width.name, "am pm")
		add("G", "eras."+width.era, "0 1")
		c.Periods[strings.Repeat("B", width.letters)] = s.periods(l, g.Get("dayPeriods.format."+width.name))
	}
	formats := withPrefix(g.Get("dateTimeFormats.availableFormats"), "")
	for _, skeleton := range s.ownFirst(l, formats) {
		// No option asks for quarters or weeks.
		if !strings.ContainsAny(skeleton, "QwW") {
			c.Formats = append(c.Formats, [2]string{skeleton, formats[skeleton]})
		}
	}
	ranges := g.Get("dateTimeFormats.intervalFormats")
	c.AnyRange, c.RangeJoin = ranges.Get("intervalFormatFallback").Str, g.Get("dateTimeFormats.medium").Str
	c.Ranges = map[string]map[string]string{}
	for skeleton, patterns := range ranges.ForEach {
		if patterns.IsObject() {
			c.Ranges[skeleton.Str] = withPrefix(patterns, "")
		}
	}
	for letter, item := range map[string]string{
		"G": "Era", "y": "Year", "M": "Month", "E": "Day-Of-Week", "d": "Day", "H": "Hour", "m": "Minute", "s": "Second", "v": "Timezone",
	} {
		name := s.of(l, "dateFields", "dates.fields."+strings.ToLower(item)+".displayName").Str
		c.Appends[letter] = strings.ReplaceAll(g.Get("dateTimeFormats.appendItems."+item).Str, "{2}", "'"+name+"'")
	}
	// CLDR has no pattern for these two, and ICU marks them so.
	c.Appends["a"] = "{0} ├'" + s.of(l, "dateFields", "dates.fields.dayperiod.displayName").Str + "': {1}┤"
	c.Appends["S"] = "{0} ├'F14': {1}┤"
	return c
}

// worldEnglish is the locale from which the English ones outside North America inherit.
const worldEnglish cldr.Locale = "en-001"

// ownFirst orders skeletons as ICU does, where the earlier wins a tie: those that
// a locale inherits come last.
func (s sources) ownFirst(l cldr.Locale, formats map[string]string) []string {
	var inherited map[string]string
	if l.Language() == "en" && l != "en" && l != "en-CA" {
		inherited = withPrefix(s.of(worldEnglish, "ca-gregorian", "dates.calendars.gregorian.dateTimeFormats.availableFormats"), "")
	}
	var own, rest []string
	for _, skeleton := range slices.Sorted(maps.Keys(formats)) {
		if formats[skeleton] == inherited[skeleton] {
			rest = append(rest, skeleton)
		} else {
			own = append(own, skeleton)
		}
	}
	return append(own, rest...)
}

func (s sources) periods(l cldr.Locale, names gjson.Result) []string {
	hours := make([]string, 25)
	for period, rule := range s.supplemental("dayPeriods", "dayPeriodRuleSet."+l.Language()).ForEach {
		if period.Str == "noon" {
			hours[24] = names.Get("noon").Str
		}
		from, before := rule.Get("_from").Str, rule.Get("_before").Str
		for hour := range 24 {
			at := fmt.Sprintf("%02d:00", hour)
			if from <= at && at < before || before < from && (from <= at || at < before) {
				hours[hour] = names.Get(period.Str).Str
			}
		}
	}
	return hours
}

func (s sources) phrases(l cldr.Locale) cldr.Phrases {
	p := cldr.Phrases{Lists: map[string]cldr.List{}, Relative: map[string]cldr.Relative{}}
	for name, entry := range s.of(l, "listPatterns", "listPatterns").ForEach {
		patterns := withPrefix(entry, "")
		p.Lists[strings.TrimPrefix(name.Str, "listPattern-type-")] = cldr.List{
			Two: patterns["2"], Start: patterns["start"], Middle: patterns["middle"], End: patterns["end"],
		}
	}
	for unit := range strings.FieldsSeq("year quarter month week day hour minute second") {
		for _, name := range []string{unit, unit + "-short", unit + "-narrow"} {
			field := s.of(l, "dateFields", "dates.fields."+name)
			p.Relative[name] = cldr.Relative{
				Past:   withPrefix(field.Get("relativeTime-type-past"), "relativeTimePattern-count-"),
				Future: withPrefix(field.Get("relativeTime-type-future"), "relativeTimePattern-count-"),
				Named:  withPrefix(field, "relative-type-"),
			}
		}
	}
	return p
}
