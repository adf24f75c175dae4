package js

// An Order is what the text of a comparator such as (a, b) => b.total - a.total says
// of its result. Sorting asks it before it pays for a call.
type Order struct {
	// Path leads from an argument to its number, or its string.
	Path       []Key
	Descending bool
	// Iterates says that a pattern takes each argument apart, as in ([, a], [, b]) => a - b.
	Iterates bool
	// ByLocale says that it is a.name.localeCompare(b.name), and no difference.
	ByLocale bool
	// BreaksTies says that more follows, after ||.
	BreaksTies bool
}

// Less returns the test that sorting makes with o as its comparator. Each is charged as a
// call is. Collate is localeCompare.
func (o *Object) Less(collate func(a, b *String) int) func(x, y Value) bool {
	r := o.run
	call := func(x, y Value) bool { return r.ToNumber(r.Call(o, Undefined, x, y)) < 0 }
	code := o.internal.(*Function).Code
	if code.Order == nil || r.Thread.CallStackDepth()-r.stack.uncounted >= r.CallDepth {
		return call
	}
	order, path := *code.Order, make([]pathStep, len(code.Order.Path))
	for i, key := range order.Path {
		path[i].key = key
		path[i].index, path[i].isIndex = key.Index()
	}
	lessByLocale := func(first, second, x, y Value) bool {
		a, isText := first.(*String)
		b, isAlsoText := second.(*String)
		if !isText || !isAlsoText || order.BreaksTies && a.Equal(b) {
			return call(x, y)
		}
		result := collate(a, b)
		if result == 0 && order.BreaksTies {
			return call(x, y)
		}
		r.Enter(&code.Entry)
		return result < 0
	}
	return func(x, y Value) bool {
		if order.Iterates && (!IsPlainlyIterable(x) || !IsPlainlyIterable(y)) {
			return call(x, y)
		}
		first, second := valueAt(x, path), valueAt(y, path)
		if order.Descending {
			first, second = second, first
		}
		if order.ByLocale {
			return lessByLocale(first, second, x, y)
		}
		a, isNumber := asOrdinary(first)
		b, isAlsoNumber := asOrdinary(second)
		if !isNumber || !isAlsoNumber {
			a, b, isNumber = exactPair(first, second)
		}
		if !isNumber || order.BreaksTies && !(a < b || a > b) {
			return call(x, y)
		}
		r.Enter(&code.Entry)
		return a < b
	}
}

// exactPair returns two float64s that are in the order of two numbers. They tell two long IDs
// apart, as the comparator's difference would not.
func exactPair(x, y Value) (a, b float64, ok bool) {
	a, isNumber := AsNumber(x)
	b, isAlsoNumber := AsNumber(y)
	if a == b {
		a, b = float64(CompareDigits(x, y)), 0
	}
	return a, b, isNumber && isAlsoNumber
}

// A pathStep is a key, and where it was last found.
type pathStep struct {
	key     Key
	index   int
	isIndex bool
	ownCache
}

// valueAt follows a path through own data properties, which no program can notice.
// It returns nil if they lead nowhere.
func valueAt(v Value, path []pathStep) Value {
	for i := range path {
		step := &path[i]
		o, ok := v.(*Object)
		switch {
		case !ok:
			return nil
		case o.shape == step.shape:
			v = o.slots[step.slot]
		case step.isIndex && step.index < len(o.elements):
			v = o.elements[step.index]
		case o.class == ClassArray && step.key == "length":
			v = Integer(int(o.length))
		default:
			v = step.find(o)
		}
	}
	return v
}

// find returns nil unless the property is in a small shared shape. It runs no getter.
func (step *pathStep) find(o *Object) Value {
	if o.shape.unique || len(o.slots) > 4*maxScannedFields {
		return nil
	}
	slot := o.shape.scan(step.key)
	if slot < 0 {
		return nil
	}
	step.ownCache = ownCache{o.shape, slot}
	return o.slots[slot]
}
