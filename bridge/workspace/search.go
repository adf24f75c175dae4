package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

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
	return bridge.Result{Output: lines(list), Truncated: l.Truncated}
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
		text, cut := searchable(ctx, root, name)
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		if !cut && !mayMatch(text) || !w.shows(ctx, name) {
			continue
		}
		result.Truncated = result.Truncated || cut
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimRight(line, "\r\n")
			at := find(ctx, pattern, line)
			if at == nil {
				continue
			}
			if len(result.Matches) == cmp.Or(in.Limit, defaultMatches) || size > maxTextBytes {
				result.Truncated = true
				return result, nil
			}
			line = excerpt(line, at[0])
			result.Matches, size = append(result.Matches, match{name, number, line}), size+len(name)+len(line)+64
		}
	}
	return result, ctx.Err()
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

// searchable returns a file's text, or nothing for a link or a binary file. Its
// secrets are masked first, or a query could guess one letter by letter.
func searchable(ctx context.Context, root *os.Root, name string) (text string, cut bool) {
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := openText(root, name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	if text, err = file.slice(0, min(file.Size(), maxTextBytes+maskMargin)); err != nil {
		return "", false
	}
	return bridge.CallFrom(ctx).Mask(text, 0, boundary(text, maxTextBytes)), file.Size() > maxTextBytes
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
