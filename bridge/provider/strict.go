package provider

import (
	"strings"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// A strictSize measures a schema against strict mode's limits as it is written.
type strictSize struct {
	fields, enumValues, text int
	// depth is that of the place being written, in objects and arrays.
	depth, deepest int
	// isInexpressible says that it has what strict mode has no words for.
	isInexpressible bool
}

func (z *strictSize) fits() bool {
	return !z.isInexpressible && z.fields <= maxStrictFields && z.deepest <= maxStrictDepth && z.text <= maxStrictText && z.enumValues <= maxStrictEnumValues
}

func (z *strictSize) nest(write func()) {
	z.depth++
	z.reach(0)
	write()
	z.depth--
}

// reach notes that something nests this much deeper than the present place.
func (z *strictSize) reach(below int) { z.deepest = max(z.deepest, z.depth+below) }

// depthOf returns how deeply what write writes is nested in itself.
func (z *strictSize) depthOf(write func()) int {
	depth, deepest := z.depth, z.deepest
	z.depth, z.deepest = 0, 0
	write()
	own := z.deepest
	z.depth, z.deepest = depth, deepest
	return own
}

func (z *strictSize) addEnum(values []jsontext.Value) {
	text := 0
	for _, value := range values {
		text += len(value.Raw())
		if strings.ContainsAny(value.Text(), "\"\n") { // its grammar has no escapes in a literal
			z.isInexpressible = true
		}
	}
	z.enumValues, z.text = z.enumValues+len(values), z.text+text
	if len(values) > longEnumValues && text > maxLongEnumText {
		z.isInexpressible = true
	}
}
