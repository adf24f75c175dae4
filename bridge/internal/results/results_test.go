package results

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/codemode/codemode/internal/world"
)

func TestOnlyTheDataThatWasCheckedIsTakenOnTrust(t *testing.T) {
	checked := world.WithCheckedData(world.Result{}, []byte("no JSON, to show that it is not read"))
	replaced, cut := checked, checked
	replaced.Data = append([]byte(nil), checked.Data...)
	cut.Data = cut.Data[:2]
	assert.False(t, IsValid(&replaced))
	assert.False(t, IsValid(&cut))
	assert.True(t, IsValid(&checked))
	assert.Equal(t, world.Result{Data: checked.Data}, checked)
}
