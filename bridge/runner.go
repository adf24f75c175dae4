package bridge

import (
	"cmp"

	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/starhost"
)

// A runner is how the programs of one profile are run.
type runner struct {
	profile starhost.Profile
	dialect starhost.Dialect // empty for the profile's
	// overrides are the limits that were set, and limits has every one.
	overrides, limits starhost.Limits
	worker, durable   bool
}

// with returns the runner with more limits set.
func (r runner) with(overrides starhost.Limits) runner {
	r.overrides = r.overrides.With(overrides)
	r.limits = r.profile.Limits().With(r.overrides)
	return r
}

func (r runner) dialectInForce() starhost.Dialect { return cmp.Or(r.dialect, r.profile.Dialect()) }

// engineOptions are for a run that is given its world.
func (r runner) engineOptions() starhost.Options {
	options := starhost.Options{Profile: r.profile, Dialect: r.dialectInForce(), Limits: r.limits}
	if _, isSet := r.overrides[starhost.ToolCalls]; !isSet && r.profile == starhost.Large {
		options.Limits = r.limits.With(nil)
		delete(options.Limits, starhost.ToolCalls) // so that the receipt groups many calls
	}
	if r.profile != starhost.Execute {
		options.Search = worker.SearchByWorld
	}
	return options
}
