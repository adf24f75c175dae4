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
	parts := strings.Split(strings.ToLower(name), "/")
	for i, part := range parts {
		// Some file systems ignore letter case, a final dot or space, and a
		// stream's name after a colon. On the others a colon is part of the name.
		beforeStream, _, _ := strings.Cut(part, ":")
		for _, form := range []string{part, beforeStream} {
			form = strings.TrimRight(form, ". ")
			if slices.Contains(sensitiveNames, form) || isEnvironment(form) || i == len(parts)-1 && isPrivateKey(form) {
				return true
			}
		}
	}
	return false
}

func isEnvironment(name string) bool {
	return name == ".env" || strings.HasPrefix(name, ".env.") && !slices.Contains(exampleWords, path.Ext(name)[1:])
}

func isPrivateKey(name string) bool {
	extension := path.Ext(name)
	return slices.Contains(keyExtensions, extension) ||
		extension != ".pub" && slices.ContainsFunc(keyPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
