package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/starhost"
)

// Options configure a [Host]. The zero value has no tools, keeps its journal in memory,
// and has both code and execute off.
type Options struct {
	// Tools is the catalog at the start.
	Tools []Tool
	// Sources add theirs; see [Host.SetSources].
	Sources []Source
	// Policy decides which calls may run. With none, a read-only tool is
	// allowed and any other asks.
	Policy Policy
	// Hooks see each permitted call, in order.
	Hooks []Hook
	// Reviewer is consulted before a user is asked.
	Reviewer Reviewer
	// Secrets are given to the tools that they are bound to, and masked in all
	// that comes back.
	Secrets []Secret
	// Store is the journal. With none, all is kept in memory: the latest 16 MiB of
	// history, and for a day what sessions have saved.
	Store Store
	// FilesDir is where each program that saves files gets a folder, which is deleted
	// once the Store no longer has the program. Each store needs its own.
	FilesDir string
	// MaxFilesBytes is the size of FilesDir past which the oldest files go, but for those
	// of programs that have not ended. It is 1 GiB by default.
	MaxFilesBytes int64
	// Defaults are the settings that hold while they are unset.
	Defaults Settings
	// Code configures the code tool, which a setting turns on.
	Code CodeOptions
	// Execute configures the execute tool.
	Execute ExecuteOptions
	// ApprovalTimeout is how long a program's clock may stop for one approval.
	// At zero, waiting counts toward the program's deadline.
	ApprovalTimeout time.Duration
	// Slots is how many tools a session's searches keep activated; 64 if zero.
	Slots int
	// MaxPrograms is how many programs one user has under way at once; 32 if zero.
	// As many again are kept for the other users. The rest wait, and take turns by user.
	MaxPrograms int
	// MemoryBudget is how many bytes all programs may hold before new ones wait;
	// 4 GiB if zero.
	MemoryBudget int64
	// MaxDirectOutput, if not zero, is how many bytes of a direct call's output
	// reach the model. Under the large profile the whole is kept for load.
	MaxDirectOutput int
	// Names renames the host's own tools.
	Names Names
	// Middleware wraps the running of each tool, the first outermost.
	Middleware []Middleware
	// Tracer is told of the start and the end of each turn, program and call.
	Tracer Tracer
	// OnLog is given each console line of a program as it is logged, up to the
	// limit output_bytes. It must not block.
	OnLog func(program Call, line string)
	// SpareWorkers is how many worker processes are started ahead of need.
	SpareWorkers int
	// OnError is told of faults that no caller would see, such as a failed
	// write to the journal or a tool's panic with its stack. It must not block. With
	// none, they go to the default slog logger.
	OnError func(error)
}

// Names are what a model calls the host's own tools: code, execute and
// tool_search, where empty. Rules, hooks and the journal keep to those three.
type Names struct {
	Code, Execute, Search string
}

// CodeOptions configure the code tool.
type CodeOptions struct {
	// Profile is code, if empty, or large.
	Profile starhost.Profile
	// Dialect and Limits override those of the profile.
	Dialect starhost.Dialect
	Limits  starhost.Limits
	// Worker runs each program in a process of its own; see [WorkerMain].
	Worker bool
	// Durable logs each run, so that it can be replayed, and can pause until a
	// person approves its calls.
	Durable bool
	// CatalogBytes, if not zero, is the room for a catalog of all the tools, which then
	// stands in the description of the input code, as clients cut a tool's own. At zero,
	// the tool's description has the signatures of the primary tools, within 8 KiB.
	CatalogBytes int
	// TimeZone, such as "Europe/Paris", is named to the model as the user's.
	TimeZone string
}

func (o CodeOptions) engine() starhost.Options {
	return starhost.Options{Profile: o.Profile, Dialect: o.Dialect, Limits: o.Limits}
}

// Description is that of the code tool with these options, less any signatures.
func (o CodeOptions) Description() string {
	config := program.NewConfig(o.engine(), o.Worker, o.Durable)
	text, _ := catalog.Guide{Profile: config.Profile, Dialect: config.Dialect, Limits: config.Limits, TimeZone: o.TimeZone}.OpeningWithCounts(nil)
	return strings.TrimSuffix(text, "\n")
}

// ExecuteOptions configure the execute tool.
type ExecuteOptions struct {
	// Enabled offers the tool. It runs in a worker; see [WorkerMain].
	Enabled bool
	// Dialect is standard if empty.
	Dialect starhost.Dialect
	// Limits override those of the execute profile.
	Limits starhost.Limits
}

func (o ExecuteOptions) engine() starhost.Options {
	return starhost.Options{Profile: starhost.Execute, Dialect: o.Dialect, Limits: o.Limits}
}

// WorkerMain makes the daemon's own binary its worker. Call it at the top of
// main, or of TestMain. In a worker it runs one program and exits; otherwise it
// returns at once.
func WorkerMain() { worker.Main() }

// fillIn sets the defaults.
func (o *Options) fillIn() {
	o.Names = Names{cmp.Or(o.Names.Code, codeName), cmp.Or(o.Names.Execute, executeName), cmp.Or(o.Names.Search, searchName)}
	o.Slots = cmp.Or(o.Slots, 64)
	o.MaxPrograms = cmp.Or(o.MaxPrograms, 32)
	o.MemoryBudget = cmp.Or(o.MemoryBudget, 4<<30)
	o.MaxFilesBytes = cmp.Or(o.MaxFilesBytes, 1<<30)
}

func (o *Options) validate() error {
	code, execute := o.Code.engine(), o.Execute.engine()
	switch n := o.Names; {
	case code.Profile.Traits().Selects:
		return fmt.Errorf("the code tool has the profile code or large, not %q", code.Profile)
	case o.Slots < 0 || o.MaxPrograms < 0 || o.SpareWorkers < 0 || o.ApprovalTimeout < 0 || o.MemoryBudget < 0 || o.MaxDirectOutput < 0 || o.Code.CatalogBytes < 0:
		return errors.New("none of Slots, MaxPrograms, SpareWorkers, ApprovalTimeout, MemoryBudget, MaxDirectOutput and CatalogBytes may be negative")
	case n.Code == n.Execute || n.Code == n.Search || n.Execute == n.Search:
		return errors.New("the three Names must differ")
	case (o.Code.Worker || o.Execute.Enabled || o.SpareWorkers > 0) && !worker.Available():
		return errors.New("workers need a call of bridge.WorkerMain at the top of main")
	}
	return cmp.Or(code.Validate(), execute.Validate())
}
