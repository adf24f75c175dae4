package js

// A Use is what a program did with a value.
type Use uint8

// The uses that a hint tells apart.
const (
	Passed   Use = iota // to the library, or to an operator
	Accessed            // a property of it was read, set or destructured
	Called
)

// A Misuse is what a hint needs to know of a TypeError.
type Misuse struct {
	Use Use
	// Value is what was used, or nil if that is not known.
	Value Value
	// Key is the first that a pattern was to take from it.
	Key Key
	// Miss is the last one before the error, and so often its cause.
	Miss Miss
}

// A Miss is a read of a property that was not there.
type Miss struct {
	Owner Value // nil if there has been none
	Key   Key
	Index int // if Key is empty
}

// LastMiss returns the latest read of a property that was not there.
func (n *Notes) LastMiss() Miss { return n.lastMiss }

// Fault is TypeError for a misuse, to which it adds the last miss.
func (r *Run) Fault(misuse Misuse, format string, args ...any) *Thrown {
	misuse.Miss = r.lastMiss
	t := r.TypeError(format, args...)
	t.state().Misuse = &misuse
	return t
}
