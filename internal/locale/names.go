package locale

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/locale/cldr"
)

// NameOptions lists the options that NewDisplayNames reads.
var NameOptions = OptionList{Names: []string{"localeMatcher", "style", "type", "fallback", "languageDisplay"}, InObject: true}

// DisplayNames is a way to name languages, scripts, regions or currencies.
type DisplayNames struct {
	locale                                 Locale
	style, kind, fallback, languageDisplay string
}

// NewDisplayNames reads the options of Intl.DisplayNames.
func NewDisplayNames(l Locale, options Options) (*DisplayNames, *Error) {
	r := newReader(l, options, "Intl.DisplayNames")
	n := &DisplayNames{locale: l, style: r.oneOf("style", "long,short,narrow")}
	n.kind = r.choice("type", "language,region,script,currency", "calendar,dateTimeField")
	if n.kind == "" && r.err == nil {
		r.err = &Error{Conflict, invalidArgument, `Give a type: new Intl.DisplayNames("en", { type: "region" }).`}
	}
	n.fallback = r.oneOf("fallback", "code,none")
	if display := r.oneOf("languageDisplay", "dialect,standard"); n.kind == "language" {
		n.languageDisplay = display
	}
	return n, r.err
}

// Settings is resolvedOptions.
func (n *DisplayNames) Settings() (s Settings) {
	s.words("locale", n.locale.tag, "style", n.style, "type", n.kind, "fallback", n.fallback, "languageDisplay", n.languageDisplay)
	return s
}

const invalidArgument = "invalid_argument"

// codeShapes is keyed by type. A language's groups are its language, script, region and variants.
var codeShapes = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"language": regexp.MustCompile(`^([a-z]{2,3}|[a-z]{5,8})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?((?:-[a-z\d]{5,8}|-\d[a-z\d]{3})*)$`),
		"region":   regexp.MustCompile(`^([a-z]{2}|\d{3})$`),
		"script":   regexp.MustCompile(`^[a-z]{4}$`),
		"currency": regexp.MustCompile(`^[a-z]{3}$`),
	}
})

var sampleCodes = map[string]string{"language": "pt-BR", "region": "US", "script": "Latn", "currency": "USD"}

// formerRegions has the outdated codes that Node names on their own, and in full only.
const formerRegions = "AN,BU,CS,DD,DY,FX,HV,NH,RH,SU,TP,UK,VD,YD,YU,ZR"

// Of returns the name of a code, or "" for undefined.
func (n *DisplayNames) Of(code string) (string, *Error) {
	groups := codeShapes()[n.kind].FindStringSubmatch(smallASCII(code))
	if groups == nil {
		return "", &Error{OutOfRange, invalidArgument, "Give the code of a " + n.kind + `, such as "` + sampleCodes[n.kind] + `".`}
	}
	switch names := n.locale.tables.Names(); n.kind {
	case "region":
		if among(code, formerRegions) {
			successor, _, _ := strings.Cut(cldr.CodeAliases().Regions[code], " ")
			return names.Regions[successor], nil
		}
		return n.orCode(n.find(names.Regions, code), code), nil
	case "script":
		return n.orCode(n.find(names.Scripts, code), code), nil
	case "currency":
		return n.orCode(n.locale.tables.Currencies()[strings.ToUpper(code)].Name, code), nil
	}
	tag, ok := currentTag(groups[1], groups[2], groups[3])
	if !ok || groups[4] != "" {
		return "", &Error{Unsupported, "The name of the language " + diag.Clip(code, 40) + " is not supported", "Give a language, with at most a script and a region of today."}
	}
	return n.language(tag), nil
}

func (n *DisplayNames) find(names map[string]string, code string) string {
	if n.style == "long" {
		return names[code]
	}
	return cmp.Or(names[code+"/short"], names[code])
}

func (n *DisplayNames) orCode(name, code string) string {
	if n.fallback == "code" {
		return cmp.Or(name, code)
	}
	return name
}

// currentTag takes codes in small letters, and replaces the outdated ones. It
// gives up where a replacement rests on more than the code itself.
func currentTag(language, script, region string) (Identifier, bool) {
	aliases := cldr.CodeAliases()
	if script != "" {
		script = strings.ToUpper(script[:1]) + script[1:]
	}
	region = strings.ToUpper(region)
	t := Identifier{language, cmp.Or(aliases.Scripts[script], script), cmp.Or(aliases.Regions[region], region)}
	for code := range strings.SplitSeq(aliases.Languages[language], "-") {
		switch {
		case code != strings.ToUpper(code) && len(code) == 4:
			t.Script = cmp.Or(t.Script, code)
		case code != strings.ToUpper(code):
			t.Language = code
		default:
			t.Region = cmp.Or(t.Region, code)
		}
	}
	return t, t.Language != "und" && t.Language != "sgn" && !strings.Contains(t.Region, " ")
}

func (n *DisplayNames) language(t Identifier) string {
	names := n.locale.tables.Names()
	if dialect := n.find(names.Languages, t.String()); dialect != "" && n.languageDisplay == "dialect" {
		return dialect
	}
	name := n.orCode(n.find(names.Languages, t.Language), t.Language)
	script, region := n.orCode(n.find(names.Scripts, t.Script), t.Script), n.orCode(n.find(names.Regions, t.Region), t.Region)
	details := script + region
	switch {
	case name == "" || script == "" && t.Script != "" || region == "" && t.Region != "":
		return ""
	case details == "":
		return name
	case script != "" && region != "":
		details = substitute(names.Separator, script, region)
	}
	// Within the pattern's parentheses, others of that kind become brackets.
	if strings.Contains(names.Qualified, "（") {
		details = strings.ReplaceAll(strings.ReplaceAll(details, "（", "［"), "）", "］")
	} else {
		details = strings.ReplaceAll(strings.ReplaceAll(details, "(", "["), ")", "]")
	}
	return substitute(names.Qualified, name, details)
}
