package parse

import (
	"slices"
	"strings"
)

// blank is white space to JavaScript, and unlike a space can be told from the
// program's own.
const blank = "\v"

// An erasure is a program's code with blanks for its types.
type erasure struct {
	text       string
	insertions []insertion // in order
}

// An insertion is text that a class needs added, at an offset in the source's code.
type insertion struct {
	at   int
	text string
}

// origin turns an offset in the text into one in the source's code.
func (e *erasure) origin(offset int) int {
	for _, i := range e.insertions {
		if offset > i.at {
			offset = max(offset-len(i.text), i.at)
		}
	}
	return offset
}

// erasure returns the text with its insertions made.
func (e *eraser) erasure() *erasure {
	slices.SortStableFunc(e.insertions, func(a, b insertion) int { return a.at - b.at })
	var text strings.Builder
	done := 0
	for _, i := range e.insertions {
		text.Write(e.text[done:i.at])
		text.WriteString(i.text)
		done = i.at
	}
	text.Write(e.text[done:])
	return &erasure{text.String(), e.insertions}
}

func (e *eraser) insertAfter(token int, text string) {
	e.insertions = append(e.insertions, insertion{e.tokens[token].at + len(e.tokens[token].text), text})
}

// blankType blanks what read reads, which must be there.
func (e *eraser) blankType(read func() bool) {
	start := e.at
	e.require(read())
	e.blankFrom(start)
}

// blankFrom blanks what has been read from the token start on, and the spaces
// before it.
func (e *eraser) blankFrom(start int) {
	if start == e.at {
		return
	}
	from, last := e.tokens[start].at, &e.tokens[e.at-1]
	for from > 0 && e.text[from-1] == ' ' {
		from--
	}
	for i := from; i < last.at+len(last.text); i++ {
		e.text[i] = blank[0]
	}
}
