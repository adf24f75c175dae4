package match

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/codemode/codemode/bridge/internal/paths"
)

// Path reports whether a place fits a pattern. A relative one fits nothing outside the root.
func Path(pattern string, place paths.Path) bool {
	pattern = path.Clean(pattern)
	if isAbs(pattern) {
		return doublestar.MatchUnvalidated(pattern, place.Abs)
	}
	return !place.Outside() && doublestar.MatchUnvalidated(pattern, place.Rel)
}

// PossiblePath is the wider reading, for a rule that asks or denies. A folder stands for
// all that is in it, a pattern with no slash fits at any depth, and letter case does not
// count where file systems commonly ignore it.
func PossiblePath(written string, place paths.Path) bool {
	pattern, name := path.Clean(written), place.Rel
	if isAbs(pattern) {
		name = place.Abs
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		pattern = strings.ToLower(pattern)
		name = strings.ToLower(name)
	}
	if !strings.Contains(written, "/") {
		pattern = "**/" + pattern
	}
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), name)
}

func isAbs(pattern string) bool { return path.IsAbs(pattern) || filepath.IsAbs(pattern) }
