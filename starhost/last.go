package starhost

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
)

// keepLast stores a value that the receipt must cut, and returns the cure that
// the warning is to give.
func (e *engine) keepLast() string {
	shape := shapeOf(gjson.ParseBytes(e.value), 2)
	if len(e.value) > world.MaxStoredBytes || e.world.Ask(world.Question{Topic: world.Store, Key: "last", Body: e.value}).Error != nil {
		return "The value, " + shape + ", could not be stored. Return less."
	}
	return `The whole value is kept as load("last"): ` + shape + ". Return a part of it from another program."
}

// shapeOf describes JSON to that depth, as in: an array of 40 × {id: number, tags: array}.
func shapeOf(value gjson.Result, depth int) string {
	const shownFields = 12
	var (
		parts []string
		size  int
	)
	switch {
	case value.IsArray():
		for _, element := range value.ForEach {
			if size == 0 && depth > 0 {
				parts = append(parts, shapeOf(element, depth-1))
			}
			size++
		}
		return strings.Join(append([]string{"an array of " + strconv.Itoa(size)}, parts...), " × ")
	case value.IsObject() && depth > 0:
		for key, field := range value.ForEach {
			if size < shownFields {
				parts = append(parts, diag.Clip(key.Str, 40)+": "+shapeOf(field, depth-1))
			}
			size++
		}
		if size > shownFields {
			parts = append(parts, fmt.Sprintf("and %d more keys", size-shownFields))
		}
		return diag.Clip("{"+strings.Join(parts, ", ")+"}", 600)
	case value.IsObject():
		return "object"
	case value.IsBool():
		return "boolean"
	case value.Type == gjson.String && len(value.Str) > 100:
		return fmt.Sprintf("a string of %d bytes", len(value.Str))
	default:
		return strings.ToLower(value.Type.String())
	}
}
