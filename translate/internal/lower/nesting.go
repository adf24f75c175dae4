package lower

import "github.com/codemode/codemode/internal/diag"

// nesting foresees the work of Starlark's resolver, which cannot be stopped and
// notes a name in every def around its use. Many names used deep down would cost
// it far more than linear time and memory.
type nesting struct {
	around  []int          // the numbers of the defs being made, outermost first
	begun   int            // how many defs have been
	lastUse map[string]int // begun, when each name was last used deep down
	notes   int
}

const (
	// shallow is a depth up to which the work is linear anyway.
	shallow = 12
	// freeNotes is how many a program may cause beyond two for each of its bytes.
	freeNotes = 200_000
)

func (n *nesting) beginDef() {
	n.begun++
	n.around = append(n.around, n.begun)
}

func (n *nesting) endDef() { n.around = n.around[:len(n.around)-1] }

// use counts the defs around this use of the name that have not had one before.
func (n *nesting) use(name string) {
	if len(n.around) <= shallow {
		return
	}
	if n.lastUse == nil {
		n.lastUse = map[string]int{}
	}
	for i, last := len(n.around)-1, n.lastUse[name]; i >= 0 && n.around[i] > last; i-- {
		n.notes++
	}
	n.lastUse[name] = n.begun
}

func (l *lowerer) checkNesting() *diag.Error {
	if l.nesting.notes <= freeNotes+2*len(l.program.Text) {
		return nil
	}
	return l.program.ErrorAt(l.program.Body[0].Idx0(), diag.ParseError, "Too much of the program is nested too deeply in functions and try blocks").
		WithHint("Declare the functions side by side, and pass them their values as arguments.")
}
