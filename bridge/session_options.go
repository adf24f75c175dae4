package bridge

import (
	"cmp"
	"fmt"

	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/starhost"
)

// A Mode is what a session is for.
type Mode string

// The modes. Planning and Review have read-only tools alone.
const (
	Coding   Mode = "coding"
	Planning Mode = "planning"
	Review   Mode = "review"
)

// Permissions say whether a session asks for approvals.
type Permissions string

// The kinds of permissions.
const (
	Asking Permissions = "ask"
	Full   Permissions = "full" // what would ask is allowed
)

// SessionInfo describes a session. The zero value is a main coding session
// that asks for approvals.
type SessionInfo struct {
	// ID is made up if empty. That of an earlier session brings back its
	// grants, activated tools and stored values from the journal.
	ID string `json:"id"`
	// User is whom the session belongs to, for good. Only that user can open it
	// again or resume its programs, and users take turns at the host's slots.
	User string `json:"user,omitempty"`
	// Agent names the session's agent, for policies and hooks.
	Agent string `json:"agent,omitempty"`
	// Client names the program or the script that the calls come from, for history.
	// It is the client's own word.
	Client string `json:"client,omitempty"`
	// Subagent marks a session that is not the main one.
	Subagent bool `json:"subagent,omitempty"`
	// External marks a session that an external engine runs with tools of its
	// own. It is offered neither code nor discovery.
	External    bool        `json:"external,omitempty"`
	Mode        Mode        `json:"mode"`
	Permissions Permissions `json:"permissions"`
}

// SessionOptions configure a [Session].
type SessionOptions struct {
	SessionInfo
	// Policy is the agent's own. It is asked along with the host's, and the
	// stricter decision holds.
	Policy Policy
	// Approver asks the user. With none, each question is [Unattended].
	Approver Approver

	// Tools are the session's own, beside the host's. One hides a tool of the
	// host that has its name.
	Tools []Tool
	// Sources are the session's own too. One replaces the host's of the same name.
	Sources []Source
	// FixedTools keeps a search from changing the tools that a step offers.
	FixedTools bool
	// BriefSearch has tool_search give only the signatures of strong matches, unless it is
	// asked for more. Only with detail "full" does it then add to the tools that a step offers.
	BriefSearch bool
	// Scripted says that no model reads the receipts. As those of a [Job], they then have
	// no source's instructions, and only the shapes that were just learned.
	Scripted bool
	// Secrets are the session's own, beside the host's.
	Secrets []Secret
	// Limits override the host's for the code tool.
	Limits starhost.Limits
	// OutDir is the folder for the files that programs save, in place of [Options.FilesDir].
	OutDir string
	// Remote says that the client is on another machine, so receipts give no file's path.
	Remote bool
	// Settings, if not nil, turns the host's settings into the session's.
	Settings func(Settings) Settings
	// WriteScope names the memory of writes that the session shares with its user's
	// other sessions of that scope. With none it has its own.
	WriteScope string
	// ConfirmsDelivery promises a call of [Reply.Delivered] for each reply that reaches
	// the model. Otherwise a reply counts as delivered if its context has not ended.
	ConfirmsDelivery bool
	// Transient keeps what programs store in memory, for a session that will not
	// be opened again. It is read when the session opens.
	Transient bool
}

// A sessionConfig is a session's options, checked and made ready. It never changes.
type sessionConfig struct {
	SessionOptions
	parts
	code *program.Config
}

func (h *Host) newSessionConfig(options SessionOptions) (*sessionConfig, error) {
	options.Mode = cmp.Or(options.Mode, Coding)
	options.Permissions = cmp.Or(options.Permissions, Asking)
	if options.Mode != Coding && options.Mode != Planning && options.Mode != Review {
		return nil, fmt.Errorf("there is no mode %q; the modes are coding, planning and review", options.Mode)
	}
	if options.Permissions != Asking && options.Permissions != Full {
		return nil, fmt.Errorf("permissions must be ask or full, not %q", options.Permissions)
	}
	c := &sessionConfig{SessionOptions: options, code: h.code}
	if len(options.Limits) > 0 {
		c.code = h.code.With("", options.Limits)
	}
	var policyErr, secretsErr, toolsErr error
	c.Policy, policyErr = checkedPolicy(options.Policy)
	c.secrets, secretsErr = newVault(options.Secrets)
	c.given, toolsErr = h.newEntries(options.Tools)
	return c, cmp.Or(policyErr, secretsErr, toolsErr, options.Limits.Validate(), checkSources(options.Sources))
}

func (c *sessionConfig) client() program.Client {
	return program.Client{OutDir: c.OutDir, WriteScope: c.WriteScope, IsRemote: c.Remote}
}
