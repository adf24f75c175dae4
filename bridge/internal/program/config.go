package program

import (
	"cmp"

	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// A Config is how programs are run. It never changes.
type Config struct {
	// Options have the dialect in force, and every limit.
	starhost.Options
	world.Traits
	Worker, Durable bool

	given starhost.Options
}

// NewConfig fills in what the options leave to their profile.
func NewConfig(given starhost.Options, worker, durable bool) *Config {
	profile := cmp.Or(given.Profile, starhost.Code)
	return &Config{
		Options: starhost.Options{Profile: profile, Dialect: cmp.Or(given.Dialect, profile.Dialect()), Limits: profile.Limits().With(given.Limits)},
		Traits:  profile.Traits(), Worker: worker, Durable: durable, given: given,
	}
}

// With returns the config with more limits set, and another profile unless that is empty.
func (c *Config) With(profile starhost.Profile, limits starhost.Limits) *Config {
	return NewConfig(starhost.Options{Profile: cmp.Or(profile, c.Profile), Dialect: c.given.Dialect, Limits: c.given.Limits.With(limits)}, c.Worker, c.Durable)
}

// configOf returns how a logged program was run.
func configOf(logged runlog.Program) *Config {
	options := starhost.Options{Profile: starhost.Profile(logged.Profile), Dialect: starhost.Dialect(logged.Dialect), Limits: starhost.Limits{}}
	for name, value := range logged.Limits {
		options.Limits[starhost.Limit(name)] = value
	}
	return NewConfig(options, logged.Worker && worker.Available(), true)
}

func (c *Config) logged(source string) runlog.Program {
	logged := runlog.Program{Source: source, Profile: string(c.Profile), Dialect: string(c.Dialect), Limits: map[string]int{}, Worker: c.Worker}
	for name, value := range c.Limits {
		logged.Limits[string(name)] = value
	}
	return logged
}
