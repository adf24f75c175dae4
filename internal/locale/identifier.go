package locale

import (
	"strings"

	"github.com/codemode/codemode/internal/diag"
)

// IdentifierOptions lists the options that NewIdentifier reads.
var IdentifierOptions = OptionList{Names: []string{
	"language", "script", "region", "calendar", "collation", "firstDayOfWeek", "hourCycle", "caseFirst", "numeric", "numberingSystem",
}}

// An Identifier is the tag of any locale, with or without tables, in its canonical
// form. Its script and its region may be empty.
type Identifier struct{ Language, Script, Region string }

func (id Identifier) String() string {
	return strings.TrimSuffix(strings.Replace(id.Language+"-"+id.Script+"-"+id.Region, "--", "-", 1), "-")
}

// NewIdentifier reads the arguments of Intl.Locale.
func NewIdentifier(tag string, options Options) (Identifier, *Error) {
	small := smallASCII(tag)
	if !wellFormed().MatchString(small) {
		return Identifier{}, malformedIdentifier()
	}
	unsupported := &Error{Unsupported, "The tag " + diag.Clip(tag, 40) + " is not supported here", "Give a language, with at most a script and a region of today."}
	groups := codeShapes()["language"].FindStringSubmatch(small)
	if groups == nil || groups[4] != "" {
		return Identifier{}, unsupported
	}
	t, ok := currentTag(groups[1], groups[2], groups[3])
	if !ok {
		return Identifier{}, unsupported
	}
	if len(options) > 0 {
		return withOptions(t, options)
	}
	return t, nil
}

// withOptions replaces the parts of a tag that the options name.
func withOptions(t Identifier, options Options) (Identifier, *Error) {
	parts := map[string]*string{"language": &t.Language, "script": &t.Script, "region": &t.Region}
	for _, name := range IdentifierOptions.Names {
		value, given := options[name]
		switch {
		case !given:
		case parts[name] == nil:
			return Identifier{}, &Error{Unsupported, "The option " + name + " of Intl.Locale is not supported", "Give it to the formatter instead."}
		case strings.Contains(value, "-") || !codeShapes()[name].MatchString(smallASCII(value)):
			return Identifier{}, malformedIdentifier()
		default:
			*parts[name] = value
		}
	}
	return NewIdentifier(t.String(), nil)
}

func malformedIdentifier() *Error {
	return &Error{OutOfRange, "Incorrect locale information provided", tagCure}
}
