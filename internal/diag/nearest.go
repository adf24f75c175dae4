package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/lazy"
)

// longestCompared bounds the quadratic comparison of two names.
const longestCompared = 80

// Nearest returns up to n of the candidates that name could be a misspelling
// of, the closest first. Letter case, hyphens and underscores do not count, and
// a candidate that has all of the name's words is near, whatever their order.
func Nearest(name string, candidates []string, n int) []string {
	type scored struct {
		name     string
		distance int
	}
	want := fold(name)
	if len(want) > longestCompared {
		return nil
	}
	allowed := min(3, (len(want)+1)/3)
	words := wordsOf(name)
	var near []scored
	for _, candidate := range candidates {
		have := fold(candidate)
		d := allowed + 1
		if max(len(have)-len(want), len(want)-len(have)) <= allowed {
			d = distance(want, have)
		}
		switch extra, hasWords := extraWords(words, candidate, have); {
		case hasWords && d > allowed:
			near = append(near, scored{candidate, 1 + extra})
		case d <= allowed || len(want) >= 4 && strings.Contains(have, want):
			near = append(near, scored{candidate, d})
		}
	}
	slices.SortFunc(near, func(a, b scored) int {
		return cmp.Or(a.distance-b.distance, strings.Compare(a.name, b.name))
	})
	var names []string
	for _, s := range slices.Compact(near) {
		if len(names) < n {
			names = append(names, s.name)
		}
	}
	return names
}

var wordInName = lazy.Regexp(`[A-Z]?[a-z0-9]+|[A-Z]+`)

// wordsOf returns the words of a name, in lower case and with no plural's s.
func wordsOf(name string) []string {
	words := wordInName().FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.TrimSuffix(strings.ToLower(word), "s")
	}
	return words
}

// extraWords counts the words of a candidate beyond the wanted ones, of which there must be
// several. It may lack one of three or more, such as a prefix that was guessed.
func extraWords(wanted []string, candidate, folded string) (extra int, ok bool) {
	missing := func(has func(word string) bool) int {
		return len(slices.DeleteFunc(slices.Clone(wanted), has))
	}
	spare := min(len(wanted)-2, 1)
	if missing(func(word string) bool { return strings.Contains(folded, word) }) > spare { // a quick test first
		return 0, false
	}
	words := wordsOf(candidate)
	lacked := missing(func(word string) bool { return slices.Contains(words, word) })
	extra = max(len(words)-len(wanted)+lacked, 0)
	return extra + 2*lacked, lacked <= spare && (lacked == 0 || extra <= 1)
}

var separators = strings.NewReplacer("_", "", "-", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b string) int {
	before, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			d := above[j]
			if a[i] != b[j] {
				d = 1 + min(d, above[j+1], row[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				d = min(d, before[j-1]+1)
			}
			row[j+1] = d
		}
		before, above, row = above, row, before
	}
	return above[len(b)]
}
