package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/diag"
)

// A misfit is how a value fails a schema. Most are an alternative's and are never
// shown, so its text is made only on demand.
type misfit struct {
	value jsontext.Value
	// complaint follows the value, or stands alone if that is an object or a list.
	complaint func() string
	// wrongTag marks a failed const, by which alternatives are told apart.
	wrongTag bool
	// alternatives are set in place of the complaint if a union failed.
	alternatives []*misfit
}

func unfit(value jsontext.Value, complaint func() string) outcome {
	return outcome{misfit: &misfit{value: value, complaint: complaint}}
}

func (m *misfit) explain(root jsontext.Value) string {
	if m.alternatives == nil {
		text := m.complaint()
		if kind := m.value.Kind(); kind != jsontext.Object && kind != jsontext.Array {
			return located(root, m.value, shown(m.value)+" "+text)
		}
		return located(root, m.value, "it "+text)
	}
	var reasons []string
	for _, alternative := range m.alternatives[:min(len(m.alternatives), 8)] {
		for alternative.alternatives != nil {
			alternative = alternative.alternatives[0]
		}
		if reason := diag.Clip(alternative.explain(m.value), 200); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return located(root, m.value, "it fits none of the alternatives: "+strings.Join(reasons, "; "))
}

// unionMisfit returns the misfit of the alternative that was evidently meant,
// as the only one to have found fault within the value, or else all of them.
func unionMisfit(value jsontext.Value, misfits []*misfit) *misfit {
	var meant *misfit
	for _, m := range misfits {
		switch {
		case m.wrongTag || m.value == value:
		case meant == nil || m.value != meant.value && meant.value.Contains(m.value):
			meant = m
		case !m.value.Contains(meant.value):
			return &misfit{value: value, alternatives: misfits}
		}
	}
	return cmp.Or(meant, &misfit{value: value, alternatives: misfits})
}

// located puts before a text the way from root to a value or a key, as in a.b[2].
func located(root, target jsontext.Value, text string) string {
	var path strings.Builder
	for root != target && root.Exists() {
		parent, index := root, 0
		root = jsontext.Value{}
		for name, member := range parent.Members() {
			if member.Contains(target) {
				root = member
				path.WriteString("." + diag.Clip(name, 80))
			}
		}
		for element := range parent.Elements() {
			if element.Contains(target) {
				root = element
				fmt.Fprintf(&path, "[%d]", index)
			}
			index++
		}
	}
	if path.Len() == 0 {
		return text
	}
	return diag.Clip(strings.TrimPrefix(path.String(), "."), 400) + ": " + text
}
