package js

import "github.com/codemode/codemode/internal/diag"

type job struct {
	reaction Reaction
	value    Value
	rejected bool
}

// jobQueue is first in, first out.
type jobQueue struct {
	jobs []job
	head int
}

// Enqueue adds a job.
func (r *Run) Enqueue(reaction Reaction, v Value, rejected bool) {
	r.Work(2)
	q := &r.jobs
	if len(q.jobs) == cap(q.jobs) && q.head > len(q.jobs)/2 {
		kept := copy(q.jobs, q.jobs[q.head:])
		clear(q.jobs[kept:])
		q.jobs, q.head = q.jobs[:kept], 0
	}
	q.jobs = Append(r, q.jobs, job{reaction, v, rejected})
}

// runJob runs the oldest job, and returns false if there is none.
func (r *Run) runJob() bool {
	q := &r.jobs
	if q.head == len(q.jobs) {
		return false
	}
	next := q.jobs[q.head]
	q.jobs[q.head] = job{}
	q.head++
	next.reaction.React(r, next.value, next.rejected)
	return true
}

// Block is await at the program's top level. Nothing lies beneath that on the
// stack, so it can run jobs, and wait for tools, until its own job comes up.
func (r *Run) Block(v Value) Value {
	var awaited outcome
	r.Await(v, &awaited)
	r.runUntil(&awaited.value)
	if awaited.rejected {
		panic(r.Throw(awaited.value))
	}
	return awaited.value
}

type outcome struct {
	value    Value
	rejected bool
}

func (o *outcome) React(_ *Run, v Value, rejected bool) { o.value, o.rejected = v, rejected }

// Settle returns what a program's result settles to. It runs no job past that.
func (r *Run) Settle(result Value) Value {
	if _, ok := result.(*Object); !ok {
		return result
	}
	p := r.NewPromise()
	p.handled = true
	p.Resolve(result)
	r.runUntil(&p.Result)
	if p.Rejected {
		panic(r.Throw(p.Result))
	}
	return p.Result
}

func (r *Run) runUntil(settled *Value) {
	for *settled == nil {
		if !r.runJob() && !r.Host.Wait() {
			r.Fail(diag.Errorf(diag.ExecutionFailure, "The program awaits a promise that nothing can settle any more").
				WithHint("Check that every new Promise calls resolve or reject."))
		}
	}
}
