package workspace

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/internal/diag"
)

const (
	defaultMatches = 200
	maxLineBytes   = 2000
	// longLine is the size from which a line's match watches for cancellation.
	longLine = 16 << 10
)

type searchInput struct {
	selection
	Query      string `json:"query"`
	Regex      bool   `json:"regex"`
	IgnoreCase bool   `json:"ignore_case"`
}

type match struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

type matchList struct {
	Matches   []match `json:"matches"`
	Truncated bool    `json:"truncated"`
}

func (l matchList) Result() bridge.Result {
	list := make([]string, len(l.Matches))
	for i, m := range l.Matches {
		list[i] = fmt.Sprintf("%s:%d:%s", m.Path, m.Line, m.Text)
	}
	return bridge.Result{Title: "search_text", Output: lines(list), Truncated: l.Truncated}
}

func (w workspace) searchText() bridge.Tool {
	return define("search_text", "Finds the lines of the workspace's text files that hold a text. The output has path:line:text lines.",
		`"properties":{"query":{"type":"string","minLength":1,"maxLength":2000},`+selectionSchema+`,`+
			`"regex":{"type":"boolean","description":"Take the query as an RE2 pattern"},"ignore_case":{"type":"boolean"},`+
			`"limit":{"type":"integer","minimum":1,"default":200}},"required":["query"]`,
		`"properties":{"matches":{"type":"array","items":{"type":"object","properties":{"path":{"type":"string"},"line":{"type":"integer"},`+
			`"text":{"type":"string"}},"required":["path","line","text"]}},"truncated":{"type":"boolean"}},"required":["matches","truncated"]`,
		w.search)
}

func (w workspace) search(ctx context.Context, in searchInput) (matchList, error) {
	result := matchList{Matches: []match{}}
	pattern, err := in.compile()
	if err != nil {
		return result, err
	}
	names, err := w.candidates(ctx, in.selection)
	if err != nil {
		return result, err
	}
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return result, bare(err)
	}
	defer root.Close()
	mayMatch := in.sieve()
	size := 0
	for _, name := range names {
		shown := sync.OnceValue(func() bool { return w.shows(ctx, name) })
		for p := range passages(ctx, root, name) {
			if !p.cut && !mayMatch(p.text) {
				continue
			}
			if !shown() {
				break
			}
			result.Truncated = result.Truncated || p.cut
			for m := range p.matches(ctx, pattern) {
				if len(result.Matches) == cmp.Or(in.Limit, defaultMatches) || size > maxTextBytes {
					result.Truncated = true
					return result, nil
				}
				m.Path = name
				result.Matches = append(result.Matches, m)
				size += len(m.Path) + len(m.Text) + len(`{"path":"","line":1,"text":""}`)
				if size > room(ctx) {
					return matchList{}, tooLarge(ctx, "Give a smaller limit, or a narrower query, path or glob.")
				}
			}
		}
		if ctx.Err() != nil {
			break
		}
	}
	return result, ctx.Err()
}

func (p passage) matches(ctx context.Context, pattern *regexp.Regexp) iter.Seq[match] {
	return func(yield func(match) bool) {
		number := p.linesBefore
		for line := range strings.Lines(p.text) {
			number++
			line = strings.TrimRight(line, "\r\n")
			if at := find(ctx, pattern, line); at != nil && !yield(match{Line: number, Text: excerpt(line, at[0])}) {
				return
			}
		}
	}
}

func (in searchInput) compile() (*regexp.Regexp, error) {
	source := in.Query
	if !in.Regex {
		source = regexp.QuoteMeta(source)
	}
	if in.IgnoreCase {
		source = "(?i)" + source
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, invalid("RE2 has no lookaround and no backreferences; filter the matches afterwards.", "The query is not a valid pattern: %v", err)
	}
	return pattern, nil
}

// sieve returns a quick test that every text with a match passes.
func (in searchInput) sieve() func(text string) bool {
	needed := in.Query
	if in.Regex {
		needed = ""
		if pattern, err := regexp.Compile(in.Query); err == nil {
			needed, _ = pattern.LiteralPrefix()
		}
	}
	if !in.IgnoreCase || needed == "" {
		return func(text string) bool { return strings.Contains(text, needed) }
	}
	fold := func(text string) string { return strings.ToUpper(strings.ToLower(text)) }
	needed = fold(needed)
	return func(text string) bool { return strings.Contains(fold(text), needed) }
}

// excerpt cuts a long line around its match, and lets go of the rest of the file.
func excerpt(line string, at int) string {
	if len(line) > maxLineBytes && at > maxLineBytes/2 {
		line = "…" + line[boundary(line, at-maxLineBytes/2):]
	}
	return strings.Clone(strings.ToValidUTF8(diag.Clip(line, maxLineBytes), "\uFFFD"))
}

// find returns where the pattern first matches, or nil.
func find(ctx context.Context, pattern *regexp.Regexp, line string) []int {
	switch {
	case ctx.Err() != nil:
		return nil
	case len(line) < longLine:
		return pattern.FindStringIndex(line)
	default:
		return pattern.FindReaderIndex(&runesUntil{ctx, strings.NewReader(line)})
	}
}

// runesUntil reads runes until its context ends.
type runesUntil struct {
	ctx  context.Context
	text *strings.Reader
}

func (r *runesUntil) ReadRune() (rune, int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return r.text.ReadRune()
}
