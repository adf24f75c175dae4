package js

import "go.starlark.net/starlark"

// A call costs Starlark as much as twenty instructions. So an arrow that is written
// as the callback of an array's method is lowered to a loop, and one call of its
// def serves all the elements:
//
//	xs.map((x, i) => x * i)    def anonymous_def(_turns):
//	                               for x in _turns:
//	                                   i = _turns.second
//	                                   _turns.answer = x * i
//
// Whatever else gets hold of the function calls it with a loop of one turn.

// A Loop is the way in which a def makes the calls of [Turns].
type Loop uint8

// The ways.
const (
	NoLoop Loop = iota
	// AnswersEach is the way above.
	AnswersEach
	// AnswersTrue gives no answer where that is false.
	AnswersTrue
	// AnswersLast begins with _turns.total, and loops over the second arguments.
	// Each result is the next first argument, and only the last is an answer.
	AnswersLast
)

// Turns are the calls that a method of the library makes of its callback.
type Turns interface {
	// Next begins a call and returns its first argument, or nil if there is no more.
	Next() Value
	// Argument returns another of its arguments, or nil if it has not so many.
	Argument(i int) Value
	// Answer takes its result.
	Answer(Value)
	// Loop returns the way that serves it besides AnswersEach, if there is one.
	Loop() Loop
}

// TurnArguments names the arguments of a turn, as generated code reads them.
var TurnArguments = [...]string{"total", "second", "third", "fourth"}

// CallEach makes the calls of the function o.
func (o *Object) CallEach(this Value, turns Turns) {
	r := o.run
	f := o.internal.(*Function)
	var args [len(TurnArguments)]Value
	for args[0] = turns.Next(); args[0] != nil; args[0] = turns.Next() {
		if way := f.Code.Loop; way == AnswersEach || way != NoLoop && way == turns.Loop() {
			r.loop(f, r.takeFeed(), turns, args[0])
			return
		}
		n := 1
		for ; n < len(args) && (f.Def == nil || f.Code.Variadic || n < f.Code.Params); n++ {
			args[n] = turns.Argument(n)
			if args[n] == nil {
				break
			}
		}
		turns.Answer(r.Call(o, this, args[:n]...))
	}
}

// A feed is Turns as generated code sees them.
type feed struct {
	Opaque
	run   *Run
	code  *Code
	turns Turns
	first Value // the argument of the first turn, until that begins
	once  oneTurn
	next  *feed // among the run's spare ones
}

// takeFeed returns a spare one. One that a throw has left is just dropped.
func (r *Run) takeFeed() *feed {
	d := r.spareFeed
	if d == nil {
		r.Alloc(144)
		return &feed{run: r}
	}
	r.spareFeed = d.next
	return d
}

// loop calls a def that loops. The call pays for the first turn, which has begun.
func (r *Run) loop(f *Function, d *feed, turns Turns, first Value) {
	d.code, d.turns, d.first = f.Code, turns, first
	r.scratch = append(r.scratch[:0], d)
	r.Invoke(f, r.scratch)
	d.turns, d.next, r.spareFeed = nil, r.spareFeed, d
}

func (d *feed) Iterate() starlark.Iterator { return d }
func (*feed) Done()                        {}
func (*feed) AttrNames() []string          { return nil }

func (d *feed) Next(argument *Value) bool {
	v := d.first
	if v != nil {
		d.first = nil
	} else {
		v = d.turns.Next()
		if v == nil {
			return false
		}
		d.run.Enter(&d.code.Entry)
	}
	if d.code.Loop == AnswersLast {
		v = d.argument(1)
	}
	*argument = v
	return true
}

func (d *feed) Attr(name string) (Value, error) {
	switch name {
	case "second":
		return d.argument(1), nil
	case "third":
		return d.argument(2), nil
	case "fourth":
		return d.argument(3), nil
	}
	return d.first, nil
}

func (d *feed) argument(i int) Value {
	if v := d.turns.Argument(i); v != nil {
		return v
	}
	return Undefined
}

func (d *feed) SetField(_ string, answer Value) error {
	d.turns.Answer(answer)
	return nil
}

// oneTurn is an ordinary call of a def that loops.
type oneTurn struct {
	args   [len(TurnArguments)]Value
	answer Value
}

func (*oneTurn) Loop() Loop             { return NoLoop }
func (*oneTurn) Next() Value            { return nil }
func (t *oneTurn) Argument(i int) Value { return t.args[i] }
func (t *oneTurn) Answer(v Value)       { t.answer = v }

func (r *Run) loopOnce(f *Function, args Args) Value {
	d := r.takeFeed()
	copy(d.once.args[:], args)
	d.once.answer = False
	r.loop(f, d, &d.once, args.At(0))
	answer := d.once.answer
	d.once = oneTurn{}
	return answer
}
