package program

import (
	"sync"

	"github.com/codemode/codemode/bridge/internal/saved"
	"github.com/codemode/codemode/bridge/internal/secret"
	"github.com/codemode/codemode/bridge/internal/writes"
	"github.com/codemode/codemode/starhost"
)

// A Session is what the programs of one conversation share.
type Session struct {
	Runner   *Runner
	ID, User string
	Values   *saved.Values
	// Vault returns the session's secrets as they are now.
	Vault func() *secret.Vault
	// Previews are for the questions that follow them.
	Previews Previews

	running sync.Map // *Run by ID
}

// A Client is who has sent a program. Package bridge describes each field as an option of a session.
type Client struct {
	OutDir, WriteScope string
	IsRemote           bool
}

func (s *Session) writeScope(name string) writes.Scope {
	return writes.NewScope(s.User, name, s.Runner.Store)
}

// Progress returns the receipt so far of a program that is running.
func (s *Session) Progress(id string) (receipt starhost.Receipt, isRunning bool) {
	run, isRunning := s.running.Load(id)
	if !isRunning {
		return receipt, false
	}
	return run.(*Run).progress(), true
}
