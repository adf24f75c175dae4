package bridge_test

import (
	"context"
	"encoding/json"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/starhost"
)

type numbers struct {
	ID     int64             `json:"id,omitempty"`
	IDs    []*uint64         `json:"ids,omitempty"`
	ByName map[string]int    `json:"byName,omitempty"`
	Number json.Number       `json:"number,omitempty"`
	Big    big.Int           `json:"big,omitzero"`
	Quoted int64             `json:"quoted,string,omitempty"`
	Float  float64           `json:"float,omitempty"`
	Bytes  []byte            `json:"bytes,omitempty"`
	Raw    []json.RawMessage `json:"raw,omitempty"`
	Own    ownID             `json:"own,omitzero"`
}

type ownID struct{ value int64 }

func (id *ownID) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, &id.value) }

func startNumbers(t *testing.T) *fixture {
	same := bridge.NewTool("same", "", func(_ context.Context, in numbers) (numbers, error) { return in, nil })
	same.ReadOnly = true
	return start(t, bridge.Options{Tools: []bridge.Tool{same}})
}

func TestAProgramCannotPassOnANumberThatItMayHaveRounded(t *testing.T) {
	f := startNumbers(t)
	for input, path := range map[string]string{
		`{"id":9007199254740993}`: "id", `{"id":-9007199254740992}`: "id", `{"ids":[1,18446744073709551000]}`: "ids[1]",
		`{"byName":{"a":1e18}}`: "byName.a", `{"number":1234567890123456789}`: "number", `{"big":1e30}`: "big",
		`{"own":9007199254740993}`: "own", `{"raw":[9007199254740993]}`: "raw[0]", `{"raw":[{"a":[1,9007199254740993]}]}`: "raw[0].a[1]",
	} {
		var got struct {
			Kind    starhost.Kind
			Message string
		}
		assert.NoError(t, json.Unmarshal([]byte(f.value(`try { await tools.same(`+input+`) } catch (e) { return { kind: e.kind, message: e.message } }`)), &got))
		assert.Equal(t, starhost.InvalidToolInput, got.Kind, input)
		assert.Contains(t, got.Message, ": "+path+" is ", input)
	}
	assert.Contains(t, f.call("code", `{"code":"await tools.same({ id: 2 ** 60 })"}`).Error.Hint, "Call same directly")

	const exact = `{"id":9007199254740991,"number":1e+30,"quoted":"9007199254740993","float":1e+21,"bytes":"aGk=","raw":[{"a":1,"b":1e+30}]}`
	assert.Equal(t, exact, f.value(`return (await tools.same(`+exact+`)).data`))
}

func TestADirectCallKeepsEveryDigit(t *testing.T) {
	f := startNumbers(t)
	const exact = `{"id":9007199254740993,"ids":[18446744073709551615],"number":1.10,"big":123456789012345678901234567890,"raw":[{"b":1.0,"a":2}]}`
	for input, want := range map[string]string{
		exact: exact,
		`{"id":9007199254740993.0,"ids":[1e18,0.0],"raw":[{"b":1.0,"a":2}]}`: `{"id":9007199254740993,"ids":[1000000000000000000,0],"raw":[{"b":1.0,"a":2}]}`,
	} {
		assert.Equal(t, want, f.call("same", input).Output)
	}
	for _, input := range []string{`{"id":9223372036854775808}`, `{"id":1e999}`, `{"bytes":"*"}`, `{"quoted":1}`} {
		assert.Equal(t, starhost.InvalidToolInput, directly(f, "same", input).Kind, input)
	}
}
