package js

// stringsPerBatch is how many strings share one allocation at most.
const stringsPerBatch = 32

// A StringBatch makes many strings with few allocations. A string points to no
// other value, so one that lives on keeps little else alive.
type StringBatch struct {
	free []String
	made int
}

// ASCII is [Run.Shared] for text that is known to be ASCII.
func (b *StringBatch) ASCII(r *Run, text string) *String {
	if len(text) <= 1 {
		return r.newString(text, len(text))
	}
	if len(b.free) == 0 {
		b.free = Make[String](r, min(b.made+2, stringsPerBatch))
		b.made += len(b.free)
	}
	s := &b.free[0]
	s.text, s.run, b.free = text, r, b.free[1:]
	return s
}
