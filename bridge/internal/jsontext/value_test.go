package jsontext

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnOutlineChecksWhatItDoesNotShow(t *testing.T) {
	value, err := Outline([]byte(`{"a": {"b": [1]}, "c": 2}`), 2)
	require.NoError(t, err)
	assert.Equal(t, `{"b": [1]}`, value.Get("a").Raw())
	assert.False(t, value.Get("a").Get("b").Exists())
	assert.Equal(t, "2", value.Get("c").Raw())

	_, err = Outline([]byte(`{"a": {"b": [1,]}, "c": 2}`), 2)
	assert.Error(t, err)
}

func TestASampleHasTheFirstValuesOfEachList(t *testing.T) {
	value, err := Sample(`{"a":[[1,2,3],[4],[5]],"b":{"c":6,"d":7,"e":8},"f":9}`, 9, 2)
	require.NoError(t, err)
	var leaves []string
	var walk func(Value)
	walk = func(v Value) {
		if v.Kind() == Number {
			leaves = append(leaves, v.Raw())
		}
		for inner := range v.Values() {
			walk(inner)
		}
	}
	walk(value)
	assert.Equal(t, []string{"1", "2", "4", "6", "7"}, leaves)
	assert.Equal(t, `[[1,2,3],[4],[5]]`, value.Get("a").Raw())
	_, err = Sample(`[1,2,3,]`, 9, 2)
	assert.Error(t, err)
}
