package ucd

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProperties(t *testing.T) {
	assert.True(t, Is("Emoji_Presentation", '😀'))
	assert.True(t, Is("sc=Berf", 0x16EA0), "new in Unicode 17")
	assert.True(t, Is("scx=Hiragana", 'ー'))
	assert.False(t, Is("sc=Hiragana", 'ー'))
	assert.True(t, Is("Any", 0x10FFFF))
	for _, name := range []string{"", "@i", "emoji", "Lu"} {
		_, known := Property(name)
		assert.False(t, known, name)
	}
}

func TestCases(t *testing.T) {
	assert.Equal(t, "SS", string(Upper().Of('ß')))
	assert.Equal(t, "i\u0307", string(Lower().Of('İ')))
	assert.Equal(t, "Ssſ", string(CaseVariants(true).Of('s')))
	assert.Nil(t, CaseVariants(false).Of('ſ'))
}
