package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/secret"
	"github.com/codemode/codemode/starhost"
)

// A Secret replaces {{secret:NAME}} in the inputs that it is bound to, just
// before the tool runs. Anywhere else that text stays as it is. In results,
// errors, records and events its value is replaced by [secret:NAME].
type Secret struct {
	Name  string
	Value string
	// Tools are patterns for the names of the tools that may be given it.
	Tools []string
	// Fields, if any, are the only fields that may hold it, with dots between
	// the keys of nested objects.
	Fields []string
}

var secretName = regexp.MustCompile(`^[\w.-]+$`)

func maskerOf(secrets []Secret) (*secret.Masker, error) {
	masker := new(secret.Masker)
	for i, s := range secrets {
		var err error
		switch {
		case !secretName.MatchString(s.Name):
			err = errors.New("a name has only letters, digits, dots, hyphens and underscores")
		case slices.ContainsFunc(secrets[:i], func(other Secret) bool { return other.Name == s.Name }):
			err = errors.New("the name is taken")
		case s.Value == "" || !utf8.ValidString(s.Value):
			err = errors.New("its value is empty, or is not text")
		case slices.ContainsFunc(s.Tools, func(pattern string) bool { return !validToolPattern(pattern) }):
			err = fmt.Errorf("one of its tools, %q, is not a valid pattern", s.Tools)
		default:
			err = masker.Add(s.Name, s.Value)
		}
		if err != nil {
			return nil, fmt.Errorf("secret %q: %w", s.Name, err)
		}
	}
	return masker, nil
}

func (s Secret) boundTo(tool string, keys []string) bool {
	return slices.ContainsFunc(s.Tools, func(pattern string) bool { return matchTool(pattern, tool) }) &&
		(len(s.Fields) == 0 || slices.ContainsFunc(s.Fields, func(field string) bool {
			return hasField(keys, field, func(a, b string) bool { return a == b })
		}))
}

func (h *Host) substituteSecrets(tool string, input json.RawMessage) json.RawMessage {
	const opening = "{{secret:"
	if !bytes.Contains(input, []byte(opening)) {
		return input
	}
	return jsontext.Rewrite(input, func(token jsontext.Token) string {
		if token.IsKey || !strings.Contains(token.Text, opening) {
			return token.Text
		}
		var pairs []string
		for _, s := range h.options.Secrets {
			if s.boundTo(tool, token.Keys) {
				pairs = append(pairs, opening+s.Name+"}}", s.Value)
			}
		}
		return strings.NewReplacer(pairs...).Replace(token.Text)
	})
}

func (h *Host) maskResult(result Result) Result {
	m := h.masker
	result.Output, result.Title = m.Text(result.Output), m.Text(result.Title)
	result.Meta, result.Data = m.JSON(result.Meta), m.JSON(result.Data)
	result.Attachments = slices.Clone(result.Attachments)
	for i, a := range result.Attachments {
		result.Attachments[i] = Attachment{m.Text(a.Name), m.Text(a.MIMEType), m.Text(a.URI), m.Bytes(a.Content), m.JSON(a.Original)}
	}
	return result
}

func (h *Host) maskError(err starhost.Error) *starhost.Error {
	err.Message, err.Hint = h.masker.Text(err.Message), h.masker.Text(err.Hint)
	return &err
}

// Mask returns text[from:to] with every secret masked, even one that is only
// partly within that range. The host masks whole results by itself; a tool
// needs this where it cuts or searches text, which could split a secret.
func (c Call) Mask(text string, from, to int) string {
	if c.session == nil {
		return text[from:to]
	}
	return c.session.host.masker.Slice(text, from, to)
}
