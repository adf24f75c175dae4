package naming

import (
	"strings"

	"github.com/codemode/codemode/internal/lazy"
)

var word = lazy.Regexp(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

// Words returns those of a name such as apiKey, X-Api-Key or API_KEY, in lower case.
func Words(name string) []string {
	words := word().FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}
