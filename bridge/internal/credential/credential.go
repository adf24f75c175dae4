// Package credential finds the credentials in what a source is configured with: its
// environment, its arguments, its headers and its URLs. It goes by names, and masks nothing.
package credential

import (
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/internal/lazy"
)

// A Config is what a source is handed.
type Config struct {
	Env, Headers map[string]string
	Args, URLs   []string
	ClientSecret string
}

// In returns the credentials of the source of that name.
func In(source string, c Config) []bridge.Credential {
	f := finder{prefix: naming.Prefix(source)}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		f.named(name, c.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		f.named(name, c.Headers[name], strings.ToLower(name), http.CanonicalHeaderKey(name))
	}
	for i, arg := range c.Args {
		if i > 0 && flag().MatchString(c.Args[i-1]) && !strings.HasPrefix(arg, "--") {
			f.named(c.Args[i-1], arg)
		}
		if i > 1 && holdsHeaders(c.Args[i-2]) && headerName().MatchString(c.Args[i-1]) && !flag().MatchString(arg) { // -H NAME VALUE
			f.named(c.Args[i-1], arg)
		}
		f.pair(arg)
		f.oracle("", arg)
		f.within(arg)
	}
	for _, address := range c.URLs {
		f.within(address)
		f.inPaths(address, true)
	}
	f.add("client_secret", c.ClientSecret)
	return f.found
}

var (
	headerName = lazy.Regexp(`^\w[\w-]*$`)
	flag       = lazy.Regexp(`^--?\w[\w.-]*$`)
	// loginFlag takes USER:PASSWORD, as curl's does.
	loginFlag = lazy.Regexp(`^(-u|--user|--login)$`)
	// wholePair matches an argument such as --token=x, TOKEN=x or "Authorization: Bearer x".
	wholePair = lazy.Regexp(`(?s)^(-{0,2}\w[\w.-]*)(?:=|: ?)(.+)$`)
	// innerPair matches each pair of a connection string or of a shell's command.
	innerPair = lazy.Regexp(`(?:(--\w[\w.-]*) +|(-{0,2}\w[\w.-]*) ?= ?)("[^"]*"|'[^']*'|[^\s;&"'-][^\s;&"']*)`)
	// innerHeader matches a header in a shell's command.
	innerHeader = lazy.Regexp(`["']([\w-]+): ?([^"']+)["']`)
	// userInfo takes a password to the last @ before the path, as parsers of URLs do,
	// or else one with a slash that cannot be a port and a path.
	userInfo = lazy.Regexp(`(\w+)://([^\s:/@]*)(?::([^\s/]*|\d*[^\s/\d][^\s@]*))?@`)
	// dsn matches the address of a database as Go's driver for MySQL takes it.
	dsn = lazy.Regexp(`([\w.-]+):(\S+)@(?:tcp|unix)\(`)
	// oracleLogin matches USER/PASSWORD@DATABASE. As OWNER/REPOSITORY@VERSION looks the same, it
	// needs JDBC's prefix, or else a name that connectionName matches.
	oracleLogin    = lazy.Regexp(`^(jdbc:oracle:\w+:)?([\w.$#-]+)/"?(\S+?)"?@[^@]+$`)
	connectionName = lazy.Regexp(`(?i)oracle|^ora_|conn|dsn|(^|[_-])(db|database)($|[_-])`)
	parameter      = lazy.Regexp(`[?&]([\w.%-]+)=([^\s&#"']+)`)
	// withScheme matches the value of a header such as Authorization.
	withScheme = lazy.Regexp(`(?i)^(bearer|basic|token|bot|api-?key|key|ssws|oauth|[\w-]+-(?:key|token)) +(\S+)$`)
	// onlyScheme matches what innerPair takes of Authorization=Bearer x.
	onlyScheme = lazy.Regexp(`^(Bearer|Basic)$`)
)

type finder struct {
	prefix string
	found  []bridge.Credential
}

// pair takes a text that may be a name and its value.
func (f *finder) pair(text string) {
	if pair := wholePair().FindStringSubmatch(strings.TrimSpace(text)); pair != nil {
		f.named(pair[1], pair[2])
	}
}

// named takes a value whose name may say that it is a credential. The name may have other spellings.
func (f *finder) named(name, value string, spellings ...string) {
	value = strings.TrimSpace(value)
	switch scheme := withScheme().FindStringSubmatch(value); {
	case scheme != nil && (isCredential(name) || strings.EqualFold(scheme[1], "bearer")):
		f.add(name, scheme[2], scheme[1])
		pair, _ := base64.StdEncoding.DecodeString(scheme[2])
		if user, password, ok := strings.Cut(string(pair), ":"); ok && strings.EqualFold(scheme[1], "basic") {
			f.add(name, password, user)
		}
	case strings.EqualFold(name, "cookie"):
		for cookie := range strings.SplitSeq(value, ";") {
			key, content, _ := strings.Cut(strings.TrimSpace(cookie), "=")
			f.add(key, content)
		}
		f.add(name, value, spellings...)
	case loginFlag().MatchString(name) && strings.Contains(value, ":"):
		user, password, _ := strings.Cut(value, ":")
		f.add(name, password, user)
	case isCredential(name) && !onlyScheme().MatchString(value), isSomeonesCredential(name, value):
		f.add(name, value, spellings...)
		for _, part := range strings.FieldsFunc(value, isIn(",;: ")) { // a list of keys, or USER:KEY
			if len(part) >= minBytes && headerName().MatchString(part) && looksRandom(part) {
				f.add(name, part)
			}
		}
	}
	f.oracle(name, value)
	if holdsHeaders(name) {
		for _, header := range strings.FieldsFunc(value, isIn(",\n")) {
			f.pair(header)
		}
	}
	f.within(value)
}

func (f *finder) oracle(name, value string) {
	if login := oracleLogin().FindStringSubmatch(value); login != nil && (login[1] != "" || connectionName().MatchString(name)) {
		f.add(urlPassword, login[3], login[2]+"/")
	}
}

func isIn(set string) func(rune) bool {
	return func(r rune) bool { return strings.ContainsRune(set, r) }
}

// member takes a value of JSON. The elements of a list have its name.
func (f *finder) member(name string, value gjson.Result) {
	if !value.IsArray() {
		f.named(name, value.String())
		return
	}
	for _, element := range value.Array() {
		f.member(name, element)
	}
}

// within takes the credentials that a value holds: in JSON, in URLs and in pairs.
func (f *finder) within(text string) {
	if whole := gjson.Parse(text); whole.Type == gjson.JSON && gjson.Valid(text) {
		for key, value := range whole.ForEach {
			f.member(key.Str, value)
		}
		return
	}
	f.inPaths(text, false)
	for _, groups := range dsn().FindAllStringSubmatch(text, -1) {
		f.add(urlPassword, groups[2], groups[1])
	}
	for _, groups := range userInfo().FindAllStringSubmatch(text, -1) {
		f.login(groups[1], groups[2], groups[3])
	}
	for _, groups := range parameter().FindAllStringSubmatch(text, -1) {
		name, value := decoded(groups[1]), decoded(groups[2])
		if isCredential(name) || slices.Contains(parameterNames, strings.ToLower(name)) && len(value) >= minBytes {
			f.add(name, value)
		}
	}
	for _, groups := range innerPair().FindAllStringSubmatch(parameter().ReplaceAllString(text, " "), -1) {
		f.named(groups[1]+groups[2], strings.Trim(groups[3], `"'`))
	}
	for _, groups := range innerHeader().FindAllStringSubmatch(text, -1) {
		f.named(groups[1], groups[2])
	}
}

// urlPassword names a URL's password, and is a word that no data has.
const urlPassword = "url_password"

// login takes what a URL has before its host.
func (f *finder) login(scheme, user, password string) {
	isWeb := strings.HasPrefix(scheme, "http")
	user, password = decoded(user), decoded(password)
	if password == "" && isWeb && len(user) >= minBytes { // the user is a token
		f.add(urlPassword, user)
	}
	f.add(urlPassword, password, "://"+user)
	if isWeb {
		f.add(urlPassword, base64.StdEncoding.EncodeToString([]byte(user+":"+password)), "Basic")
	}
}

func decoded(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

var notInName = lazy.Regexp(`[^\w.-]`)

// add lists a credential. One that could as well be data is known only after its name, or one of also.
func (f *finder) add(name, value string, also ...string) {
	c := bridge.Credential{Name: f.prefix + notInName().ReplaceAllString(strings.TrimLeft(name, "-"), "_"), Value: value}
	if couldBeData(name, value) {
		c.After = slices.Compact(append([]string{name}, also...))
	}
	isListed := slices.ContainsFunc(f.found, func(other bridge.Credential) bool { return other.Name == c.Name && other.Value == value })
	if value != "" && !isListed {
		f.found = append(f.found, c)
	}
}
