// Package locale formats numbers and dates, and orders text, as Node does for
// en-US. What it cannot do exactly it refuses by name. It knows nothing of
// JavaScript's values: options come to it as text.
package locale

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/numtext"
)

// A Fault tells what kind of Error it is.
type Fault uint8

// The faults.
const (
	OutOfRange  Fault = iota // Node throws a RangeError too
	Conflict                 // Node throws a TypeError
	Unsupported              // Node would have accepted it
)

// An Error is a locale or an option that cannot be used.
type Error struct {
	Fault         Fault
	Message, Hint string
}

// Options holds the options that are not undefined. One for which IsFlag holds
// is "false" if its value was falsy.
type Options map[string]string

// IsFlag reports whether an option takes a boolean.
func IsFlag(option string) bool {
	return option == "hour12" || option == "numeric" || option == "useGrouping" || option == "ignorePunctuation"
}

// CheckTag accepts the names that Node takes for en-US.
func CheckTag(tag string) *Error {
	for _, known := range [...]string{"en-US", "en", "default", "und"} {
		if strings.EqualFold(tag, known) {
			return nil
		}
	}
	if tag == "" || strings.ContainsAny(tag, "_ ") {
		return &Error{OutOfRange, "Invalid language tag: " + diag.Clip(tag, 40), ""}
	}
	return &Error{Unsupported, fmt.Sprintf("The locale %s is not supported", diag.Clip(tag, 40)),
		`Use "en-US", or build the text from its parts.`}
}

// CheckTextTag accepts the locales whose order and letter cases are those of en-US.
func CheckTextTag(tag string) *Error {
	if len(tag) == len("en-GB") && strings.EqualFold(tag[:3], "en-") {
		return nil
	}
	return CheckTag(tag)
}

// A reader takes options apart, and keeps the first error.
type reader struct {
	options Options
	method  string
	err     *Error
}

func (r *reader) fail(fault Fault, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{Fault: fault, Message: fmt.Sprintf(format, args...)}
		if fault == Unsupported {
			r.err.Hint = "Leave the option out, or build the text from its parts."
		}
	}
}

// choice returns an option's value, or "". Supported and others list the legal
// values, divided by spaces.
func (r *reader) choice(name, supported, others string) string {
	value, given := r.options[name]
	switch {
	case !given || slices.Contains(strings.Fields(supported), value):
		return value
	case others == "*" || slices.Contains(strings.Fields(others), value):
		r.fail(Unsupported, "The option %s: %q is not supported", name, diag.Clip(value, 40))
	default:
		r.fail(OutOfRange, "Value %s out of range for %s options property %s", diag.Clip(value, 40), r.method, name)
	}
	return ""
}

// absent is the number of an option that was not given.
const absent = -1

func (r *reader) number(name string, least, most int) int {
	value, given := r.options[name]
	if !given {
		return absent
	}
	n := numtext.Parse(value)
	if !(float64(least) <= n && n <= float64(most)) {
		r.fail(OutOfRange, "%s value is out of range.", name)
		return absent
	}
	return int(math.Floor(n))
}

func (r *reader) flag(name string) (value, given bool) {
	text, given := r.options[name]
	return given && text != "false", given
}
