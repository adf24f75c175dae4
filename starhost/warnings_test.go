package starhost_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/starhost"
)

func TestIntegersThatKeepTheirDigitsGiveNoWarning(t *testing.T) {
	receipt := starhost.Run(t.Context(), `JSON.parse("[9007199254740992, 1234567890123456800, 1e30, 9007199254740993.5]").length`, starhost.Options{})
	assert.Equal(t, "4", string(receipt.Value))
	assert.Empty(t, receipt.Warnings)
}

func TestTheCureForARoundedIntegerWorks(t *testing.T) {
	const start = `const text = "[1, 9007199254740993]"; `
	warnings := starhost.Run(t.Context(), start+"JSON.parse(text)", starhost.Options{}).Warnings
	require.Len(t, warnings, 1)
	_, cure, _ := strings.Cut(warnings[0].Message, "write ")

	receipt := starhost.Run(t.Context(), start+strings.TrimSuffix(cure, "."), starhost.Options{})
	assert.Equal(t, `[1,"9007199254740993"]`, string(receipt.Value))
	assert.Empty(t, receipt.Warnings)
}
