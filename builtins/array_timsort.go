package builtins

import (
	"slices"

	"github.com/codemode/codemode/internal/js"
)

// gallopWins is how many wins in a row make a merge search instead of step.
const gallopWins = 7

// A timSorter makes the comparisons of Tim Peters's sort in the order that V8
// does. Programs see that order: `a > b ? 1 : -1` is not consistent for ties.
type timSorter[T any] struct {
	run       *js.Run
	less      func(x, y T) bool // charges for itself
	items     []T
	spare     []T
	ends      []int // of the sorted runs that are not merged yet, after a 0
	minGallop int
}

func timSort[T any](r *js.Run, items []T, less func(x, y T) bool) {
	s := timSorter[T]{run: r, less: less, items: items, ends: make([]int, 1, 8), minGallop: gallopWins}
	shortest, odd := len(items), 0
	for ; shortest >= 64; shortest /= 2 {
		odd |= shortest & 1
	}
	for start := 0; start < len(items); {
		rest := items[start:]
		n := s.naturalRun(rest)
		for ; n < min(shortest+odd, len(rest)); n++ {
			s.insert(rest[:n+1])
		}
		start += n
		s.ends = append(s.ends, start)
		s.collapse(false)
	}
	s.collapse(true)
}

// naturalRun returns how many items are in order, once reversed if they fall.
func (s *timSorter[T]) naturalRun(items []T) int {
	if len(items) == 1 {
		return 1
	}
	n, falling := 2, s.less(items[1], items[0])
	for n < len(items) && s.less(items[n], items[n-1]) == falling {
		n++
	}
	if falling {
		slices.Reverse(items[:n])
	}
	return n
}

// insert moves the last item to its place among the others.
func (s *timSorter[T]) insert(items []T) {
	last := len(items) - 1
	pivot, low, high := items[last], 0, last
	for low < high {
		if middle := (low + high) / 2; s.less(pivot, items[middle]) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	copy(items[low+1:], items[low:last])
	items[low] = pivot
}

// collapse merges until the runs' lengths fall fast enough, or until one is left.
func (s *timSorter[T]) collapse(wholly bool) {
	size := func(i int) int { return s.ends[i+1] - s.ends[i] }
	crowded := func(i int) bool { return i >= 2 && size(i-2) <= size(i-1)+size(i) }
	for len(s.ends) > 2 {
		i := len(s.ends) - 3
		if wholly || crowded(i+1) || crowded(i) {
			if i > 0 && size(i-1) < size(i+1) {
				i--
			}
		} else if size(i) > size(i+1) {
			return
		}
		s.merge(s.items[s.ends[i]:s.ends[i+2]], size(i))
		s.ends = slices.Delete(s.ends, i+1, i+2)
	}
}

// merge sorts items, whose first n and whose others are each in order.
func (s *timSorter[T]) merge(items []T, n int) {
	chargeMove(s.run, len(items))
	settled := s.gallop(items[:n], items[n], 0, true)
	if items, n = items[settled:], n-settled; n == 0 {
		return
	}
	switch others := s.gallop(items[n:], items[n-1], len(items)-n-1, false); {
	case others == 0:
	case n <= others:
		s.mergeUp(items[:n+others], n)
	default:
		s.mergeDown(items[:n+others], n)
	}
}

// gallop returns how many items go before key, searching outward from hint.
func (s *timSorter[T]) gallop(items []T, key T, hint int, tiesGoBefore bool) int {
	before := func(i int) bool {
		if tiesGoBefore {
			return !s.less(key, items[i])
		}
		return s.less(items[i], key)
	}
	near, far := 0, 1
	var low, high int
	if before(hint) {
		for hint+far < len(items) && before(hint+far) {
			near, far = far, 2*far+1
		}
		low, high = hint+near+1, min(hint+far, len(items))
	} else {
		for far <= hint && !before(hint-far) {
			near, far = far, 2*far+1
		}
		low, high = max(hint-far+1, 0), hint-near
	}
	for low < high {
		if middle := (low + high) / 2; before(middle) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (s *timSorter[T]) setAside(items []T) []T {
	if len(items) > cap(s.spare) {
		s.spare = js.Make[T](s.run, max(len(items), min(2*cap(s.spare), len(s.items)/2)))
	}
	return append(s.spare[:0], items...)
}

// mergeUp fills items from the start. It knows that the right run has the
// first item and the left run the last.
func (s *timSorter[T]) mergeUp(items []T, n int) {
	left, right := s.setAside(items[:n]), items[n:]
	take := func(from *[]T, count int) (more bool) {
		items, *from = items[copy(items, (*from)[:count]):], (*from)[count:]
		return len(right) > 0 && len(left) > 1
	}
	for more := take(&right, 1); more; {
		for leftWins, rightWins := 0, 0; more && max(leftWins, rightWins) < s.minGallop; {
			if s.less(right[0], left[0]) {
				more, leftWins, rightWins = take(&right, 1), 0, rightWins+1
			} else {
				more, leftWins, rightWins = take(&left, 1), leftWins+1, 0
			}
		}
		more = more && s.galloping(func() (int, bool) {
			leftWins := s.gallop(left, right[0], 0, true)
			if !take(&left, leftWins) || !take(&right, 1) {
				return 0, false
			}
			rightWins := s.gallop(right, left[0], 0, false)
			return max(leftWins, rightWins), take(&right, rightWins) && take(&left, 1)
		})
	}
	take(&right, len(right))
	take(&left, len(left))
}

// mergeDown is mergeUp from the other end.
func (s *timSorter[T]) mergeDown(items []T, n int) {
	left, right := items[:n], s.setAside(items[n:])
	take := func(from *[]T, count int) (more bool) {
		room, kept := len(items)-count, len(*from)-count
		copy(items[room:], (*from)[kept:])
		items, *from = items[:room], (*from)[:kept]
		return len(left) > 0 && len(right) > 1
	}
	for more := take(&left, 1); more; {
		for leftWins, rightWins := 0, 0; more && max(leftWins, rightWins) < s.minGallop; {
			if s.less(right[len(right)-1], left[len(left)-1]) {
				more, leftWins, rightWins = take(&left, 1), leftWins+1, 0
			} else {
				more, leftWins, rightWins = take(&right, 1), 0, rightWins+1
			}
		}
		more = more && s.galloping(func() (int, bool) {
			leftWins := len(left) - s.gallop(left, right[len(right)-1], len(left)-1, true)
			if !take(&left, leftWins) || !take(&right, 1) {
				return 0, false
			}
			rightWins := len(right) - s.gallop(right, left[len(left)-1], len(right)-1, false)
			return max(leftWins, rightWins), take(&right, rightWins) && take(&left, 1)
		})
	}
	take(&left, len(left))
	take(&right, len(right))
}

// galloping repeats a round while that pays, and reports whether the merge
// goes on. The more it pays, the sooner later merges turn to it.
func (s *timSorter[T]) galloping(round func() (wins int, more bool)) bool {
	s.minGallop++
	for wins := gallopWins; wins >= gallopWins; {
		s.minGallop = max(1, s.minGallop-1)
		var more bool
		if wins, more = round(); !more {
			return false
		}
	}
	s.minGallop++
	return true
}
