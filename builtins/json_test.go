package builtins

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/internal/js"
)

func newTestRun() *js.Run {
	return js.NewRun(js.Config{
		Library: Library(false), CallDepth: 64, CopyNodes: 1 << 18, DataDepth: 128,
		Now: func() time.Time { return time.UnixMilli(1e12) }, Random: func() float64 { return 0.5 },
	}, 0, math.MaxInt)
}

// FuzzJSON holds the parser and the writer against encoding/json.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0,2.50,1e3,true,null],"1":{},"a":"é\n\u00e9\ud83d\ude00\ud83d"}`, ` [ "eight by eight \" bytes" , 0.1234567890123456 ] `,
		`{"a":1,}`, `"\`, `"\u12`, `-`, `01`, `1e`, `tru`, "\"\x01\"", `[[[[`, `12345678901234567890`, `😀 is not the start of any JSON`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := newTestRun()
		var v js.Value
		thrown := r.Try(func() { v = Import(r, text) })
		if r.Refusals > 0 || !utf8.ValidString(text) {
			return
		}
		require.Equal(t, json.Valid([]byte(text)), thrown == nil)
		var want, got any
		if thrown != nil || json.Unmarshal([]byte(text), &want) != nil {
			return
		}
		written, _ := Export(r, v, "result")
		require.NoError(t, json.Unmarshal(written, &got))
		// Two keys that differ in half a pair become one, in an order of their own.
		if !strings.ContainsRune(string(written), utf8.RuneError) {
			require.Equal(t, want, got)
		}
		if _, isString := v.(*js.String); !isString {
			require.Equal(t, string(written), Describe(r, v, len(written)))
		}
		cut := Describe(r, v, len(text)/2)
		require.True(t, len(cut) <= len(text)/2 && utf8.ValidString(cut), cut)
	})
}

func recordsText() string {
	var records []string
	for i := range 1000 {
		records = append(records, fmt.Sprintf(
			`{"id":%d,"title":"Fix the parser's fault number %d","state":"open","cost":%d.25,"user":{"login":"user%d","admin":false},"labels":["bug","ui"]}`, i, i, i, i%9))
	}
	return "[" + strings.Join(records, ",") + "]"
}

func BenchmarkParseJSON(b *testing.B) {
	text := recordsText()
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		parseJSON(newTestRun(), text, js.Null)
	}
}

func BenchmarkStringifyJSON(b *testing.B) {
	r, text := newTestRun(), recordsText()
	v := Import(r, text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		jsonStringify(r, nil, js.Args{v})
	}
}
