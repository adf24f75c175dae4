package locale

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/clipperhouse/uax29/v2/sentences"
	"github.com/clipperhouse/uax29/v2/words"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/meter"
)

// SegmentOptions lists the options that NewSegmenter reads.
var SegmentOptions = OptionList{Names: []string{"localeMatcher", "granularity"}, InObject: true}

// A Segmenter divides text by the rules of Unicode's UAX #29.
type Segmenter struct {
	locale      Locale
	granularity string
}

// NewSegmenter reads the options of Intl.Segmenter.
func NewSegmenter(l Locale, options Options) (*Segmenter, *Error) {
	r := newReader(l, options, "Intl.Segmenter")
	s := &Segmenter{l, r.oneOf("granularity", "grapheme,word,sentence")}
	return s, r.err
}

// Settings is resolvedOptions.
func (s *Segmenter) Settings() (settings Settings) {
	settings.words("locale", s.locale.tag, "granularity", s.granularity)
	return settings
}

// FindsWords reports whether that is its granularity.
func (s *Segmenter) FindsWords() bool { return s.granularity == "word" }

// longestSegment is in bytes. The library cannot be stopped, and may take
// quadratic time within a segment.
const longestSegment = 1 << 14

// First returns the length of the first segment of UTF-8 text.
func (s *Segmenter) First(m *meter.Meter, text string) (int, *diag.Error) {
	size := 32
	if s.granularity == "sentence" {
		size = 256
	}
	for ; size <= 2*longestSegment; size *= 2 {
		// The second half of the window is for the rules that look ahead.
		window := diag.Prefix(text, size)
		m.Work(4 + len(window)/4 + len(window)*len(window)/4096)
		n := s.firstIn(window)
		if n > size/2 && len(window) < len(text) {
			continue
		}
		if s.FindsWords() && strings.ContainsFunc(text[:n], needsDictionary) {
			return 0, diag.Errorf(diag.ExecutionFailure, "Intl.Segmenter does not find words in scripts without spaces, such as that of %q", diag.Clip(text[:n], 12)).
				WithHint(`Use the granularity "grapheme" or "sentence".`)
		}
		return n, nil
	}
	return 0, diag.Errorf(diag.ValueLimitExceeded, "Intl.Segmenter takes at most %d bytes in one %s", longestSegment, s.granularity).
		WithHint("Cut the text into shorter pieces first.")
}

func (s *Segmenter) firstIn(window string) int {
	switch s.granularity {
	case "word":
		// Node parts Hangul from other letters.
		first, _ := utf8.DecodeRuneInString(window)
		if end := strings.IndexFunc(window, func(c rune) bool { return isHangul(c) != isHangul(first) && !unicode.IsMark(c) }); end > 0 {
			window = window[:end]
		}
		return len(words.FromString(window).First())
	case "sentence":
		return len(sentences.FromString(window).First())
	}
	return len(graphemes.FromString(window).First())
}

func isHangul(c rune) bool { return '가' <= c && c <= '힣' }

func needsDictionary(c rune) bool {
	return c >= 'ก' && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// IsWordLike tells a word or a number from the spaces and signs between them.
func IsWordLike(segment string) bool {
	return strings.HasPrefix(segment, "__") || strings.ContainsFunc(segment, func(c rune) bool { return unicode.In(c, unicode.L, unicode.Nd, unicode.Nl) })
}
