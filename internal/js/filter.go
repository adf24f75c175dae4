package js

// Most keys that are looked for in the library's prototypes, or among the indexes of a
// sparse array, are not there. A filter says so without hashing their text.

// A filter is a set of numbers, which may also seem to have some that it was not given.
// Its length is a power of two.
type filter []uint64

func (f filter) add(n int) { f[n/64&(len(f)-1)] |= 1 << (n % 64) }

func (f filter) mayHave(n int) bool { return f[n/64&(len(f)-1)]>>(n%64)&1 != 0 }

// fingerprint returns a number that tells most of the library's keys apart.
func (k Key) fingerprint() int {
	if k == "" {
		return 0
	}
	return len(k)*97 + int(k[0])*31 + int(k[len(k)-1])
}

// noteIndex is told of the index that a shape's last field spells.
func (s *shape) noteIndex(r *Run, i int) {
	const fieldsPerWord = 2
	if len(s.fields) <= fieldsPerWord*len(s.indexes) {
		s.indexes.add(i)
		return
	}
	words := 1
	for words < len(s.fields) {
		words *= 2
	}
	r.Alloc(8 * words)
	s.indexes = make(filter, words)
	for _, f := range s.fields { // each has paid for its share of this
		if i, ok := f.key.Index(); ok {
			s.indexes.add(i)
		}
	}
}
