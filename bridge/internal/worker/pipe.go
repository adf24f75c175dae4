package worker

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"sync"
	"unsafe"
)

var (
	errGarbage  = errors.New("it sent something that is not part of the protocol")
	errTooLarge = errors.New("it sent a frame that is larger than its limits allow")
)

// A pipe carries frames. Any goroutine may send; one receives.
//
// Both ends are the same binary, so a value needs no names or types. It starts with a
// number: an integer itself, a struct's count of fields, or a length, which is -1 for nil.
// Its bytes or its members follow. JSON or gob would copy a result twice more, and
// compile the types anew in every worker.
type pipe struct {
	in   *bufio.Reader
	room int // the bytes that the frame being received may still take

	mu  sync.Mutex // held while a frame is written
	out *bufio.Writer
}

func newPipe(in io.Reader, out io.Writer) *pipe {
	const buffer = 32 << 10
	return &pipe{in: bufio.NewReaderSize(in, buffer), out: bufio.NewWriterSize(out, buffer)}
}

func (p *pipe) send(f frame) error {
	p.queue(f)
	return p.flush()
}

// queue leaves the frame, or its end, in the buffer.
func (p *pipe) queue(f frame) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.write(reflect.ValueOf(&f).Elem())
}

func (p *pipe) flush() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.Flush()
}

// write leaves errors to Flush.
func (p *pipe) write(v reflect.Value) {
	_, _ = p.out.Write(binary.AppendVarint(p.out.AvailableBuffer(), numberOf(v)))
	switch v.Kind() {
	case reflect.String:
		_, _ = p.out.WriteString(v.String())
	case reflect.Pointer:
		if !v.IsNil() {
			p.write(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			p.write(v.Field(i))
		}
	case reflect.Slice:
		if isBytes(v) {
			_, _ = p.out.Write(v.Bytes())
			return
		}
		for i := range v.Len() {
			p.write(v.Index(i))
		}
	case reflect.Map:
		for entries := v.MapRange(); entries.Next(); {
			p.write(entries.Key())
			p.write(entries.Value())
		}
	}
}

func numberOf(v reflect.Value) int64 {
	switch kind := v.Kind(); {
	case v.CanInt():
		return v.Int()
	case kind == reflect.String:
		return int64(v.Len())
	case kind == reflect.Struct:
		return int64(v.NumField())
	case v.IsZero():
		return -1
	case kind == reflect.Bool || kind == reflect.Pointer:
		return 1
	default:
		return int64(v.Len())
	}
}

func isBytes(slice reflect.Value) bool { return slice.Type().Elem().Kind() == reflect.Uint8 }

// receive refuses a frame of more than limit bytes before it allocates for it.
func (p *pipe) receive(limit int) (f frame, err error) {
	p.room = limit
	err = p.read(reflect.ValueOf(&f).Elem())
	return f, err
}

// read sets v, which is zero.
func (p *pipe) read(v reflect.Value) error {
	n, err := binary.ReadVarint(p.in)
	switch kind := v.Kind(); {
	case err != nil:
		return err
	case v.CanInt():
		v.SetInt(n)
	case kind == reflect.Struct:
		if n != int64(v.NumField()) {
			return errGarbage
		}
		return p.readEach(v.NumField(), v.Field)
	case n < 0:
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return p.read(v.Elem())
	default:
		return p.readMany(v, n)
	}
	return nil
}

// readMany reads the bytes or the members of a string, a slice or a map.
func (p *pipe) readMany(v reflect.Value, length int64) error {
	size := 1
	if v.Kind() != reflect.String {
		size = int(v.Type().Elem().Size())
	}
	if length > int64(p.room/size) {
		return errTooLarge
	}
	n := int(length)
	p.room -= n * size
	switch {
	case v.Kind() == reflect.String: // read in place, as it may have megabytes
		text := make([]byte, n)
		_, err := io.ReadFull(p.in, text)
		v.SetString(unsafe.String(unsafe.SliceData(text), n))
		return err
	case v.Kind() == reflect.Map:
		return p.readMap(v, n)
	case isBytes(v):
		v.SetBytes(make([]byte, n))
		_, err := io.ReadFull(p.in, v.Bytes())
		return err
	default:
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		return p.readEach(n, v.Index)
	}
}

func (p *pipe) readEach(n int, member func(int) reflect.Value) error {
	for i := range n {
		if err := p.read(member(i)); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipe) readMap(v reflect.Value, n int) error {
	v.Set(reflect.MakeMap(v.Type()))
	for range n {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := p.read(key); err != nil {
			return err
		}
		if err := p.read(value); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}
