// Package lines carries messages over a pair of streams, one a line. Unlike the
// SDK's own transport it survives a line that is not a message, and a peer that
// stops reading cannot hold a writer past its context.
package lines

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A Conn is all of the SDK's Connection but Read, which is its owner's to make
// of Next.
type Conn struct {
	out      io.Writer
	incoming chan line
	writing  chan struct{} // holds a token during a write
	closing  sync.Once
	closed   chan struct{}
}

type line struct {
	text []byte
	err  error
}

// New starts to read in, in lines of up to maxBytes. It never closes either stream.
func New(in io.Reader, out io.Writer, maxBytes int) *Conn {
	c := &Conn{out: out, incoming: make(chan line), writing: make(chan struct{}, 1), closed: make(chan struct{})}
	go c.read(NewReader(in, maxBytes))
	return c
}

func (c *Conn) read(in *Reader) {
	defer close(c.incoming)
	for {
		text, err := in.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		select {
		case c.incoming <- line{text, err}:
		case <-c.closed:
			return
		}
	}
}

// Next is [Reader.Next], and also gives io.EOF after Close.
func (c *Conn) Next() ([]byte, error) {
	select {
	case l, ok := <-c.incoming:
		if ok {
			return l.text, l.err
		}
	case <-c.closed:
	}
	return nil, io.EOF
}

// Write sends a message.
func (c *Conn) Write(ctx context.Context, message jsonrpc.Message) error {
	text, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.Send(ctx, text)
}

// Send sends a line. One that has begun is finished, even after Send gives up.
func (c *Conn) Send(ctx context.Context, text []byte) error {
	written := make(chan error, 1)
	for turn := c.writing; ; turn = nil {
		select {
		case turn <- struct{}{}:
			go func() {
				_, err := c.out.Write(append(text, '\n'))
				<-c.writing
				written <- err
			}()
		case err := <-written:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-c.closed:
			return io.EOF
		}
	}
}

// Close ends every Next and Send.
func (c *Conn) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return nil
}

// SessionID is empty: the streams are the session.
func (*Conn) SessionID() string { return "" }

// Closed is closed by Close.
func (c *Conn) Closed() <-chan struct{} { return c.closed }
