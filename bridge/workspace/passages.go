package workspace

import (
	"context"
	"iter"
	"os"
	"strings"

	"github.com/codemode/codemode/bridge"
)

const passageBytes = 256 << 10

// longPassage holds a token while a line that is far longer than a passage is in
// memory, so that many searches at once hold only one.
var longPassage = make(chan struct{}, 1)

// A passage is some whole lines of a file. Its secrets are masked before it is
// searched, or a query could guess one letter by letter.
type passage struct {
	text        string
	linesBefore int
	cut         bool // the file goes on, but is too long to search further
}

// passages yields a file's text, and nothing for a link or a binary file.
func passages(ctx context.Context, root *os.Root, name string) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
			return
		}
		file, err := openText(root, name)
		if err != nil {
			return
		}
		defer file.Close()
		size, lines := min(file.Size(), maxTextBytes), 0
		give := func(from, to int64) (goOn bool) {
			if to-from > 2*passageBytes {
				select {
				case longPassage <- struct{}{}:
					defer func() { <-longPassage }()
				case <-ctx.Done():
					return false
				}
			}
			window, base, err := file.around(from, to)
			if err != nil {
				return false
			}
			end := boundary(window, int(to-base))
			text := bridge.CallFrom(ctx).Mask(window, min(int(from-base), end), end)
			goOn = yield(passage{text, lines, to == size && size < file.Size()})
			lines += strings.Count(text, "\n")
			return goOn
		}
		for from := int64(0); from < size && ctx.Err() == nil; {
			to := file.lineEnd(from+passageBytes, size)
			if !give(from, to) {
				return
			}
			from = to
		}
	}
}
