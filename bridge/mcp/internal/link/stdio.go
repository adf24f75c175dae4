package link

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge/internal/lines"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/mcp/internal/child"
)

// Start runs a server and connects to it. It begins with initialize, since an
// older server may hang or exit at any other first message, and tries the newer
// protocol only on a server that refuses that.
func Start(ctx context.Context, command child.Command, stderr *child.Tail, client Client) (*Link, error) {
	process, err := child.Start(command, stderr)
	if err != nil {
		return nil, err
	}
	l := newLink(ctx, client)
	p := &pipes{link: l, process: process, outgoing: make(chan []byte)}
	l.carrier = p
	go p.read()
	go p.write()
	err = l.initialize(ctx)
	if errors.As(err, new(*mcpwire.Refusal)) && l.discover(ctx) == nil {
		err = nil
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// pipes carry a session to a process.
type pipes struct {
	link    *Link
	process *child.Process
	// outgoing takes a message when the one before it has been written.
	outgoing chan []byte

	heard   atomic.Int64 // how many lines have been read
	probing atomic.Bool
}

func (p *pipes) read() {
	var spread indented
	in := lines.NewReader(p.process.Stdout, MaxBytes)
	for p.link.Err() == nil {
		switch line, err := in.Next(); {
		case errors.Is(err, io.EOF):
			p.link.end(p.process.Exit())
		case err != nil: // which request it answers cannot be told
			p.link.end(err)
		default:
			p.heard.Add(1)
			if whole := spread.add(line); bytes.Contains(whole, []byte(`"jsonrpc"`)) {
				p.link.salvage(asUTF8(whole), nil, nil)
			}
			p.link.receive(line, nil, nil)
		}
	}
}

// write has a goroutine of its own, so that a server that stops reading holds no sender past its context.
func (p *pipes) write() {
	for {
		select {
		case text := <-p.outgoing:
			if _, err := p.process.Stdin.Write(append(text, '\n')); err != nil {
				p.link.end(p.process.Exit())
			}
		case <-p.link.Done():
			return
		}
	}
}

func (p *pipes) send(ctx context.Context, m message) error {
	select {
	case p.outgoing <- m.text:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.link.Done():
		return p.link.Err()
	}
}

// deafTime is how long a server may say nothing to a ping.
var deafTime = 15 * time.Second

// probe ends the link if the server has stopped reading. One that does a thing at
// a time looks the same, so it is left alone while an earlier call is waited for.
func (p *pipes) probe(s *session) {
	if p.probing.Swap(true) {
		return
	}
	defer p.probing.Store(false)
	l := p.link
	heard, lastID := p.heard.Load(), l.lastID.Load()
	ctx, stop := context.WithCancel(l.life)
	defer stop()
	go func() {
		_, _ = l.exchange(ctx, s, Request{Method: "ping"}) // any line will do, a refusal too
	}()
	for isBusy := true; isBusy; {
		isBusy = l.hasCall(func(x *exchange) bool { return x.id <= lastID && x.open.Err() == nil })
		if !pause(ctx, deafTime) || p.heard.Load() != heard {
			return
		}
	}
	l.end(errors.New("it has stopped reading its input"))
}

// follow has nothing to open: all messages come on one stream.
func (*pipes) follow(context.Context, *session, func()) {}

func (p *pipes) release() {
	p.process.Stop()
	p.process.Stdout.Close()
}
