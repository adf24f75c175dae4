package paths

import (
	"path"
	"slices"
	"strings"
)

var (
	sensitiveNames = []string{".ssh", ".aws", ".gnupg", ".git", ".netrc", "_netrc", ".npmrc", ".pypirc", ".git-credentials"}
	keyPrefixes    = []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	keyExtensions  = []string{".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore"}
	exampleWords   = []string{"example", "sample", "template", "dist"}
)

// Sensitive reports whether a path, written with slashes, names credentials or
// lies in a folder of them.
func Sensitive(name string) bool {
	var last string
	for part := range strings.SplitSeq(strings.ToLower(name), "/") {
		// Some file systems ignore letter case, a final dot or space, and a
		// stream's name after a colon.
		part, _, _ = strings.Cut(part, ":")
		last = strings.TrimRight(part, ". ")
		if slices.Contains(sensitiveNames, last) || isEnvironment(last) {
			return true
		}
	}
	return isPrivateKey(last)
}

func isEnvironment(name string) bool {
	return name == ".env" || strings.HasPrefix(name, ".env.") && !slices.Contains(exampleWords, path.Ext(name)[1:])
}

func isPrivateKey(name string) bool {
	extension := path.Ext(name)
	return slices.Contains(keyExtensions, extension) ||
		extension != ".pub" && slices.ContainsFunc(keyPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
