// Package urltext reads, changes and writes URLs by the WHATWG standard, as
// Node does. Its work is linear in the text and goes through a meter. It knows
// nothing of JavaScript's values, and reaches no network.
package urltext

import (
	"strconv"
	"strings"

	"github.com/codemode/codemode/internal/meter"
)

// MaxLength is how many bytes of text a caller may pass at once: the meter
// cannot stop the work on one text.
const MaxLength = 1 << 20

// A URL holds its parts as they are written out.
type URL struct {
	Scheme, Username, Password, Hostname, Port, Path string
	// Query and Fragment begin with their marks, or are empty if absent.
	Query, Fragment string

	hasHost bool
	opaque  bool // the path is one text, as in mailto:
	meter   *meter.Meter
}

// defaultPort also tells the special schemes from the others.
func defaultPort(scheme string) (port string, special bool) {
	switch scheme {
	case "http", "ws":
		return "80", true
	case "https", "wss":
		return "443", true
	case "ftp":
		return "21", true
	}
	return "", scheme == "file"
}

func (u *URL) isSpecial() bool {
	_, special := defaultPort(u.Scheme)
	return special
}

func (u *URL) isFile() bool { return u.Scheme == "file" }

func (u *URL) slashes() string {
	if u.isSpecial() {
		return `/\`
	}
	return "/"
}

func (u *URL) cutSlash(text string) (string, bool) {
	if text != "" && (text[0] == '/' || text[0] == '\\' && u.isSpecial()) {
		return text[1:], true
	}
	return text, false
}

// cutBefore splits text before the first of the marks, or at its end.
func cutBefore(text, marks string) (before, rest string) {
	if i := strings.IndexAny(text, marks); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// Parse reads UTF-8 text against a base, which may be nil.
func Parse(m *meter.Meter, text string, base *URL) (u URL, ok bool) {
	u.meter = m
	text = strings.TrimFunc(u.clean(text), func(c rune) bool { return c <= ' ' })
	text, fragment := cutBefore(text, "#")
	text, query := cutBefore(text, "?")
	if u.Scheme, text = cutScheme(text); u.Scheme == "" {
		if base == nil || base.opaque && (text != "" || query != "" || fragment == "") {
			return u, false
		}
		u.Scheme = base.Scheme
	} else if base != nil && (base.Scheme != u.Scheme || !u.isSpecial()) {
		base = nil
	}
	switch {
	case base != nil && text == "":
		u = *base
	case base == nil && !u.isSpecial() && !strings.HasPrefix(text, "/"):
		u.opaque, u.Path = true, u.encode(text, &controlSet)
		if path, ok := strings.CutSuffix(u.Path, " "); ok {
			u.Path = path + "%20"
		}
	case !u.readHierarchy(text, base):
		return u, false
	}
	if query != "" {
		u.Query = u.encodeQuery(query)
	}
	u.Fragment = u.encode(fragment, &fragmentSet)
	return u, true
}

// clean charges for reading the text, and drops its tabs and line ends.
func (u *URL) clean(text string) string {
	u.meter.Work(10 + len(text)/2)
	if !strings.ContainsAny(text, "\t\n\r") {
		return text
	}
	u.meter.Alloc(len(text))
	return strings.Map(func(c rune) rune {
		if c == '\t' || c == '\n' || c == '\r' {
			return -1
		}
		return c
	}, text)
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

func cutScheme(text string) (scheme, rest string) {
	for i := range len(text) {
		switch c := text[i]; {
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		case i > 0 && c == ':':
			return strings.ToLower(text[:i]), text[i+1:]
		default:
			return "", text
		}
	}
	return "", text
}

// readHierarchy reads what stands between the scheme and the query.
func (u *URL) readHierarchy(text string, base *URL) bool {
	path, rooted := u.cutSlash(text)
	afterTwo, twoSlashes := u.cutSlash(path)
	switch {
	case u.isFile() && twoSlashes:
		if host, rest := cutBefore(afterTwo, u.slashes()); isDrive(host) {
			u.hasHost, text = true, afterTwo
		} else if text = rest; !u.setHost(host) {
			return false
		}
	case !u.isFile() && u.isSpecial() && (twoSlashes || base == nil):
		afterTwo = strings.TrimLeft(text, u.slashes())
		fallthrough
	case twoSlashes:
		var authority string
		if authority, text = cutBefore(afterTwo, u.slashes()); !u.readAuthority(authority) {
			return false
		}
	case base == nil:
		u.hasHost = u.isFile()
	default:
		u.Username, u.Password, u.Hostname, u.Port, u.hasHost = base.Username, base.Password, base.Hostname, base.Port, base.hasHost
		u.Path = u.resolve(base.directory(path, rooted), path)
		return true
	}
	u.readPath(text)
	return true
}

func (u *URL) readAuthority(text string) bool {
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		name, password, _ := strings.Cut(text[:at], ":")
		u.Username, u.Password = u.encode(name, &userSet), u.encode(password, &userSet)
		if text = text[at+1:]; text == "" {
			return false
		}
	}
	host, port, hasPort := cutPort(text)
	return (host != "" || !hasPort && !u.isSpecial()) && u.setHost(host) && (port == "" || u.setPort(port))
}

func cutPort(text string) (host, port string, found bool) {
	inBrackets := false
	for i := range len(text) {
		switch text[i] {
		case '[', ']':
			inBrackets = text[i] == '['
		case ':':
			if !inBrackets {
				return text[:i], text[i+1:], true
			}
		}
	}
	return text, "", false
}

func (u *URL) setPort(digits string) bool {
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return false
	}
	u.Port = strconv.Itoa(int(n))
	u.dropDefaultPort()
	return true
}

func (u *URL) dropDefaultPort() {
	if port, _ := defaultPort(u.Scheme); u.Port == port {
		u.Port = ""
	}
}

// join is strings.Join with no separator, charged.
func (u *URL) join(parts ...string) string {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	u.meter.Alloc(size)
	u.meter.Scan(size)
	return strings.Join(parts, "")
}

// when returns the mark if the part that it belongs to is there.
func when(present bool, mark string) string {
	if present {
		return mark
	}
	return ""
}

// Href returns the whole URL.
func (u *URL) Href() string {
	return u.join(u.Scheme, ":", when(u.hasHost, "//"),
		u.Username, when(u.Password != "", ":"), u.Password, when(u.Username != "" || u.Password != "", "@"),
		u.Hostname, when(u.Port != "", ":"), u.Port,
		when(!u.hasHost && !u.opaque && strings.HasPrefix(u.Path, "//"), "/."), u.Path, u.Query, u.Fragment)
}

// Protocol returns the scheme and its colon.
func (u *URL) Protocol() string { return u.join(u.Scheme, ":") }

// Host returns the host's name, with the port if there is one.
func (u *URL) Host() string { return u.join(u.Hostname, when(u.Port != "", ":"), u.Port) }

// Search returns the query, unless that is a bare mark.
func (u *URL) Search() string { return when(len(u.Query) > 1, u.Query) }

// Hash returns the fragment, unless that is a bare mark.
func (u *URL) Hash() string { return when(len(u.Fragment) > 1, u.Fragment) }

// Origin returns the scheme and the host, or "null".
func (u *URL) Origin() string {
	if u.Scheme == "blob" && len(u.Path) <= MaxLength {
		if inner, ok := Parse(u.meter, u.Path, nil); ok && (inner.Scheme == "http" || inner.Scheme == "https") {
			return inner.Origin()
		}
	}
	if !u.isSpecial() || u.isFile() {
		return "null"
	}
	return u.join(u.Scheme, "://", u.Host())
}
