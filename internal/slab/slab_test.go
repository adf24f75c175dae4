package slab

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatIsTakenIsZeroAndApart(t *testing.T) {
	var s Slab[int]
	for _, count := range []int{3, 20_000, 200, 20_000, 20_000} {
		var all [][]int
		for i := range count {
			taken := s.Take(1 + i%8)
			require.Equal(t, make([]int, 1+i%8), taken[:cap(taken)])
			for j := range taken {
				taken[j] = i + 1
			}
			all = append(all, taken)
		}
		for i, taken := range all {
			require.Equal(t, i+1, taken[len(taken)-1])
		}
		s.Reset()
	}
	assert.Len(t, s.chunks, keptChunks)
}
