package jsontext

import (
	"net/url"
	"strconv"
	"strings"
)

// Pointers follows JSON pointers. It indexes each object and array on the way
// once, so that a text with many references is still read in linear time.
type Pointers map[Value]map[string]Value

var pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")

// Follow returns what a pointer, as a URL's fragment spells it, names in root.
func (p Pointers) Follow(root Value, fragment string) Value {
	if plain, err := url.PathUnescape(fragment); err == nil {
		fragment = plain
	}
	if fragment == "" {
		return root
	}
	path, ok := strings.CutPrefix(fragment, "/")
	if !ok {
		return Value{}
	}
	for step := range strings.SplitSeq(path, "/") {
		root = p.children(root)[pointerUnescapes.Replace(step)]
	}
	return root
}

func (p Pointers) children(parent Value) map[string]Value {
	children, ok := p[parent]
	if ok {
		return children
	}
	children = map[string]Value{}
	for key, member := range parent.Members() {
		children[key] = member
	}
	for element := range parent.Elements() {
		children[strconv.Itoa(len(children))] = element
	}
	p[parent] = children
	return children
}
