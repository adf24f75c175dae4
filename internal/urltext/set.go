package urltext

import "strings"

// As the standard has it, a setter does nothing with a value that it cannot use.

func (u *URL) hasUserOrPort() bool { return u.Username != "" || u.Password != "" || u.Port != "" }

func (u *URL) takesUserAndPort() bool { return u.Hostname != "" && !u.isFile() }

// SetProtocol changes the scheme to another of its kind.
func (u *URL) SetProtocol(text string) {
	scheme, _ := cutScheme(u.join(u.clean(text), ":"))
	_, special := defaultPort(scheme)
	if scheme == "" || special != u.isSpecial() || scheme == "file" && u.hasUserOrPort() || u.isFile() && u.Hostname == "" {
		return
	}
	u.Scheme = scheme
	u.dropDefaultPort()
}

// SetUsername changes the user's name.
func (u *URL) SetUsername(text string) { u.setUserPart(&u.Username, text) }

// SetPassword changes the password.
func (u *URL) SetPassword(text string) { u.setUserPart(&u.Password, text) }

func (u *URL) setUserPart(part *string, text string) {
	if u.meter.Work(len(text) / 2); u.takesUserAndPort() {
		*part = u.encode(text, &userSet)
	}
}

// SetHost changes the host's name and, if the text has one, the port.
func (u *URL) SetHost(text string) { u.changeHost(text, true) }

// SetHostname changes the host's name.
func (u *URL) SetHostname(text string) { u.changeHost(text, false) }

func (u *URL) changeHost(text string, allowsPort bool) {
	text, _ = cutBefore(u.clean(text), u.slashes()+"?#")
	host, port, hasPort := cutPort(text)
	switch {
	case u.opaque:
	case u.isFile():
		u.setHost(text)
	case hasPort && !allowsPort, host == "" && (hasPort || u.isSpecial() || u.hasUserOrPort()):
	case host == "" && !u.hasHost && !strings.HasPrefix(u.Path, "//"): // Node's rule, not the standard's
	case u.setHost(host):
		u.setPort(leadingDigits(port))
	}
}

func leadingDigits(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
}

// SetPort changes the port, or removes it if the text is empty.
func (u *URL) SetPort(text string) {
	if text == "" {
		u.Port = ""
	} else if u.takesUserAndPort() {
		u.setPort(leadingDigits(u.clean(text)))
	}
}

// SetPath changes the path.
func (u *URL) SetPath(text string) {
	if !u.opaque {
		u.readPath(u.clean(text))
	}
}

// SetSearch changes the query, or removes it if the text is empty.
func (u *URL) SetSearch(text string) { u.Query = u.encodeQuery(u.marked("?", text)) }

// SetHash changes the fragment, or removes it if the text is empty.
func (u *URL) SetHash(text string) { u.Fragment = u.encode(u.marked("#", text), &fragmentSet) }

func (u *URL) marked(mark, text string) string {
	return u.join(when(text != "", mark), u.clean(strings.TrimPrefix(text, mark)))
}
