package secret

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/match"
	"github.com/codemode/codemode/internal/lazy"
	"github.com/codemode/codemode/starhost"
)

// A Binding is a secret, with the tools and the fields that may be given it.
type Binding struct {
	Name, Value   string
	Tools, Fields []string
}

var validName = lazy.Regexp(`^[\w.-]+$`)

// A Vault is some secrets, and a masker that hides at least those. It never changes.
type Vault struct {
	Bindings []Binding
	*Masker
}

// NewVault returns a vault, or names the secret that is not valid.
func NewVault(bindings []Binding) (*Vault, error) {
	masker := new(Masker)
	for i, b := range bindings {
		var err error
		switch {
		case !validName().MatchString(b.Name):
			err = errors.New("a name has only letters, digits, dots, hyphens and underscores")
		case slices.ContainsFunc(bindings[:i], func(other Binding) bool { return other.Name == b.Name }):
			err = errors.New("the name is taken")
		case b.Value == "" || !utf8.ValidString(b.Value):
			err = errors.New("its value is empty, or is not text")
		case slices.ContainsFunc(b.Tools, func(pattern string) bool { return !match.ValidTool(pattern) }):
			err = fmt.Errorf("one of its tools, %q, is not a valid pattern", b.Tools)
		default:
			err = masker.Add(b.Name, b.Value)
		}
		if err != nil {
			return nil, fmt.Errorf("secret %q: %w", b.Name, err)
		}
	}
	return &Vault{bindings, masker}, nil
}

func (b Binding) allows(tool string, keys []string) bool {
	isField := func(field string) bool { return slices.Equal(keys, strings.Split(field, ".")) }
	return match.AnyTool(b.Tools, tool) && (len(b.Fields) == 0 || slices.ContainsFunc(b.Fields, isField))
}

// Substitute returns the input as the tool gets it. Of two secrets with one name,
// that has the first.
func (v *Vault) Substitute(tool string, input json.RawMessage) json.RawMessage {
	const opening = "{{secret:"
	if !bytes.Contains(input, []byte(opening)) {
		return input
	}
	return jsontext.Rewrite(input, func(token jsontext.Token) string {
		if token.IsKey || !strings.Contains(token.Text, opening) {
			return token.Text
		}
		var pairs []string
		for _, b := range v.Bindings {
			if b.allows(tool, token.Keys) {
				pairs = append(pairs, opening+b.Name+"}}", b.Value)
			}
		}
		return strings.NewReplacer(pairs...).Replace(token.Text)
	})
}

// Result returns a result with its secrets masked.
func (m *Masker) Result(result starhost.Result) starhost.Result {
	data := m.JSON(result.Data)
	if !bytes.Equal(data, result.Data) || string(data) != result.Output { // or else it has just been searched
		result.Output = m.Text(result.Output)
	}
	result.Data = data
	result.Title = m.Text(result.Title)
	result.Meta = m.JSON(result.Meta)
	result.Blocks = slices.Clone(result.Blocks)
	for i, block := range result.Blocks {
		result.Blocks[i] = m.Text(block)
	}
	result.Attachments = slices.Clone(result.Attachments)
	for i, a := range result.Attachments {
		result.Attachments[i] = starhost.Attachment{
			Name: m.Text(a.Name), MIMEType: m.Text(a.MIMEType), URI: m.Text(a.URI), Content: m.Bytes(a.Content), Original: m.JSON(a.Original),
		}
	}
	return result
}

// Failure returns a copy of an error, with its secrets masked.
func (m *Masker) Failure(err starhost.Error) *starhost.Error {
	err.Message = m.Text(err.Message)
	err.Hint = m.Text(err.Hint)
	return &err
}
