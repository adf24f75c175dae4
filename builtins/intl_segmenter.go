package builtins

import (
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/locale"
)

var (
	segmenterClass           = newIntlClass("Segmenter", needsNew)
	segmentsPrototype        = js.NewIntrinsic()
	segmentIteratorPrototype = js.NewIntrinsic()
)

// segments is the result of segment(input).
type segments struct {
	other
	segmenter *locale.Segmenter
	input     *js.String
	utf8      string // as long as the input's text, byte for byte
}

type segmentIterator struct {
	*segments
	offset, index int // in bytes, and in code units
}

func (*segmentIterator) Class() js.Class { return js.ClassIterator }

func defineSegmenter(lib *js.Library) {
	defineIntlClass(lib, segmenterClass, readFormatter(locale.SegmentOptions, locale.NewSegmenter),
		intlMethod(segmenterClass, "segment", 1, func(r *js.Run, segmenter *locale.Segmenter, args js.Args) js.Value {
			input := r.ToString(args.At(0))
			r.Alloc(48)
			return r.NewInstance(r.Intrinsic(segmentsPrototype), &segments{segmenter: segmenter, input: input, utf8: input.UTF8()})
		}))
	lib.Define(segmentsPrototype, js.Table{Rows: []js.Row{
		method("%Segments%", "containing", 1, segmentsContaining),
		method("%Segments%", js.SymIterator, 0, func(r *js.Run, s *segments, _ js.Args) js.Value {
			r.Alloc(24)
			return r.NewInstance(r.Intrinsic(segmentIteratorPrototype), &segmentIterator{segments: s})
		}),
	}})
	lib.Define(segmentIteratorPrototype, steppingPrototype[*segmentIterator]("Segmenter String Iterator"))
}

func segmentsContaining(r *js.Run, s *segments, args js.Args) js.Value {
	wanted := r.ToInteger(args.At(0))
	if wanted < 0 || wanted >= s.input.Len() {
		return js.Undefined
	}
	for it := (segmentIterator{segments: s}); ; {
		segment, _ := it.Step(r)
		if it.index > wanted {
			return segment
		}
	}
}

var segmentRecord = js.Record{"segment", "index", "input"}

func (it *segmentIterator) Step(r *js.Run) (js.Value, bool) {
	rest := it.utf8[it.offset:]
	if rest == "" {
		return js.Undefined, false
	}
	size, refusal := it.segmenter.First(&r.Meter, rest)
	if refusal != nil {
		panic(r.Refuse(js.RangeErrorPrototype, refusal))
	}
	text := r.Str(it.input.Text()[it.offset:][:size])
	segment := segmentRecord.New(r, text, js.Integer(it.index), it.input)
	if it.segmenter.FindsWords() {
		segment.Put("isWordLike", js.Bool(locale.IsWordLike(rest[:size])))
	}
	it.offset, it.index = it.offset+size, it.index+text.Len()
	return segment, true
}
