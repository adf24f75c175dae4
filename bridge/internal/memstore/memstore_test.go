package memstore_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/memstore"
	"github.com/codemode/codemode/bridge/storetest"
	"github.com/codemode/codemode/starhost"
)

func TestTheStoreInMemoryKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(*testing.T) storetest.Opener {
		store := memstore.New()
		return func() bridge.Store { return store }
	})
}

func TestTheStoreInMemoryKeepsOnlyTheLatestHistory(t *testing.T) {
	store, output := memstore.New(), strings.Repeat("x", 1<<20)
	require.NoError(t, store.Add(t.Context(), bridge.Item{ID: "open", Status: starhost.StatusRunning}))
	for n := range 100 {
		require.NoError(t, store.Add(t.Context(), bridge.Item{ID: fmt.Sprint(n), Status: starhost.StatusCompleted, Output: output}))
	}
	page, err := store.Items(t.Context(), bridge.Query{Limit: 1000})
	require.NoError(t, err)
	items := page.Items
	assert.Less(t, len(items), 22)
	assert.Equal(t, []string{"open", "99"}, []string{items[0].ID, items[len(items)-1].ID})
}
