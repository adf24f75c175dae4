package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
)

// pieceBytes is how much is read at once.
const pieceBytes = 64 << 10

// A TooLong stands for a message of more bytes than that. Reading can go on after it.
type TooLong int

func (limit TooLong) Error() string { return fmt.Sprintf("a message has more than %d MiB", limit>>20) }

// A Reader cuts a stream into lines.
type Reader struct {
	in       *bufio.Reader
	maxBytes int
	skipping bool // the rest of a line that is too long
	hasEnded bool
}

// NewReader reads lines of up to maxBytes.
func NewReader(in io.Reader, maxBytes int) *Reader {
	return &Reader{in: bufio.NewReaderSize(in, pieceBytes), maxBytes: maxBytes}
}

// spare has buffers for the pieces of a long line, which is then allocated once, at its size.
var spare = sync.Pool{New: func() any { return new([pieceBytes]byte) }}

// Next returns a line with no space around it, which may be empty and is the caller's
// to keep. Its error is a [TooLong], or io.EOF when there can be no more.
func (r *Reader) Next() ([]byte, error) {
	var pieces [][]byte
	for size := 0; !r.hasEnded; {
		piece, err := r.in.ReadSlice('\n')
		goesOn := errors.Is(err, bufio.ErrBufferFull)
		r.hasEnded = err != nil && !goesOn
		if r.skipping {
			r.skipping = goesOn
			continue
		}
		size += len(piece)
		if size > r.maxBytes {
			r.skipping = goesOn
			return nil, TooLong(r.maxBytes)
		}
		if !goesOn {
			return bytes.TrimSpace(bytes.Join(append(pieces, piece), nil)), nil
		}
		buffer := spare.Get().(*[pieceBytes]byte)
		defer spare.Put(buffer)
		pieces = append(pieces, append(buffer[:0], piece...))
	}
	return nil, io.EOF
}
