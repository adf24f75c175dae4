package locale

import (
	"bytes"
	"encoding/json"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/internal/numtext"
)

// A sample is a random call, and what Node 24 answers: a text, or the name of an error.
type sample struct {
	Number  string
	Time    int64
	Parts   Parts
	Texts   []string
	Options Options
	Want    string
}

func (s sample) run(t *testing.T, collator *Collator) (string, *Error) {
	switch {
	case s.Number != "":
		f, err := NewNumberFormat(s.Options)
		return f.Format(numtext.Parse(s.Number)), err
	case s.Parts != 0:
		f, err := NewDateFormat(s.Options, s.Parts)
		return f.Format(time.UnixMilli(s.Time).UTC()), err
	}
	order, err := NewOrder(s.Options)
	a, b := s.Texts[0], s.Texts[1]
	result, tooLong := collator.Compare(meter.Unlimited(), order, a, b)
	require.Nil(t, tooLong)
	if len([]rune(a+b)) == len(a+b) {
		assert.Equal(t, result, order.CompareASCII(meter.Unlimited(), a, b), "%+v", s)
	}
	return strconv.Itoa(result), err
}

func TestAgreesWithNodeOrRefuses(t *testing.T) {
	data, err := os.ReadFile("testdata/node.jsonl")
	require.NoError(t, err)
	var collator Collator
	refused := 0
	for line := range bytes.Lines(data) {
		var s sample
		require.NoError(t, json.Unmarshal(line, &s))
		got, err := s.run(t, &collator)
		if err != nil && err.Fault == Unsupported {
			refused++
			continue
		}
		if err != nil {
			got = [...]string{OutOfRange: "RangeError", Conflict: "TypeError"}[err.Fault]
		}
		assert.Equal(t, s.Want, got, "%s", line)
	}
	assert.Less(t, refused, bytes.Count(data, []byte("\n"))/5)
}

func TestRefusalsNameTheCause(t *testing.T) {
	assert.Contains(t, CheckTag("de-DE").Message, "de-DE")
	_, err := NewDateFormat(Options{"timeZone": "Asia/Tokyo"}, BothParts)
	assert.Contains(t, err.Message, "Asia/Tokyo")
	_, err = NewNumberFormat(Options{"style": "unit"})
	assert.Contains(t, err.Message, `style: "unit"`)
}
