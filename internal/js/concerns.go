package js

// The operations of a run that few callers need are grouped by concern.
// A group is only the run's pointer, so it costs nothing.
type (
	// BigInts makes BigInts, and calculates with them.
	BigInts struct{ run *Run }
	// Iterators is the protocol of iteration.
	Iterators struct{ run *Run }
	// Jobs is the queue of jobs, and the loop that runs them.
	Jobs struct{ run *Run }
	// Numerals reads the text of numbers.
	Numerals struct{ run *Run }
	// Promises makes promises, and awaits them.
	Promises struct{ run *Run }
	// Stack bounds the depth of calls, and tells what is running.
	Stack struct{ run *Run }
)

// BigInts returns the run's operations on BigInts.
func (r *Run) BigInts() BigInts { return BigInts{r} }

// Iterators returns the run's operations on iterators.
func (r *Run) Iterators() Iterators { return Iterators{r} }

// Jobs returns the run's queue of jobs.
func (r *Run) Jobs() Jobs { return Jobs{r} }

// Numerals returns the run's reader of numbers.
func (r *Run) Numerals() Numerals { return Numerals{r} }

// Promises returns the run's operations on promises.
func (r *Run) Promises() Promises { return Promises{r} }

// Stack returns the run's stack of calls.
func (r *Run) Stack() Stack { return Stack{r} }
