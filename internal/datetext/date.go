// Package datetext does the calendar arithmetic of Date, and reads and writes
// dates as Node does. A time is milliseconds since 1970, or NaN; the only time
// zone is UTC. It reads no clock.
package datetext

import (
	"math"
	"strconv"
	"time"
)

// The indexes of Fields.
const (
	Year  = iota
	Month // from 0
	Day
	Hour
	Minute
	Second
	Millisecond
)

// Fields are the parts of a time. One that is out of its range carries over.
type Fields [7]float64

const (
	msPerDay = 86_400_000
	maxTime  = 8.64e15
)

// Clip returns t as a Date holds it.
func Clip(t float64) float64 {
	if math.Abs(t) <= maxTime {
		return math.Trunc(t) + 0
	}
	return math.NaN()
}

// Time returns a valid time as Go's.
func Time(t float64) time.Time { return time.UnixMilli(int64(t)).UTC() }

// Split returns the parts of a valid time.
func Split(t float64) Fields {
	at := Time(t)
	year, month, day := at.Date()
	hour, minute, second := at.Clock()
	return Fields{float64(year), float64(month - 1), float64(day), float64(hour), float64(minute), float64(second), float64(at.Nanosecond() / 1e6)}
}

// Join returns the time that f names, not yet clipped.
func (f Fields) Join() float64 {
	for i := range f {
		f[i] = math.Trunc(f[i])
	}
	if !(math.Abs(f[Year]) <= 1e6 && math.Abs(f[Month]) <= 1e7) {
		return math.NaN()
	}
	first := time.Date(int(f[Year]), time.Month(f[Month]+1), 1, 0, 0, 0, 0, time.UTC).Unix() / (msPerDay / 1000)
	// The conversions keep each product from being fused with the sum.
	clock := float64(f[Hour]*3_600_000) + float64(f[Minute]*60_000) + float64(f[Second]*1000) + f[Millisecond]
	return float64((float64(first-1)+f[Day])*msPerDay) + clock
}

func padded(dst []byte, n, width int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	for limit := 10; width > 1; width, limit = width-1, limit*10 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

// ISO is toISOString, for a valid time.
func ISO(t float64) string {
	at := Time(t)
	year, month, day := at.Date()
	hour, minute, second := at.Clock()
	text := make([]byte, 0, 32)
	switch {
	case year < 0:
		text = padded(text, year, 6)
	case year > 9999:
		text = padded(append(text, '+'), year, 6)
	default:
		text = padded(text, year, 4)
	}
	for i, n := range [...]int{int(month), day, hour, minute, second} {
		text = append(text, "--T::"[i], byte('0'+n/10), byte('0'+n%10))
	}
	return string(append(padded(append(text, '.'), at.Nanosecond()/1e6, 3), 'Z'))
}

// DateText is toDateString, for a valid time.
func DateText(t float64) string {
	at := Time(t)
	return string(padded(at.AppendFormat(nil, "Mon Jan 02 "), at.Year(), 4))
}

// TimeText is toTimeString, for a valid time.
func TimeText(t float64) string {
	return Time(t).Format(time.TimeOnly) + " GMT+0000 (Coordinated Universal Time)"
}

// Text is toString, for a valid time.
func Text(t float64) string { return DateText(t) + " " + TimeText(t) }

// UTCText is toUTCString, for a valid time.
func UTCText(t float64) string {
	at := Time(t)
	return string(at.AppendFormat(padded(at.AppendFormat(nil, "Mon, 02 Jan "), at.Year(), 4), " 15:04:05 GMT"))
}
