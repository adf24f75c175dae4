package bridge

import (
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

func newVault(secrets []Secret) (*secret.Vault, error) {
	bindings := make([]secret.Binding, len(secrets))
	for i, s := range secrets {
		bindings[i] = secret.Binding(s)
	}
	return secret.NewVault(bindings)
}

// SetSecrets replaces [Options.Secrets], for every call from now on. No tool is
// given a former value, but it stays masked. An error changes nothing.
func (h *Host) SetSecrets(secrets []Secret) error {
	vault, err := newVault(secrets)
	if err == nil {
		h.reassemble(func(p *parts) { p.secrets = vault })
	}
	return err
}

// Mask returns text with the host's secrets and its sources' credentials masked, for
// what a daemon passes on by itself.
func (h *Host) Mask(text string) string { return h.tools.Load().Vault.Text(text) }

// Mask is [Host.Mask] with the session's own secrets too.
func (s *Session) Mask(text string) string { return s.vault().Text(text) }

func (s *Session) vault() *secret.Vault { return s.tools().Vault }

// refuseMask keeps a write from putting a mask where the secret was, as when a file
// is read, edited and written back.
func (c *call) refuseMask() error {
	if c.tool.ReadOnly {
		return nil
	}
	if mask := c.session.vault().MaskIn(c.Input); mask != "" {
		return failure(starhost.InvalidToolInput, "Edit around it, so that the input leaves it out. A tool that is bound to a secret takes {{secret:NAME}}.",
			"%s did not run: its input holds %s, which would be written in place of the secret that it hides", c.Name, mask)
	}
	return nil
}

// Mask returns text[from:to] with every secret masked, even one that is only
// partly within that range. The host masks whole results by itself; a tool
// needs this where it cuts or searches text, which could split a secret.
func (c Call) Mask(text string, from, to int) string {
	if c.session == nil {
		return text[from:to]
	}
	return c.session.vault().Slice(text, from, to)
}
