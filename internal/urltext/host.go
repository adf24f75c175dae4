package urltext

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// longestInternational bounds a name that needs Punycode, which takes quadratic
// time. The DNS itself allows 253 characters.
const longestInternational = 2048

const notInHosts = "\x00\t\n\r #/:<>?@[\\]^|"

var domains = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.Transitional(false),
	idna.StrictDomainName(false), idna.CheckHyphens(false), idna.VerifyDNSLength(false))

func (u *URL) setHost(text string) bool {
	ok := true
	switch {
	case text == "":
	case text[0] == '[':
		text, ok = parseIPv6(text)
	case u.isSpecial():
		if text, ok = u.parseDomain(text); u.isFile() && text == "localhost" {
			text = ""
		}
	default:
		text, ok = u.encode(text, &controlSet), !strings.ContainsAny(text, notInHosts)
	}
	if ok {
		u.Hostname, u.hasHost = text, true
	}
	return ok
}

func (u *URL) parseDomain(text string) (string, bool) {
	text = Unescape(u.meter, text, '+')
	u.meter.Alloc(len(text))
	international := strings.ContainsFunc(text, func(c rune) bool { return c >= utf8.RuneSelf })
	if !international {
		text = strings.ToLower(text)
	}
	if international || strings.Contains(text, "xn--") {
		if len(text) > longestInternational || !utf8.ValidString(text) {
			return "", false
		}
		u.meter.Work(100 + len(text)*(16+len(text)/8))
		u.meter.Alloc(64 * len(text))
		var err error
		if text, err = domains.ToASCII(text); err != nil || text == "" {
			return "", false
		}
	}
	if strings.ContainsAny(text, notInHosts+"%\x7f") || strings.ContainsFunc(text, func(c rune) bool { return c < ' ' }) {
		return "", false
	}
	name := strings.TrimSuffix(text, ".")
	if last := name[strings.LastIndexByte(name, '.')+1:]; last != "" && isDigit(last[0]) && looksNumeric(last) {
		return parseIPv4(name)
	}
	return text, true
}

func looksNumeric(label string) bool {
	if digits, ok := strings.CutPrefix(label, "0x"); ok {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

// parseIPv4 takes one to four numbers, of which the last fills the bytes left.
func parseIPv4(text string) (string, bool) {
	parts := strings.SplitN(text, ".", 4)
	var address uint32
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := parseIPv4Number(part, bits)
		if err != nil {
			return "", false
		}
		address |= uint32(n) << (32 - 8*i - bits)
	}
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, address))).String(), true
}

func parseIPv4Number(text string, bits int) (uint64, error) {
	switch {
	case text == "0x":
		return 0, nil
	case !looksNumeric(text):
		return 0, errors.ErrUnsupported
	}
	return strconv.ParseUint(text, 0, bits)
}

func parseIPv6(text string) (string, bool) {
	const longest = len("[ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255]")
	inner, closed := strings.CutSuffix(text[1:], "]")
	if !closed || len(text) > longest {
		return "", false
	}
	address, err := netip.ParseAddr(inner)
	if err != nil || !address.Is6() || address.Zone() != "" {
		return "", false
	}
	if b := address.As16(); address.Is4In6() {
		return fmt.Sprintf("[::ffff:%x:%x]", binary.BigEndian.Uint16(b[12:]), binary.BigEndian.Uint16(b[14:])), true
	}
	return "[" + address.String() + "]", true
}
