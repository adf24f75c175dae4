package link

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARequestIsOnOneLine(t *testing.T) {
	assert.Equal(t, `{"jsonrpc":"2.0","method":"a"}`, string(requestText(nil, "a", nil)))
	params := Params{"lf": []byte("[1,\n2]"), "cr": []byte("[1,\r2]"), "as is": []byte(`[1, "\n"]`), "none": nil}
	assert.Equal(t, `{"jsonrpc":"2.0","id":7,"method":"a","params":{"as is":[1, "\n"],"cr":[1,2],"lf":[1,2],"none":null}}`, string(requestText([]byte("7"), "a", params)))
}
