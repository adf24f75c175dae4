package workspace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/codemode/codemode/bridge"
)

const (
	defaultMaxBytes = 64 << 10
	// maxTextBytes bounds what one call holds of a file or a patch.
	maxTextBytes = 32 << 20
	// sniffBytes is how much of a file must be free of NUL, as in Git.
	sniffBytes = 8000
	// maskMargin is read around a range, to find a secret that its edge splits.
	maskMargin    = 64 << 10
	byteOrderMark = "\uFEFF"
)

type readInput struct {
	Path     string `json:"path"`
	MaxBytes int64  `json:"max_bytes"`
	Offset   int64  `json:"offset"`
}

type fileContent struct {
	Path      string `json:"path"`
	Content   string `json:"content"`
	Size      int64  `json:"size"`
	Truncated bool   `json:"truncated"`

	next  int64 // the offset after the content
	lossy bool
}

func (f fileContent) Result() bridge.Result {
	result := bridge.Result{Output: f.Content, Title: f.Path, Truncated: f.Truncated}
	var meta []string
	if f.Truncated {
		meta = append(meta, fmt.Sprintf(`"nextOffset":%d`, f.next))
	}
	if f.lossy {
		meta = append(meta, `"warning":"The file is not UTF-8; U+FFFD stands for the bytes that are not"`)
	}
	if len(meta) > 0 {
		result.Meta = json.RawMessage("{" + strings.Join(meta, ",") + "}")
	}
	return result
}

func (w workspace) readFile() bridge.Tool {
	return define("read_file", "Reads a text file of the workspace. The output is its content.",
		`"properties":{"path":{"type":"string","description":"Relative to the workspace"},`+
			`"max_bytes":{"type":"integer","minimum":1,"default":65536},`+
			`"offset":{"type":"integer","minimum":0,"description":"In bytes"}},"required":["path"]`,
		`"properties":{"path":{"type":"string"},"content":{"type":"string"},"size":{"type":"integer"},"truncated":{"type":"boolean"}},`+
			`"required":["path","content","size","truncated"]`,
		w.read)
}

func (w workspace) read(ctx context.Context, in readInput) (fileContent, error) {
	name, err := w.confine(in.Path)
	if err != nil {
		return fileContent{}, err
	}
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return fileContent{}, bare(err)
	}
	defer root.Close()
	file, err := openText(root, name)
	if err != nil {
		return fileContent{}, fmt.Errorf("%s: %w", in.Path, bare(err))
	}
	defer file.Close()

	size := min(cmp.Or(in.MaxBytes, defaultMaxBytes), maxTextBytes)
	from := min(in.Offset, file.Size())
	to := min(from+size, file.Size())
	if to-from > int64(room(ctx)) {
		return fileContent{}, tooLarge(ctx, "Read it in pages: give a smaller max_bytes, and meta.nextOffset as the next offset.")
	}
	window, base, err := file.around(from, to)
	if err != nil {
		return fileContent{}, fmt.Errorf("%s: %w", in.Path, bare(err))
	}
	start, end := pageBoundary(window, int(from-base), size), pageBoundary(window, int(to-base), size)
	content := bridge.CallFrom(ctx).Mask(window, start, max(start, end))
	next := base + int64(end)
	return fileContent{in.Path, strings.ToValidUTF8(content, "\uFFFD"), file.Size(), next < file.Size(), next, !utf8.ValidString(content)}, nil
}

// pageBoundary is boundary for pages of a size. A character that is wider than a
// page belongs to the one that has that many of its bytes, so paging always ends.
func pageBoundary(text string, i int, size int64) int {
	start := boundary(text, i)
	if int64(i-start) < size || start == len(text) {
		return start
	}
	_, width := utf8.DecodeRuneInString(text[start:])
	return max(i, start+width)
}

// boundary moves an index back to the start of its character. As both ends of a
// range move the same way, adjacent ranges neither overlap nor leave a gap.
func boundary(text string, i int) int {
	if i >= len(text) {
		return len(text)
	}
	for back := i; back >= 0 && back > i-utf8.UTFMax; back-- {
		if utf8.RuneStart(text[back]) {
			return back
		}
	}
	return i
}

// A textFile is an open file, less its byte-order mark.
type textFile struct {
	*io.SectionReader
	io.Closer
}

func openText(root *os.Root, name string) (*textFile, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a named pipe would block
	if err != nil {
		return nil, err
	}
	text, err := textOf(file)
	if err != nil {
		file.Close()
		return nil, err
	}
	return &textFile{text, file}, nil
}

func textOf(file *os.File) (*io.SectionReader, error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder; use list_files")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	head := make([]byte, min(info.Size(), sniffBytes))
	n, err := file.ReadAt(head, 0)
	switch head = head[:n]; {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")):
		return nil, errors.New("it is UTF-16, which counts as binary; only UTF-8 can be read")
	case bytes.IndexByte(head, 0) >= 0:
		return nil, errors.New("it is a binary file")
	}
	skip := int64(len(head) - len(bytes.TrimPrefix(head, []byte(byteOrderMark))))
	return io.NewSectionReader(file, skip, info.Size()-skip), nil
}

// around returns a range with its margins, and the offset at which they start.
func (f *textFile) around(from, to int64) (window string, base int64, err error) {
	base = max(0, from-maskMargin)
	size := min(to+maskMargin, f.Size()) - base
	var text strings.Builder
	text.Grow(int(size))
	_, err = io.Copy(&text, io.LimitReader(io.NewSectionReader(f, base, size), size)) // the limit keeps its buffer small
	return text.String(), base, err
}

// lineEnd returns the offset after the line that has the byte at an offset, or
// most if that comes first.
func (f *textFile) lineEnd(offset, most int64) int64 {
	var block [4096]byte
	for offset < most {
		n, err := f.ReadAt(block[:], offset)
		if i := bytes.IndexByte(block[:n], '\n'); i >= 0 {
			return min(offset+int64(i)+1, most)
		}
		if err != nil {
			break
		}
		offset += int64(n)
	}
	return most
}
