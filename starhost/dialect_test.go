package starhost_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/dialect"
	"github.com/codemode/codemode/starhost"
)

func TestTheGateAndTheRunRefuseAlike(t *testing.T) {
	for _, refusal := range dialect.ObjectFunctions {
		for _, source := range []string{"Object." + refusal.Name + "({})", "const O = Object; O." + refusal.Name + "({})"} {
			failure := starhost.Run(t.Context(), source, starhost.Options{}).Error
			require.NotNil(t, failure, source)
			assert.Equal(t, refusal.Failure().Message, failure.Message)
			assert.Equal(t, refusal.Failure().Hint, failure.Hint)
		}
	}
}

func TestTheTableHasTheGlobalsThatOnlyStandardHas(t *testing.T) {
	for _, lack := range dialect.Globals {
		for _, name := range lack.Names() {
			assert.NotEqual(t, `"undefined"`, value(t, "typeof "+name, starhost.Options{Dialect: starhost.Standard}), name)
			failure := starhost.Run(t.Context(), "return "+name, starhost.Options{}).Error
			require.NotNil(t, failure, name)
			assert.Equal(t, lack.Cure, failure.Hint)
		}
	}
}

func TestNoNameReachesStarlark(t *testing.T) {
	for _, name := range append(starlark.Universe.Keys(), "constants", "main", "iterate", "attempt", "spend_1") {
		failure := starhost.Run(t.Context(), "return "+name, starhost.Options{Dialect: starhost.Standard}).Error
		require.NotNil(t, failure, name)
		assert.Equal(t, starhost.UnknownGlobal, failure.Kind, name)
	}
}
