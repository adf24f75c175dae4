package schema

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

const (
	// maxSteps is a few seconds' work. A step is one schema tried on one value,
	// or a few bytes read.
	maxSteps = 1 << 27
	// stepsPerLook is how often the context is looked at.
	stepsPerLook = 1 << 12
	maxNesting   = 1 << 13
	// An outcome is remembered if it took worthRemembering steps. When
	// maxRemembered are, all are forgotten.
	worthRemembering = 32
	maxRemembered    = 1 << 16
)

var errTooCostly = errors.New("checking it against this schema would take too long")

// A checker makes one validation. Only references can bring a schema to the
// same value twice, so by remembering the outcomes of their targets it takes time
// in proportion to the schema times the input at worst, not exponential time.
type checker struct {
	ctx       context.Context
	tracksUse bool

	steps, nextLook int
	nesting         int
	stopped         error // once it is set, outcomes mean nothing
	remembered      map[trial]outcome
}

type trial struct {
	schema *node
	value  jsontext.Value
}

// An outcome is one of three: the value fits, it has a misfit, or it is unsure,
// which is to fit all that was checked of a schema that says more. Unsure counts
// as whichever lets the input through, so a oneOf that is told apart by formats
// refuses nothing valid.
type outcome struct {
	misfit *misfit
	unsure bool
	// used has the members or elements that some schema applied to, for the
	// keywords unevaluatedProperties and unevaluatedItems.
	used map[jsontext.Value]bool
}

// spend reports whether the check may go on.
func (c *checker) spend(steps int) bool {
	c.steps += steps
	if c.steps >= c.nextLook && c.stopped == nil {
		c.nextLook = c.steps + stepsPerLook
		c.stopped = c.ctx.Err()
		if c.steps > maxSteps {
			c.stopped = errTooCostly
		}
	}
	return c.stopped == nil
}

// read spends what it costs to read a whole value.
func (c *checker) read(value jsontext.Value) bool { return c.spend(len(value.Raw()) / 8) }

func (c *checker) check(n *node, value jsontext.Value) outcome {
	if c.nesting == maxNesting {
		c.stopped = errTooCostly
	}
	if !c.spend(1) {
		return outcome{misfit: &misfit{value: value}}
	}
	if n.shared {
		if known, ok := c.remembered[trial{n, value}]; ok {
			return known
		}
	}
	before := c.steps
	c.nesting++
	result := c.checkAfresh(n, value)
	c.nesting--
	if n.shared && c.steps-before >= worthRemembering {
		if c.remembered == nil || len(c.remembered) == maxRemembered {
			c.remembered = map[trial]outcome{}
		}
		c.remembered[trial{n, value}] = result
	}
	return result
}

func (c *checker) checkAfresh(n *node, value jsontext.Value) outcome {
	kind := value.Kind()
	if kind == jsontext.Number {
		c.read(value)
	}
	if n.never {
		return unfit(value, func() string { return "is not allowed here" })
	}
	if !n.types.admits(value) {
		return unfit(value, func() string { return fmt.Sprintf("has the type %s, but must be %v", typeNames[kind], n.types) })
	}
	for _, allowed := range n.choices {
		if allowed.kinds&(1<<kind) == 0 || !c.read(value) || !allowed.include(value) {
			result := unfit(value, func() string { return "must be " + allowed.String() })
			result.misfit.wrongTag = len(allowed.values) == 1
			return result
		}
	}
	result := outcome{unsure: n.unsure}
	if n.logic != nil && !c.checkLogic(n.logic, value, &result) {
		return result
	}
	switch {
	case kind == jsontext.Number && n.number != nil:
		c.add(&result, c.checkNumber(n.number, value))
	case kind == jsontext.String && n.text != nil:
		c.add(&result, c.checkText(n.text, value))
	case kind == jsontext.Array && n.list != nil:
		c.checkList(n.list, value, &result)
	case kind == jsontext.Object && n.object != nil:
		c.checkObject(n.object, value, &result)
	}
	return result
}

// add joins to a result the outcome of a schema that the same value must fit too,
// and reports whether it still fits.
func (c *checker) add(result *outcome, part outcome) bool {
	result.misfit, result.unsure = part.misfit, result.unsure || part.unsure
	c.spend(len(part.used))
	for child := range part.used {
		c.use(result, child)
	}
	return result.misfit == nil
}

// addChild is add for a member or an element that must fit a schema.
func (c *checker) addChild(result *outcome, n *node, child jsontext.Value) bool {
	part := c.check(n, child)
	result.misfit, result.unsure = part.misfit, result.unsure || part.unsure
	c.use(result, child)
	return result.misfit == nil
}

func (c *checker) use(result *outcome, child jsontext.Value) {
	if !c.tracksUse {
		return
	}
	if result.used == nil {
		result.used = map[jsontext.Value]bool{}
	}
	result.used[child] = true
}

func (c *checker) checkLogic(rules *logicRules, value jsontext.Value, result *outcome) bool {
	for _, n := range rules.allOf {
		if !c.add(result, c.check(n, value)) {
			return false
		}
	}
	for _, d := range rules.dependents {
		if c.has(value, d.name) && !c.add(result, c.check(d.schema, value)) {
			return false
		}
	}
	return (rules.anyOf == nil || c.add(result, c.checkUnion(rules.anyOf, value, false))) &&
		(rules.oneOf == nil || c.add(result, c.checkUnion(rules.oneOf, value, true))) &&
		(rules.not == nil || c.add(result, c.checkNot(rules.not, value))) &&
		(rules.condition == nil || c.add(result, c.checkCondition(rules, value)))
}

func (c *checker) checkUnion(alternatives []*node, value jsontext.Value, justOne bool) outcome {
	var (
		result        outcome
		misfits       []*misfit
		fitting, sure int
	)
	for _, n := range alternatives {
		part := c.check(n, value)
		if part.misfit != nil {
			misfits = append(misfits, part.misfit)
			continue
		}
		c.add(&result, part)
		fitting++
		if !part.unsure {
			sure++
		}
		if sure > 0 && !justOne && !c.tracksUse {
			break
		}
	}
	switch {
	case fitting == 0:
		return outcome{misfit: unionMisfit(value, slices.Clip(misfits))}
	case justOne && sure > 1:
		return unfit(value, func() string { return "fits more than one of the alternatives, but must fit just one" })
	}
	result.unsure = sure == 0 || justOne && fitting > 1
	return result
}

func (c *checker) checkNot(n *node, value jsontext.Value) outcome {
	part := c.check(n, value)
	if part.misfit == nil && !part.unsure {
		return unfit(value, func() string { return "fits a schema that it must not" })
	}
	return outcome{unsure: part.misfit == nil}
}

func (c *checker) checkCondition(rules *logicRules, value jsontext.Value) (result outcome) {
	branch := rules.otherwise
	if condition := c.check(rules.condition, value); condition.misfit == nil {
		branch = rules.then
		c.add(&result, condition)
	}
	if branch != nil && !result.unsure {
		c.add(&result, c.check(branch, value))
	}
	return result
}
