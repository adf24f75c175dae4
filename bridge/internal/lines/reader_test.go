package lines

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLinesOfAnyLength(t *testing.T) {
	const limit = 3 * pieceBytes
	long, longest := "<"+strings.Repeat("a", pieceBytes)+">", strings.Repeat("b", limit-1)
	r := NewReader(strings.NewReader(strings.Join([]string{" a\r", "", long, longest, longest + "b", longest + longest, long, "last"}, "\n")), limit)
	var got []string
	for line, err := r.Next(); !errors.Is(err, io.EOF); line, err = r.Next() {
		if errors.Is(err, TooLong(limit)) {
			line = []byte("too long")
		}
		got = append(got, string(line))
	}
	assert.Equal(t, []string{"a", "", long, longest, "too long", "too long", long, "last"}, got)
}
