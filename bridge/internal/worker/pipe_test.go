package worker

import (
	"bytes"
	"math"
	"math/rand"
	"reflect"
	"strings"
	"testing"
	"testing/quick"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

func encoded(f frame) []byte {
	var wire bytes.Buffer
	_ = newPipe(nil, &wire).send(f)
	return wire.Bytes()
}

// This fails, too, for a new field of a kind that the pipe cannot carry.
func TestEveryFrameArrivesAsItWasSent(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	frames := []frame{{}, {Text: "\xff\xed\xa0\x80", Endings: []world.Ending{}, Wait: &world.Wait{Timer: math.MinInt64}}}
	for range 100 {
		v, ok := quick.Value(reflect.TypeFor[frame](), random)
		require.True(t, ok)
		frames = append(frames, v.Interface().(frame))
	}
	var wire bytes.Buffer
	p := newPipe(&wire, &wire)
	for _, sent := range frames {
		require.NoError(t, p.send(sent))
	}
	for _, sent := range frames {
		received, err := p.receive(math.MaxInt)
		require.NoError(t, err)
		require.Equal(t, sent, received)
	}
}

func TestAllOfAFrameCountsTowardItsLimit(t *testing.T) {
	half := strings.Repeat("a", 501)
	for _, f := range []frame{
		{Text: half, Call: &world.Call{Input: []byte(half)}},
		{Answer: &world.Answer{Names: make([]string, 200)}},
		{Endings: make([]world.Ending, 50)},
	} {
		_, err := newPipe(bytes.NewReader(encoded(f)), nil).receive(1000)
		assert.ErrorIs(t, err, errTooLarge)
	}
}

func FuzzAFrameIsReadOrRefused(f *testing.F) {
	f.Add(encoded(has))
	f.Add(encoded(frame{Run: &run{Limits: starhost.Limits{"a": 1}}, Endings: make([]world.Ending, 1)}))
	f.Add(bytes.Repeat([]byte{0xff}, 20))
	f.Fuzz(func(t *testing.T, wire []byte) {
		if got, err := newPipe(bytes.NewReader(wire), nil).receive(100); err == nil {
			assert.LessOrEqual(t, len(got.Text), 100)
		}
	})
}

func TestEqualOutputAndDataCrossThePipeOnce(t *testing.T) {
	text := `"` + strings.Repeat("a", 100_000) + `"`
	for _, sent := range []world.Outcome{{Output: text, Data: text}, {Output: text, Data: "1"}, {Output: text}, {Data: text}, {}} {
		var wire bytes.Buffer
		p := newPipe(&wire, &wire)
		require.NoError(t, p.send(outcomeFrame(&sent)))
		assert.Less(t, wire.Len(), len(text)+200)
		f, err := p.receive(math.MaxInt)
		require.NoError(t, err)
		assert.Equal(t, &sent, f.outcome())
	}
}
