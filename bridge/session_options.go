package bridge

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/codemode/codemode/bridge/internal/catalog"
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
	// again or resume its programs, and users take turns at the host's seats.
	User string `json:"user,omitempty"`
	// Agent names the session's agent, for policies and hooks.
	Agent string `json:"agent,omitempty"`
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
	// Approver asks the user. With none, a call that would ask is denied.
	Approver Approver
	// ClientApproves is for a session with no Approver whose client prompts its
	// user before each direct call. A direct call that would ask then runs,
	// unless the policy itself said Ask; a program's is DirectCallRequired, and
	// activates its tool.
	ClientApproves bool
	// AskOnlyByRule makes ClientApproves hold although there is an Approver,
	// which then gets only the calls that the policy itself said Ask of.
	AskOnlyByRule bool
	// WriteTool is the name under which the model can send a program with
	// [Request.Allow], if it can. DirectCallRequired then says what to send.
	WriteTool string
	// GroupApprovals promises that the Approver shows [Approval.Others], so that
	// one question may cover all of a program's waiting calls of a tool.
	GroupApprovals bool

	// Tools are the session's own, beside the host's. One hides a tool of the
	// host that has its name.
	Tools []Tool
	// HiddenGroups are groups of the host's tools that the session does not have.
	HiddenGroups []string
	// FixedTools keeps a search from changing the tools that a step offers.
	FixedTools bool
	// Secrets are the session's own, beside the host's.
	Secrets []Secret
	// Limits override the host's for the code tool.
	Limits starhost.Limits
	// Settings, if not nil, turns the host's settings into the session's.
	Settings func(Settings) Settings
	// Transient keeps what programs store in memory, for a session that will not
	// be opened again. It is read when the session opens.
	Transient bool
}

// A sessionConfig is a session's options, checked and made ready. It never changes.
type sessionConfig struct {
	SessionOptions
	tools *catalog.Snapshot[*entry] // nil if it has none of its own
	vault *vault                    // of its own secrets
	code  runner
	// latest is kept only to spare making it again.
	latest atomic.Pointer[authority]
}

// authorityUnder returns the session's permissions under that policy of the host's.
func (c *sessionConfig) authorityUnder(hosts *Policy) *authority {
	a := c.latest.Load()
	if a == nil || a.hosts != hosts {
		a = &authority{session: c.SessionInfo, hosts: hosts, agents: c.Policy}
		a.permits = a.visible
		c.latest.Store(a)
	}
	return a
}

func (h *Host) newSessionConfig(options SessionOptions) (c *sessionConfig, err error) {
	options.Mode, options.Permissions = cmp.Or(options.Mode, Coding), cmp.Or(options.Permissions, Asking)
	if options.Mode != Coding && options.Mode != Planning && options.Mode != Review {
		return nil, fmt.Errorf("there is no mode %q; the modes are coding, planning and review", options.Mode)
	}
	if options.Permissions != Asking && options.Permissions != Full {
		return nil, fmt.Errorf("permissions must be ask or full, not %q", options.Permissions)
	}
	options.Policy, err = checkedPolicy(options.Policy)
	if err := cmp.Or(err, options.Limits.Validate()); err != nil {
		return nil, err
	}
	c = &sessionConfig{SessionOptions: options, code: h.code}
	if len(options.Limits) > 0 {
		c.code = h.code.with(options.Limits)
	}
	c.vault, err = newVault(options.Secrets)
	if err != nil || len(options.Tools) == 0 {
		return c, err
	}
	entries, err := h.newEntries(options.Tools)
	if err != nil {
		return nil, err
	}
	maskCards(entries, c.vault.over(h.vault.Load()).masker)
	c.tools, err = catalog.New(entries)
	return c, err
}

// shapesOffer reports whether anything but the info decides what a model is shown.
func (c *sessionConfig) shapesOffer() bool {
	rules, isRules := c.Policy.(Rules)
	return !isRules || len(rules) > 0 || c.tools != nil || len(c.HiddenGroups) > 0 || c.FixedTools || c.Settings != nil || len(c.Limits) > 0
}
