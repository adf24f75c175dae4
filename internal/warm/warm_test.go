package warm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/codemode/codemode/starhost"
)

func TestTheProgramRunsToItsEnd(t *testing.T) {
	receipt := starhost.Run(t.Context(), Program, starhost.Options{Profile: starhost.Large})
	assert.JSONEq(t, `[{"s":"a0"},{"s":"a1"}]`, string(receipt.Value))
}
