// Package worker runs a program in a child process of the same binary. The
// child has an empty environment and no tools: it sends each call back over its
// pipes. The host's side trusts nothing that it is sent, and decides no call
// itself: it passes each to the Toolbox that it was given.
package worker

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

// An op says what a frame is for.
type op string

const (
	// From the host.
	opStart   op = "start"   // Start, with the source as the body
	opAnswer  op = "answer"  // to the frame with the same ID
	opHold    op = "hold"    // stop the clock for the call ID
	opRelease op = "release" // undo one hold of the call ID
	opStop    op = "stop"    // end the program, for the reason Error

	// From the worker.
	opHas     op = "has"     // is there a tool Name?
	opNames   op = "names"   // which tools are there?
	opSearch  op = "search"  // the body is the argument
	opCall    op = "call"    // of the tool Name; the body is the input
	opEnd     op = "end"     // the program has ended: cancel its calls
	opReceipt op = "receipt" // the body; the last frame
)

// A frame is a header in JSON and a body of bytes. Bulk goes in the body, where
// it needs no encoding and arrives byte for byte.
type frame struct {
	Op        op              `json:"op"`
	ID        int             `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Start     *start          `json:"start,omitempty"`
	Yes       bool            `json:"yes,omitempty"`
	Names     []string        `json:"names,omitempty"`
	Result    *resultHeader   `json:"result,omitempty"`
	Error     *starhost.Error `json:"error,omitempty"`
	Cancelled bool            `json:"cancelled,omitempty"`

	body []byte
}

type start struct {
	Profile starhost.Profile `json:"profile"`
	Dialect starhost.Dialect `json:"dialect"`
	Limits  starhost.Limits  `json:"limits"`
	Search  bool             `json:"search"`
}

// A resultHeader describes a body that is a result's output, meta and data.
type resultHeader struct {
	Title       string `json:"title"`
	Truncated   bool   `json:"truncated"`
	OutputBytes int    `json:"output"`
	MetaBytes   int    `json:"meta"`
}

func resultFrame(id int, r starhost.Result) frame {
	body := make([]byte, 0, len(r.Output)+len(r.Meta)+len(r.Data))
	return frame{
		Op: opAnswer, ID: id, Result: &resultHeader{r.Title, r.Truncated, len(r.Output), len(r.Meta)},
		body: append(append(append(body, r.Output...), r.Meta...), r.Data...),
	}
}

func (f frame) result() starhost.Result {
	h := f.Result
	r := starhost.Result{Output: string(f.body[:h.OutputBytes]), Title: h.Title, Truncated: h.Truncated}
	if h.MetaBytes > 0 {
		r.Meta = f.body[h.OutputBytes:][:h.MetaBytes]
	}
	if data := f.body[h.OutputBytes+h.MetaBytes:]; len(data) > 0 {
		r.Data = data
	}
	return r
}

// A pipe carries frames, each behind the lengths of its header and its body.
// Any goroutine may send; one receives.
type pipe struct {
	in *bufio.Reader

	mu  sync.Mutex
	out io.Writer
}

func newPipe(in io.Reader, out io.Writer) *pipe { return &pipe{in: bufio.NewReader(in), out: out} }

func (p *pipe) send(f frame) error {
	header, err := jsontext.Marshal(f)
	if err != nil {
		return err
	}
	packet := make([]byte, 0, 8+len(header)+len(f.body))
	packet = binary.BigEndian.AppendUint32(packet, uint32(len(header)))
	packet = binary.BigEndian.AppendUint32(packet, uint32(len(f.body)))
	packet = append(append(packet, header...), f.body...)
	p.mu.Lock()
	defer p.mu.Unlock()
	_, err = p.out.Write(packet)
	return err
}

// receive refuses a frame of more than limit bytes before it allocates for it.
func (p *pipe) receive(limit int) (f frame, err error) {
	var lengths [8]byte
	if _, err := io.ReadFull(p.in, lengths[:]); err != nil {
		return f, err
	}
	headerBytes, bodyBytes := int64(binary.BigEndian.Uint32(lengths[:])), int64(binary.BigEndian.Uint32(lengths[4:]))
	if headerBytes+bodyBytes > int64(limit) {
		return f, fmt.Errorf("it sent a frame of %d bytes, more than %d", headerBytes+bodyBytes, limit)
	}
	packet := make([]byte, headerBytes+bodyBytes)
	if _, err := io.ReadFull(p.in, packet); err != nil {
		return f, err
	}
	if json.Unmarshal(packet[:headerBytes], &f) != nil {
		return f, errGarbage
	}
	f.body = packet[headerBytes:]
	return f, nil
}
