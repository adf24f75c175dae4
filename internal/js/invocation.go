package js

// MaxIndexedArguments is the most arguments that an Invocation takes.
const MaxIndexedArguments = 4

// An Invocation is a call that gets its arguments by index instructions, and is
// made when it has the last: o[method][a][b], or o[method][0] with none. Starlark
// copies the arguments of each call of Go code and gives it a frame; this way
// needs neither, so it serves where the callee is likely to be the library's.
type Invocation struct {
	Opaque
	run          *Run
	callee, this Value
	have, want   int
	args         [MaxIndexedArguments]Value
	next         *Invocation // among the run's spare ones
}

// An InvokeSite is the index that begins an Invocation: of the method that it
// names, or of the indexed value itself.
type InvokeSite struct {
	Site
	arguments int
	isMethod  bool
}

// NewInvokeSite returns a site for a method, whose key must not be an array
// index, or with an empty key for a plain call.
func NewInvokeSite(r *Run, key Key, arguments int) *InvokeSite {
	return &InvokeSite{*NewSite(r, key), arguments, key != ""}
}

func (s *InvokeSite) begin(v Value) Value {
	r, callee, this := s.run, v, Undefined
	if o, ok := v.(*Object); ok && s.isMethod {
		callee, this = s.get(o, o), v
	} else if s.isMethod {
		callee, this = s.getAny(v), v
	}
	if !IsCallable(callee) {
		callee = &notCallable{run: r, miss: r.lastMiss}
	}
	c := r.takeInvocation()
	c.callee, c.this, c.want = callee, this, s.arguments
	return c
}

// takeInvocation returns a spare one. One that a throw has left is just dropped.
func (r *Run) takeInvocation() *Invocation {
	c := r.spare
	if c == nil {
		r.Alloc(144)
		return &Invocation{run: r}
	}
	r.spare = c.next
	return c
}

// Get takes the next argument.
func (c *Invocation) Get(argument Value) (Value, bool, error) {
	c.args[c.have] = argument
	c.have++
	if c.have < c.want {
		return c, true, nil
	}
	if f, ok := c.callee.(*Object); ok {
		return c.call(f, c.this, c.want), true, nil
	}
	return c.run.CallNothing(c.callee.(*notCallable).miss, c.this, c.args[:c.want]), true, nil
}

// call makes the call, and keeps the invocation for another.
func (c *Invocation) call(f *Object, this Value, arguments int) Value {
	r := c.run
	result := r.call(f, this, c.args[:arguments:arguments])
	for i := range max(arguments, c.have) {
		c.args[i] = nil
	}
	c.callee, c.this, c.have, c.next, r.spare = nil, nil, 0, r.spare, c
	return result
}
