package child

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/codemode/codemode/internal/lazy"
)

// isBatch is true of a script, such as npx.cmd, that Windows runs through cmd.exe.
func isBatch(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

// beforeQuote matches the backslashes that a program would take to escape a quote.
var beforeQuote = lazy.Regexp(`(\\+)("|$)`)

// inQuotes keeps cmd.exe within its quotes, and keeps it from seeing a variable:
// after each % comes an empty part of %cd%.
var inQuotes = strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%")

// batchLine returns the command line of a cmd.exe that runs a script. Left to
// itself, cmd.exe drops the first and the last quote of a line that has several.
func batchLine(path string, args []string) (string, error) {
	words := append([]string{path}, args...)
	for i, word := range words {
		if strings.ContainsAny(word, "\r\n") {
			return "", errors.New("an argument of a .cmd or .bat file cannot have a line break")
		}
		if word == "" || strings.ContainsAny(word, " \t\"%&|<>^(),;=!") {
			words[i] = `"` + inQuotes.Replace(beforeQuote().ReplaceAllString(word, "$1$1$2")) + `"`
		}
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}
