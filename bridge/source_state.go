package bridge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/secret"
	"github.com/codemode/codemode/bridge/internal/toolset"
	"github.com/codemode/codemode/internal/diag"
)

// maxReported is how many of the tools left out of one listing the user is told of.
const maxReported = 20

// stillStarting is what a model is told of a source that has had no tools yet.
const stillStarting = "is still starting"

// A mountState is a listing, made ready. It never changes.
type mountState struct {
	Listing
	// offered has its valid tools, and all its credentials so far.
	offered *toolset.Source[*entry]
	invalid map[string]string // why the other tools are not
	// hasStarted says that its first attempt is over.
	hasStarted bool
}

func firstState(info SourceInfo) *mountState {
	state := catalog.SourceState{Prefix: info.Prefix, Title: info.Title, Unavailable: stillStarting}
	return &mountState{Listing: Listing{Starting: true}, offered: &toolset.Source[*entry]{Name: info.Name, SourceState: state, Masker: new(secret.Masker)}}
}

func (s *mountState) next(listing Listing) (next *mountState, err error) {
	offered := *s.offered
	next = &mountState{Listing: listing, offered: &offered, invalid: s.invalid, hasStarted: s.hasStarted || !listing.Starting}
	for _, credential := range listing.Credentials {
		added := new(secret.Masker)
		if credential.Value != "" {
			err = cmp.Or(err, added.Add(credential.Name, credential.Value, credential.After...))
		}
		offered.Masker = offered.Masker.With(added)
	}
	isSameList := listing.Kept == s.Kept && len(listing.Tools) == len(s.Tools) && (len(s.Tools) == 0 || &listing.Tools[0] == &s.Tools[0])
	if !isSameList {
		offered.Entries, next.invalid = entriesOfSource(listing, offered.Masker)
	}
	next.LeftOut = map[string]string{}
	maps.Copy(next.LeftOut, listing.LeftOut)
	maps.Copy(next.LeftOut, next.invalid)
	offered.Claims = slices.AppendSeq(slices.Clone(listing.Off), maps.Keys(next.LeftOut))
	offered.Instructions = listing.Instructions
	offered.Unavailable = listing.Unavailable
	if !next.hasStarted && len(offered.Entries) == 0 {
		offered.Unavailable = stillStarting
	}
	return next, err
}

// entriesOfSource lets a tool that is not valid cost only itself.
func entriesOfSource(listing Listing, credentials *secret.Masker) (entries []*entry, invalid map[string]string) {
	invalid, seen := map[string]string{}, map[string]bool{}
	for _, tool := range listing.Tools {
		e, err := newEntry(tool)
		if err != nil {
			tool.OutputSchema = nil // it may work with its data undescribed
			e, err = newEntry(tool)
		}
		switch {
		case seen[tool.Name]:
			invalid[tool.Name] = "it is listed twice, and the first is kept"
		case credentials.Text(tool.Name) != tool.Name:
			invalid[tool.Name] = "its name holds a credential"
		case err != nil:
			invalid[tool.Name] = err.Error()
		default:
			e.isKept = listing.Kept
			entries = append(entries, e)
		}
		seen[tool.Name] = true
	}
	return entries, invalid
}

// news has what the user is to be told of a change, each as the end of a sentence.
func (s *mountState) news(before *mountState) (news []string) {
	switch {
	case s.Unavailable != "" && s.Unavailable != before.Unavailable:
		news = append(news, strings.TrimSuffix(s.Unavailable+"; "+s.Notice, "; "))
	case s.Unavailable == "" && s.Notice != "" && s.Notice != before.Notice:
		news = append(news, s.Notice)
	}
	names := slices.Sorted(maps.Keys(s.LeftOut))
	for _, name := range names[:min(len(names), maxReported)] {
		if s.LeftOut[name] != before.LeftOut[name] {
			news = append(news, fmt.Sprintf("has a tool that is left out, %q: %s", diag.Clip(name, maxNameBytes), diag.Clip(s.LeftOut[name], hintBytes)))
		}
	}
	return news
}

func (s *mountState) masked(masker *secret.Masker) Listing {
	listing := s.Listing
	listing.Credentials = nil
	listing.Instructions = masker.Text(s.Instructions)
	listing.Unavailable = masker.Text(s.Unavailable)
	listing.Notice = masker.Text(s.Notice)
	listing.LeftOut = map[string]string{}
	for name, reason := range s.LeftOut {
		listing.LeftOut[masker.Text(name)] = masker.Text(reason)
	}
	return listing
}
