// Package loopback tells the names of this machine from all others. It looks
// nothing up, so no DNS record can pass for one.
package loopback

import (
	"net"
	"net/url"
	"strings"
)

// Host reports whether a host, with or without a port, is localhost or a
// loopback address.
func Host(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}
