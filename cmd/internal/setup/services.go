package setup

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/openapi"
)

// A service is an HTTP service with an OpenAPI description, as the configuration gives it.
type service struct {
	Spec    string            `toml:"spec"`
	BaseURL string            `toml:"base_url"`
	Headers map[string]string `toml:"headers"`
	Include []string          `toml:"include"`
	Exclude []string          `toml:"exclude"`
	OAuth   struct {
		ClientID     string   `toml:"client_id"`
		ClientSecret string   `toml:"client_secret"`
		TokenURL     string   `toml:"token_url"`
		Scopes       []string `toml:"scopes"`
	} `toml:"oauth"`
}

// services returns those of the configuration and of --openapi, which gives a
// service its spec and keeps the rest of what the configuration says of it.
func (c *config) services(flags Flags, warn func(error)) (services []openapi.Service, err error) {
	specs := map[string]string{}
	for name, s := range c.OpenAPI {
		if flags.Tools == "" { // recorded tools are for a run with no side effects
			specs[name] = s.Spec
		}
	}
	flagged := map[string]bool{}
	for _, flag := range flags.OpenAPI {
		name, spec, _ := strings.Cut(flag, "=")
		if name == "" || spec == "" || flagged[name] {
			return nil, Usagef("--openapi must be NAME=FILE or NAME=URL, once for each name")
		}
		specs[name], flagged[name] = spec, true
	}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		v := newVariables(anyClient, c.path, flags.Workspace)
		s := c.OpenAPI[name].expand(name, v)
		for _, note := range v.unset {
			warn(fmt.Errorf("%s: the service %q uses %s", c.path, name, note))
		}
		if flagged[name] {
			s.Spec = specs[name]
		} else if s.Spec != "" && !isURL(s.Spec) && !filepath.IsAbs(s.Spec) {
			s.Spec = filepath.Join(filepath.Dir(c.path), s.Spec)
		}
		if v.err != nil {
			warn(fmt.Errorf("%s: the service %q needs %w, so it is left out", c.path, name, v.err))
		} else if err := s.Validate(); err != nil {
			return nil, c.errorAt("openapi."+name, "%v", err)
		} else {
			services = append(services, s)
		}
	}
	return services, nil
}

func (s service) expand(name string, v *variables) openapi.Service {
	expanded := openapi.Service{
		Name: name, Spec: v.expand(s.Spec), BaseURL: v.expand(s.BaseURL), Headers: map[string]string{}, Include: s.Include, Exclude: s.Exclude,
		OAuth: openapi.ClientCredentials{
			ClientID: v.expand(s.OAuth.ClientID), ClientSecret: v.expand(s.OAuth.ClientSecret), TokenURL: v.expand(s.OAuth.TokenURL), Scopes: s.OAuth.Scopes,
		},
	}
	for key, value := range s.Headers {
		expanded.Headers[key] = v.expand(value)
	}
	return expanded
}

func isURL(spec string) bool {
	return strings.HasPrefix(spec, "http://") || strings.HasPrefix(spec, "https://")
}

// A ServiceStatus is what has become of a service.
type ServiceStatus struct {
	Name string
	openapi.Report
	// Err is why it has no tools, or nil.
	Err error
}

// addServices takes a file that cannot be read for a wrong call. A URL may fail
// today and work tomorrow, so that costs only its own tools.
func (p *Plan) addServices(host *bridge.Host) (statuses []ServiceStatus, err error) {
	warn := p.options.OnError
	for _, s := range p.services {
		report, err := openapi.Add(context.Background(), host, s)
		switch {
		case err != nil && !isURL(s.Spec):
			return nil, UsageError{err}
		case err != nil:
			warn(err)
		case len(report.LeftOut) > 0:
			first := report.LeftOut[0]
			warn(fmt.Errorf("the service %q has operations that are left out (%d), such as %s: %s", s.Name, len(report.LeftOut), first.Tool, first.Reason))
		case len(report.Tools) == 0:
			warn(fmt.Errorf("the service %q has no tools; include and exclude match whole names, such as %s_*", s.Name, s.Name))
		}
		statuses = append(statuses, ServiceStatus{s.Name, report, err})
	}
	return statuses, nil
}
