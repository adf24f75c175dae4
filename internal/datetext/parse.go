package datetext

import (
	"math"
	"time"
)

// unset marks a part that the text has not given.
const unset = math.MinInt32

// A parser gathers a date's numbers in the order of the text.
type parser struct {
	scanner
	date       [3]int
	clock      [4]int
	dates      int // how many of date are filled
	clocks     int
	month      int // if it was named
	meridiem   int
	iso        bool
	sawNumber  bool
	zoneSign   int
	zoneHour   int
	zoneMinute int
}

// Parse is Date.parse, in time linear in the text. Like V8, it reads as much as
// it can in ISO form, and the rest by the loose rules that browsers share.
func Parse(text string) float64 {
	p := parser{scanner: scanner{rest: text}, date: [3]int{1, 1, 1}, meridiem: unset, zoneHour: unset, zoneMinute: unset}
	p.next()
	t, ok := p.isoForm()
	for p.sawNumber = p.dates > 0; ok && t.kind != end; t = p.next() {
		ok = p.loose(t)
	}
	if !ok || p.dates == 0 {
		return math.NaN()
	}
	return p.time()
}

// ParseTimestamp is a quicker Parse for the forms 2024-03-05T10:00:00Z and
// 2024-03-05T10:00:00.000Z alone. It may give up on any text.
func ParseTimestamp(text string) (ms float64, ok bool) {
	if n := len(text); n != 20 && (n != 24 || text[19] != '.') || text[13] != ':' || text[n-1] != 'Z' {
		return 0, false
	}
	t, err := time.Parse(time.RFC3339, text)
	return float64(t.UnixMilli()), err == nil
}

func (p *parser) addDate(n int) bool {
	if p.dates == len(p.date) {
		return false
	}
	p.date[p.dates] = n
	p.dates++
	return true
}

func (p *parser) addClock(n int) bool {
	if p.clocks == len(p.clock) {
		return false
	}
	p.clock[p.clocks] = n
	p.clocks++
	return true
}

// isoForm returns the first token that it has no use for.
func (p *parser) isoForm() (token, bool) {
	if p.ahead.isSign() {
		sign := p.next()
		year, ok := p.digits(6, 0, 999999)
		if !ok || year == 0 && sign.is('-') {
			return sign, true
		}
		p.addDate(sign.sign() * year)
	} else if year, ok := p.digits(4, 0, 9999); ok {
		p.addDate(year)
	} else {
		return p.next(), true
	}
	for _, most := range [...]int{12, 31} {
		if !p.skip('-') {
			break
		}
		n, ok := p.digits(2, 1, most)
		if !ok {
			return p.next(), true
		}
		p.addDate(n)
	}
	t := p.next()
	if t.kind == timeSeparator {
		p.iso = true
		return token{}, p.isoClock() && p.isoZone() && p.ahead.kind == end
	}
	p.iso = t.kind == end
	return t, true
}

func (p *parser) isoClock() bool {
	part := func(most int) bool {
		n, ok := p.digits(2, 0, most)
		return ok && p.addClock(n)
	}
	switch {
	case !part(24) || !p.skip(':') || !part(59):
		return false
	case !p.skip(':'):
		return true
	case !part(59):
		return false
	case !p.skip('.'):
		return true
	}
	fraction := p.next()
	return fraction.kind == number && (p.clock[0] < 24 || fraction.value == 0) && p.addClock(fraction.milliseconds())
}

func (p *parser) isoZone() (ok bool) {
	if p.ahead.isZ() {
		p.next()
		return true
	}
	if !p.ahead.isSign() {
		return true
	}
	p.zoneSign = p.next().sign()
	if n, ok := p.digits(4, 0, 2359); ok {
		p.zoneHour, p.zoneMinute = n/100, n%100
		return p.zoneMinute < 60
	}
	if p.zoneHour, ok = p.digits(2, 0, 23); !ok || !p.skip(':') {
		return false
	}
	p.zoneMinute, ok = p.digits(2, 0, 59)
	return ok
}

// loose takes one token, and reports whether the text can still be a date.
func (p *parser) loose(t token) bool {
	switch {
	case t.kind == number:
		p.sawNumber = true
		return p.looseNumber(t.value)
	case t.kind == meridiem && p.clocks > 0:
		p.meridiem = t.value
	case t.kind == monthName:
		p.month = t.value
		p.skip('-')
	case t.kind == zoneName && p.sawNumber:
		p.zoneSign, p.zoneHour, p.zoneMinute = -1, -t.value, 0
	case t.kind >= monthName:
		// Any word may lead, as a weekday does.
		return !p.sawNumber && p.ahead.kind != number
	case t.isSign() && (p.clocks > 0 || p.zoneHour == 0 && p.zoneMinute == 0):
		p.sawNumber, p.zoneSign = true, t.sign()
		return p.looseOffset()
	case t.isSign() || t.is(')'):
		return !p.sawNumber
	}
	return true
}

func (p *parser) looseNumber(n int) bool {
	fitsClock := (p.clocks == 1 || p.clocks == 2) && n < 60 || p.clocks == 3 && n < 1000
	switch {
	case p.skip(':'):
		if p.skip(':') {
			return p.clocks == 0 && p.addClock(n) && p.addClock(0)
		}
		p.skip('.')
		return p.addClock(n)
	case p.skip('.') && fitsClock:
		fraction := p.next()
		p.addClock(n)
		p.addClock(fraction.milliseconds())
		p.clocks = len(p.clock)
		return fraction.kind == number
	case p.zoneHour != unset && p.zoneMinute == unset && n < 60:
		p.zoneMinute = n
		return true
	case fitsClock:
		p.addClock(n)
		p.clocks = len(p.clock)
		return p.ahead.kind == end || p.ahead.kind == space || p.ahead.isZ() || p.ahead.isSign()
	}
	p.skip('-')
	return p.addDate(n)
}

// looseOffset reads the 1, 01, 130, 0130 or 01: after a sign.
func (p *parser) looseOffset() bool {
	var t token
	if p.ahead.kind == number {
		t = p.next()
	}
	switch {
	case p.ahead.is(':'):
		p.zoneHour, p.zoneMinute = t.value, unset
	case t.length == 1 || t.length == 2:
		p.zoneHour, p.zoneMinute = t.value, 0
	case t.length == 3 || t.length == 4:
		p.zoneHour, p.zoneMinute = t.value/100, t.value%100
	default:
		return false
	}
	return true
}

// calendar decides which of the numbers is which.
func (p *parser) calendar() (year, month, day int) {
	yearFirst := p.iso || p.date[0] < 1 || p.date[0] > 31
	switch {
	case p.month != 0 && yearFirst:
		year, month, day = p.date[0], p.month, p.date[1]
	case p.month != 0:
		day, month, year = p.date[0], p.month, p.date[1]
	case yearFirst:
		year, month, day = p.date[0], p.date[1], p.date[2]
	default:
		month, day, year = p.date[0], p.date[1], p.date[2]
	}
	if !p.iso && 0 <= year && year < 100 {
		year = 1950 + (year+50)%100
	}
	return year, month, day
}

func (p *parser) time() float64 {
	year, month, day := p.calendar()
	hour, minute, second, ms := p.clock[0], p.clock[1], p.clock[2], p.clock[3]
	if p.meridiem != unset {
		if hour > 12 {
			return math.NaN()
		}
		hour = hour%12 + p.meridiem
	}
	offset := float64(max(p.zoneHour, 0))*3600 + float64(max(p.zoneMinute, 0))*60
	validClock := hour < 24 && minute < 60 && second < 60 && ms < 1000 || hour == 24 && minute|second|ms == 0
	if month < 1 || month > 12 || day < 1 || day > 31 || !validClock || offset > math.MaxInt32 {
		return math.NaN()
	}
	seconds := float64(second) - float64(p.zoneSign)*offset
	return Clip(Fields{float64(year), float64(month - 1), float64(day), float64(hour), float64(minute), seconds, float64(ms)}.Join())
}
