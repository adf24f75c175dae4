package rows

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/internal/printable"
)

// A prompt is an approval as it is put to the user.
type prompt struct {
	*bridge.Approval
	// The input is wrapped once for each width, as it may be long.
	wrapped []string
	width   int
}

var answers = map[string]bridge.Answer{"y": bridge.Once, "a": bridge.Always, "n": bridge.Reject, "esc": bridge.Reject}

// answer reports whether the key was an answer.
func (p *prompt) answer(key string) bool {
	answer, ok := answers[strings.ToLower(key)]
	if ok {
		_ = p.Answer(answer) // if it comes too late, the call's row says so
	}
	return ok
}

// input is whole, as any part left out could be the one that matters.
func (p *prompt) input(l layout) []string {
	if p.width != l.width {
		var text bytes.Buffer
		if json.Indent(&text, p.Input, "", " ") != nil {
			text.Write(p.Input)
		}
		p.width, p.wrapped = l.width, append([]string{""}, l.paragraph("› ", plain, text.String(), text.Len())...)
	}
	return p.wrapped
}

func (p *prompt) question(l layout) []string {
	subject := strings.Join(append([]string{p.Name}, p.Paths...), " ")
	lines := l.paragraph("", bold, "Allow "+printable.Line(subject)+"?", detailLines/2)
	lines = append(lines, l.paragraph("", faint, "Asked because "+printable.Line(p.Reason)+".", detailLines/2)...)
	always := bold.paint("a") + " always · "
	if p.DoomLoop {
		always = ""
	}
	return append(lines, bold.paint("y")+" once · "+always+bold.paint("n")+" reject")
}
