package schema

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/diag"
)

// This file has the keywords that apply to one kind of value.

func (c *checker) checkNumber(rules *numberRules, value jsontext.Value) outcome {
	number := decimalOf(value.Raw())
	for _, b := range rules.bounds {
		c.read(b.limit)
		beyond := number.compare(decimalOf(b.limit.Raw()))
		if !b.upper {
			beyond = -beyond
		}
		if beyond > 0 || beyond == 0 && b.exclusive {
			return unfit(value, func() string { return "must be " + b.String() })
		}
	}
	if !rules.multipleOf.Exists() {
		return outcome{}
	}
	c.spend(16 + len(rules.multipleOf.Raw()))
	is, sure := number.isMultipleOf(decimalOf(rules.multipleOf.Raw()))
	if !is {
		return unfit(value, func() string { return "must be a multiple of " + shown(rules.multipleOf) })
	}
	return outcome{unsure: !sure}
}

func (b bound) String() string {
	switch {
	case b.upper && b.exclusive:
		return "less than " + shown(b.limit)
	case b.upper:
		return "at most the maximum " + shown(b.limit)
	case b.exclusive:
		return "more than " + shown(b.limit)
	default:
		return "at least the minimum " + shown(b.limit)
	}
}

func (s size) check(value jsontext.Value, count int, things string) outcome {
	switch {
	case count < s.least:
		return unfit(value, func() string { return fmt.Sprintf("has %d %s, but needs at least %d", count, things, s.least) })
	case s.capped && count > s.most:
		return unfit(value, func() string { return fmt.Sprintf("has %d %s, but may have at most %d", count, things, s.most) })
	default:
		return outcome{}
	}
}

func (c *checker) checkText(rules *textRules, value jsontext.Value) outcome {
	c.read(value)
	text := value.Text()
	result := rules.check(value, utf8.RuneCountInString(text), "characters")
	if result.misfit != nil || rules.pattern == nil {
		return result
	}
	matches, sure := c.match(rules.pattern, text)
	if sure && !matches {
		return unfit(value, func() string { return "must match the pattern " + diag.Clip(rules.pattern.source, 200) })
	}
	return outcome{unsure: !sure}
}

func (c *checker) match(p *pattern, text string) (matches, sure bool) {
	compiled := p.compiled()
	switch {
	case compiled == nil:
		return false, false
	case len(text) < 256 && c.spend(len(text)):
		return compiled.MatchString(text), true
	default:
		return compiled.MatchReader(&chargedRunes{c, strings.NewReader(text)}), true
	}
}

// chargedRunes end early if their check is stopped.
type chargedRunes struct {
	checker *checker
	text    *strings.Reader
}

func (r *chargedRunes) ReadRune() (rune, int, error) {
	if !r.checker.spend(1) {
		return 0, 0, io.EOF
	}
	return r.text.ReadRune()
}

func (c *checker) checkList(rules *listRules, list jsontext.Value, result *outcome) {
	count := 0
	for element := range list.Elements() {
		n := rules.rest
		if count < len(rules.prefix) {
			n = rules.prefix[count]
		}
		if n != nil && !c.addChild(result, n, element) {
			return
		}
		count++
	}
	c.spend(count / 8)
	fits := c.add(result, rules.check(list, count, "items")) &&
		(!rules.unique || c.add(result, c.checkUnique(list))) &&
		(rules.contains == nil || c.add(result, c.checkContains(rules, list)))
	if !fits || rules.unevaluated == nil {
		return
	}
	for element := range list.Elements() {
		if !result.used[element] && !c.addChild(result, rules.unevaluated, element) {
			return
		}
	}
}

func (c *checker) checkUnique(list jsontext.Value) outcome {
	seen := map[string]bool{}
	for element := range list.Elements() {
		if !c.spend(4 + len(element.Raw())/8) {
			break
		}
		key := identity(element)
		if seen[key] {
			return unfit(element, func() string { return "is in the list twice, but its items must be unique" })
		}
		seen[key] = true
	}
	return outcome{}
}

func (c *checker) checkContains(rules *listRules, list jsontext.Value) (result outcome) {
	count, containing := 0, rules.containing
	for element := range list.Elements() {
		if part := c.check(rules.contains, element); part.misfit == nil {
			count++
			result.unsure = result.unsure || part.unsure
			c.use(&result, element)
		}
	}
	containing.capped = containing.capped && !result.unsure
	result.misfit = containing.check(list, count, "items of the kind that it must contain").misfit
	return result
}

func (c *checker) has(object jsontext.Value, name string) bool {
	for key := range object.Members() {
		if !c.spend(1+len(key)/64) || key == name {
			return true
		}
	}
	return false
}

func (c *checker) checkObject(rules *objectRules, object jsontext.Value, result *outcome) {
	// A tag is tried first, so that a union's message is about the alternative that was meant.
	count := 0
	for name, member := range object.Members() {
		count++
		c.spend(1 + len(name)/64)
		if n := rules.properties[name]; n != nil && n.choices != nil && !c.addChild(result, n, member) {
			return
		}
	}
	if !c.add(result, c.checkRequired(rules.required, object)) || !c.add(result, rules.check(object, count, "properties")) {
		return
	}
	for _, d := range rules.requiredWith {
		if c.has(object, d.name) && !c.add(result, c.checkRequired(d.required, object)) {
			return
		}
	}
	for name, member := range object.Members() {
		if !c.checkMember(rules, object, name, member, result) {
			return
		}
	}
}

func (c *checker) checkRequired(names []string, object jsontext.Value) outcome {
	for _, name := range names {
		if !c.has(object, name) {
			return unfit(object, func() string { return fmt.Sprintf("lacks the required property %q", diag.Clip(name, 80)) })
		}
	}
	return outcome{}
}

func (c *checker) checkMember(rules *objectRules, object jsontext.Value, name string, member jsontext.Value, result *outcome) bool {
	if rules.names != nil && !c.addChild(result, rules.names, member.Key()) {
		return false
	}
	n, described := rules.properties[name]
	if described && n.choices == nil && !c.addChild(result, n, member) {
		return false
	}
	for _, p := range rules.patterns {
		matches, sure := c.match(p.pattern, name)
		if matches && !c.addChild(result, p.schema, member) {
			return false
		}
		described, result.unsure = described || matches || !sure, result.unsure || !sure
		c.spend(1)
	}
	rest := rules.rest
	if rest == nil && !result.used[member] {
		rest = rules.unevaluated
	}
	switch {
	case described:
		c.use(result, member)
		return true
	case rest == nil || rest == rules.unevaluated && result.unsure:
		return true
	case rest.never:
		return c.add(result, unfit(object, func() string { return fmt.Sprintf("has the unexpected property %q", diag.Clip(name, 80)) }))
	default:
		return c.addChild(result, rest, member)
	}
}
