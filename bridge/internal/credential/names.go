package credential

import (
	"os"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/internal/lazy"
)

// minBytes is the size from which a value does not turn up in data by chance.
const minBytes = 12

var (
	credentialWord = lazy.Regexp(`^(\w*(token|secret|password|passwd|passphrase|credential)s?` +
		`|\w*(keys?|pass|pwd)|pw|pat|auth|authorization|authentication|bearer|cookies?|creds|jwt|sig|signature|sessionid|sessid|phpsessid)\d*$`)
	// plainWord matches the words that only end like a credential.
	plainWord = lazy.Regexp(`^((mon|don|tur|hoc|joc|whis|hot|val|pub)keys?|(by|com|sur|over|multi)pass)$`)
	// dataKey matches the names of keys that find data, and guard none.
	dataKey = lazy.Regexp(`(?i)(sort|partition|range|primary|foreign|cache|routing|object|project|space|issue|public)[_.-]?keys?$`)
	// aboutWords end a name that only says something about a credential, as in TOKEN_URL.
	aboutWords = []string{
		"url", "uri", "endpoint", "host", "domain", "server", "issuer", "audience", "region", "scope", "scopes",
		"type", "mode", "method", "scheme", "provider", "algorithm", "name", "user", "username", "email",
		"prefix", "profile", "vault", "env", "enabled", "disabled", "required",
	}
	pathWords = []string{"file", "path", "dir", "directory", "folder"}
	// parameterNames are those of a credential in a URL's query alone.
	parameterNames = []string{"code", "appid"}
)

func isCredential(name string) bool {
	words := naming.Words(name)
	isSessionID := strings.HasSuffix(strings.Join(words, ""), "sessionid")
	return (isSessionID || slices.ContainsFunc(words, isCredentialWord)) && words[0] != "no" && !slices.Contains(aboutWords, words[len(words)-1])
}

func isCredentialWord(word string) bool {
	return credentialWord().MatchString(word) && !plainWord().MatchString(word)
}

// whose matches a name such as TOKEN_USER, which may hold a user's token or a token's user.
var whose = lazy.Regexp(`(?i)^(.+)[_-](user|server|vault|env|profile)$`)

func isSomeonesCredential(name, value string) bool {
	groups := whose().FindStringSubmatch(name)
	return groups != nil && isCredential(groups[1]) && segment().FindString(value) == value && looksRandom(value)
}

// holdsHeaders reports whether a name is like --header or API_HEADERS.
func holdsHeaders(name string) bool {
	words := naming.Words(name)
	return name == "-H" || slices.Contains(words, "header") || slices.Contains(words, "headers")
}

var (
	number = lazy.Regexp(`^-?\d+(\.\d+)?$`)
	path   = lazy.Regexp(`^(~|\.{1,2}|[A-Za-z]:)?[/\\]|^[\w./\\ -]+\.(json|pem|key|p8|p12|txt|toml|ya?ml|env)$`)
	// knownHeader matches the value in AUTH_HEADER=Authorization.
	knownHeader = lazy.Regexp(`(?i)^(authorization|x(-[a-z]+)+)$`)
	// random matches base64, which begins with a slash once in 64 times.
	random = lazy.Regexp(`^/[A-Za-z0-9+/]*([A-Z][a-z/]*[0-9+]|[0-9+][a-z/]*[A-Z])[A-Za-z0-9+/]*=*$`)
)

// couldBeData reports whether masking the value everywhere could spoil a result.
func couldBeData(name, value string) bool {
	if len(value) < minBytes || number().MatchString(value) {
		return true
	}
	if dataKey().MatchString(name) && !looksRandom(value) || holdsHeaders(name) && knownHeader().MatchString(value) {
		return true
	}
	if random().MatchString(value) {
		_, err := os.Stat(value)
		return err == nil
	}
	words := naming.Words(name)
	return path().MatchString(value) || len(words) > 0 && slices.Contains(pathWords, words[len(words)-1])
}
