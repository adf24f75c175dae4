package journal_test

import (
	"path/filepath"
	"testing"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/journal"
	"github.com/codemode/codemode/bridge/storetest"
)

func TestTheContractOfStores(t *testing.T) {
	create := func(t *testing.T) storetest.Opener {
		path := filepath.Join(t.TempDir(), "journal.db")
		return func() bridge.Store { return must(journal.Open(t.Context(), path, journal.Options{})) }
	}
	storetest.Run(t, create)
	storetest.RunPruning(t, create)
}
