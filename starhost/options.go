package starhost

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Options say how a program is run. The zero value is the code profile with
// no tools.
type Options struct {
	// Profile chooses the default dialect and limits, and how a program gives
	// its result. Empty means [Code].
	Profile Profile
	// Dialect overrides the profile's.
	Dialect Dialect
	// Limits override the profile's.
	Limits Limits
	// Tools is what the program reaches through its tools object.
	Tools Toolbox
	// Search, if set, is the program's search function. It gets the JSON of
	// the argument and returns {"tools": [{"name": …}, …], …}. It is called on
	// the program's own goroutine, so it must be quick.
	Search func(ctx context.Context, input json.RawMessage) (json.RawMessage, error)
	// Now is the program's clock; nil means time.Now.
	Now func() time.Time
	// Random is the source of Math.random, in [0, 1); nil means the system's.
	Random func() float64
	// OwnProcess promises that the process does nothing but run this program.
	// Only then can the execute and large profiles measure the memory that is live;
	// otherwise they count all that is allocated, as the code profile does.
	OwnProcess bool
}

func (o *Options) validate() error {
	switch {
	case o.Profile != "" && o.Profile != Code && o.Profile != Execute && o.Profile != Large:
		return fmt.Errorf("there is no profile %q", o.Profile)
	case o.Dialect != "" && o.Dialect != Confined && o.Dialect != Standard:
		return fmt.Errorf("there is no dialect %q", o.Dialect)
	}
	return o.Limits.Validate()
}

// A Profile is a set of defaults.
type Profile string

// The profiles.
const (
	// Code gives the model the program's result, in the confined dialect.
	Code Profile = "code"
	// Execute gives the model what text(value) selects, in the standard
	// dialect. A tool call resolves to the result's Data alone, if it has any.
	Execute Profile = "execute"
	// Large is Code for work of real size: the standard dialect, wide limits,
	// timers, store, load and image. With the engine alone, what is stored lasts
	// as long as the run, and image throws; package bridge gives both their use.
	Large Profile = "large"
)

// A Dialect is how much of JavaScript a program may use.
type Dialect string

// The dialects.
const (
	// Confined leaves out prototypes, symbols and risky regular expressions.
	Confined Dialect = "confined"
	// Standard is JavaScript as Node runs it.
	Standard Dialect = "standard"
)

// Dialect returns the dialect that the profile has by default.
func (p Profile) Dialect() Dialect {
	if p == Execute || p == Large {
		return Standard
	}
	return Confined
}
