package lower

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dop251/goja/file"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/internal/rt"
)

// This file makes generated code pay for itself. Each name, operator, call and
// branch of the tree is one operation, and a straight-line block pays for all
// of its own as it begins. A charge is a constant that pays when it is tested,
// which takes the two cheapest instructions that Starlark has:
//
//	while i < n:
//	    if spend_13: pass       the loop's test, the if and i's update
//	    if a[i]:
//	        if spend_6: pass
//	        sum = sum + a[i]
//	    i = i + one
//
// A block ends after a statement that may leave it, so no code is paid for that
// a jump skips. The first block of a function needs no instruction: the runtime
// charges it with the call.

const (
	// longBlock is the cost after which a block is cut. It bounds what is paid in
	// advance, which a throw gets back only once it is caught.
	longBlock = 64
	// A branch that costs less than these is not worth a charge, and is free. The
	// test that leads to it is paid for, so no loop can be made of free code.
	smallBranch  = 5  // statements that may run many times
	smallOperand = 12 // an operand of and, or, or a conditional
	smallOnce    = 32 // anything that runs at most once
)

// A bill is the cost of a block, as it is added up.
type bill struct {
	meter.Block
	at    syntax.Position // for the error of a limit
	tries []*syntax.DefStmt
	// due says that the block is charged however little it costs.
	due bool
}

// A charger puts the charges into one def.
type charger struct {
	*lowerer
	def *def
	// once says that the code runs at most once: at the top level, in no loop.
	once bool
	// statement is the place in the source that the next cost is for.
	statement file.Idx
}

// A leaving is a set of ways in which a statement may skip what follows it.
type leaving uint8

const (
	leavesTurn leaving = 1 << iota // break or continue
	leavesDef                      // return or throw
)

// chargeFunction charges a function's body, but for its first block, which is
// the def's entry.
func (l *lowerer) chargeFunction(d *def, body []syntax.Stmt) []syntax.Stmt {
	c := charger{lowerer: l, def: d, once: d.once, statement: l.origin}
	first := bill{due: true}
	n, _ := c.addUp(body, &first)
	*d.entry = first.Block
	c.noteTries(&first, d.entry)
	if n == len(body) {
		return body
	}
	rest, _ := c.block(body[n:], bill{})
	return append(body[:n:n], rest...)
}

// chargeTry charges the body of a try block's def. Its first charge is the
// def's entry.
func (l *lowerer) chargeTry(d *def, body []syntax.Stmt) []syntax.Stmt {
	d.entry = new(meter.Block)
	body = l.chargeFunction(d, body)
	if d.once && d.entry.Operations < smallOnce {
		return body
	}
	return slices.Insert(body, 0, ifStatement(l.ownCharge(d.entry), nil, nil))
}

// chargeState charges one state of a coroutine.
func (l *lowerer) chargeState(d *def, s *stateCode) {
	c := charger{lowerer: l, def: d, statement: l.origin}
	s.statements, _ = c.block(s.statements, bill{at: position(s.loop), due: s.loop != nowhere})
}

// block returns the statements with their charges. The first is for b too.
func (c *charger) block(statements []syntax.Stmt, b bill) (charged []syntax.Stmt, leaves leaving) {
	if len(statements) == 1 && b.Operations < longBlock {
		if only, ok := statements[0].(*syntax.IfStmt); ok {
			return statements, c.loneIf(only, b)
		}
	}
	for {
		n, more := c.addUp(statements, &b)
		leaves |= more
		// Code between two jumps is never free, as there may be any amount of it.
		b.due = b.due || n < len(statements) && !c.once
		if c.isWorthCharging(&b, smallBranch) {
			charged = append(slices.Grow(charged, len(statements)+1), ifStatement(c.charge(&b), nil, nil))
		} else if charged == nil && n == len(statements) {
			return statements, leaves
		}
		charged = append(charged, statements[:n]...)
		statements, b = statements[n:], bill{}
		if len(statements) == 0 {
			return charged, leaves
		}
	}
}

// loneIf charges a block that is only an if. Both arms take over the bill, so a
// chain of else-ifs pays once, where it ends.
func (c *charger) loneIf(n *syntax.IfStmt, b bill) leaving {
	c.begin(n)
	c.add(&b, 1+c.cost(n.Cond, &b))
	other := b
	other.Shares = slices.Clone(b.Shares)
	return c.arms(n, b, other)
}

func (c *charger) arms(n *syntax.IfStmt, first, second bill) leaving {
	var then, otherwise leaving
	n.True, then = c.block(n.True, first)
	n.False, otherwise = c.block(n.False, second)
	return then | otherwise
}

// addUp adds statements to the bill until their block ends, and returns how many.
// Blocks that are nested in them get their own charges.
func (c *charger) addUp(statements []syntax.Stmt, b *bill) (n int, leaves leaving) {
	for n < len(statements) && leaves == 0 && b.Operations < longBlock {
		leaves = c.addStatement(statements[n], b)
		n++
	}
	return n, leaves
}

func (c *charger) addStatement(statement syntax.Stmt, b *bill) leaving {
	c.begin(statement)
	switch n := statement.(type) {
	case *syntax.AssignStmt:
		c.add(b, c.cost(n.RHS, b)+c.cost(n.LHS, b))
	case *syntax.ExprStmt:
		c.add(b, c.cost(n.X, b))
		if index, ok := n.X.(*syntax.IndexExpr); ok && index.X == c.shared[rt.Throw] {
			return leavesDef
		}
	case *syntax.ReturnStmt:
		c.add(b, 1+c.cost(n.Result, b))
		return leavesDef
	case *syntax.BranchStmt:
		return leavesTurn
	case *syntax.DefStmt:
		c.add(b, 2)
		if len(n.Params) == 0 { // a function's def takes this
			b.tries = append(b.tries, n)
		}
	case *syntax.IfStmt:
		c.add(b, 1+c.cost(n.Cond, b))
		// A branch that branches again is no small one.
		b.due = b.due || !c.once
		return c.arms(n, bill{}, bill{})
	case *syntax.WhileStmt:
		return c.loopBody(n.While, n.Cond, &n.Body)
	case *syntax.ForStmt:
		c.add(b, 1+c.cost(n.X, b))
		return c.loopBody(n.For, n.Vars, &n.Body)
	}
	return 0
}

// loopBody charges each turn of a loop, with the head that starts it.
func (c *charger) loopBody(at syntax.Position, head syntax.Expr, body *[]syntax.Stmt) leaving {
	inner := *c
	inner.once = false
	turn := bill{at: at, due: true}
	inner.add(&turn, 1+inner.cost(head, &turn))
	charged, leaves := inner.block(*body, turn)
	*body = charged
	return leaves & leavesDef
}

// begin notes which statement of the source the next costs are for.
func (c *charger) begin(statement syntax.Stmt) {
	if c.Origins != nil {
		c.statement = cmp.Or(c.Origins[statement], c.statement)
	}
}

func (c *charger) add(b *bill, operations int) {
	b.Operations += operations
	if c.Origins != nil {
		b.Shares = append(b.Shares, meter.Share{At: int(c.statement), Operations: operations})
	}
}

// cost returns the operations of the part of x that is always evaluated. It puts
// charges on the other parts.
func (c *charger) cost(x syntax.Expr, b *bill) int {
	always, _ := c.costs(x, b)
	return always
}

// costs also returns the most that x may cost beyond that, with no charge for it.
func (c *charger) costs(x syntax.Expr, b *bill) (always, unpaid int) {
	switch n := x.(type) {
	case *syntax.IndexExpr:
		b.locate(n.Lbrack)
		return 1 + c.cost(n.X, b) + c.cost(n.Y, b), 0
	case *syntax.DotExpr:
		return 1 + c.cost(n.X, b), 0
	case *syntax.UnaryExpr:
		always, unpaid = c.costs(n.X, b)
		if n.Op == syntax.NOT { // it only swaps the ways that a test goes
			return always, unpaid
		}
		return 1 + always, unpaid
	case *syntax.CallExpr:
		b.locate(n.Lparen)
		always = 1 + c.cost(n.Fn, b)
		for _, argument := range n.Args {
			always += c.cost(argument, b)
		}
		return always, 0
	case *syntax.BinaryExpr:
		if n.Op != syntax.AND && n.Op != syntax.OR {
			b.locate(n.OpPos)
			return 1 + c.cost(n.X, b) + c.cost(n.Y, b), 0
		}
		always, unpaid = c.costs(n.X, b)
		return always, c.operand(&n.Y, 1+unpaid)
	case *syntax.CondExpr:
		always, unpaid = c.costs(n.Cond, b)
		return 2 + always, max(c.operand(&n.True, unpaid), c.operand(&n.False, unpaid))
	}
	return 1, 0
}

// operand charges an operand that may be skipped, and with it what is unpaid of
// those before it, as in a && b && c. It returns what is still unpaid.
//
//	spend_14 and operand
func (c *charger) operand(x *syntax.Expr, unpaid int) int {
	var b bill
	always, inside := c.costs(*x, &b)
	owed := unpaid + always - 1 + inside
	b.Operations = owed
	if !c.isWorthCharging(&b, smallOperand) {
		return owed
	}
	b.Operations = 0
	c.add(&b, owed-inside)
	*x = c.binary(c.charge(&b), syntax.AND, expr{node: *x}, nowhere).node
	return 0
}

func (b *bill) locate(at syntax.Position) {
	if !b.at.IsValid() {
		b.at = at
	}
}

func (c *charger) isWorthCharging(b *bill, small int) bool {
	if c.once {
		return b.due || b.Operations >= smallOnce
	}
	return b.due || b.Operations >= small || len(b.tries) > 0
}

// charge returns the constant that pays the bill. Blocks of one cost share one,
// unless there is more to know of them.
func (c *charger) charge(b *bill) expr {
	b.Operations = max(b.Operations, 1)
	if c.Origins == nil && len(b.tries) == 0 {
		return c.sharedCharge(b.Operations, b.at)
	}
	block := b.Block
	c.noteTries(b, &block)
	return c.placeCharge(c.ownCharge(&block), 0, b.at)
}

func (l *lowerer) sharedCharge(operations int, at syntax.Position) expr {
	return l.placeCharge(constant(l, rt.Spend(operations), "spend_", strconv.Itoa(operations)), operations, at)
}

func (l *lowerer) placeCharge(charge expr, operations int, at syntax.Position) expr {
	name := l.ident(nameIn(charge.node))
	name.NamePos = at
	l.charges[name] = operations
	return expr{node: name}
}

func (l *lowerer) ownCharge(block *meter.Block) expr {
	return l.newConstant(rt.SpendBlock{Block: block}, "spend_"+strconv.Itoa(block.Operations))
}

// noteTries leaves it to Compile to add what the making of the bill's try blocks
// costs, since only Starlark's resolver knows what they capture.
func (c *charger) noteTries(b *bill, payer *meter.Block) {
	for _, statement := range b.tries {
		c.def.tries = append(c.def.tries, madeTry{statement, payer})
	}
}
