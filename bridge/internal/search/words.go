package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
)

// words splits text at all but letters and digits, and inside camelCase.
// Chinese and Japanese have no spaces, so there each character is a word.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, before, beforeAt, capitals := 0, ' ', 0, 0
		cut := func(end int) bool {
			word := text[start:end]
			start = end
			return word == "" || yield(word)
		}
		for i, r := range text {
			ok := true
			switch {
			case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
				ok = cut(i)
				_, size := utf8.DecodeRuneInString(text[i:])
				start += size
			case unicode.IsUpper(r) && unicode.IsLower(before), isIdeograph(r), isIdeograph(before):
				ok = cut(i)
			case unicode.IsLower(r) && capitals > 1 && r != 's': // HTTPServer, but not URLs
				ok = cut(beforeAt)
			}
			if !ok {
				return
			}
			if capitals++; !unicode.IsUpper(r) {
				capitals = 0
			}
			before, beforeAt = r, i
		}
		cut(len(text))
	}
}

func isIdeograph(r rune) bool {
	return r >= 0x3040 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// stem returns the form in which a word is indexed, or "" if it says nothing.
func stem(word string) string {
	word = strings.ToLower(word)
	if len(word) > 64 || strings.Contains(stopWords, " "+word+" ") {
		return ""
	}
	return english.Stem(word, true)
}

const stopWords = " a about am an and any are as at be been by can could did do does for from has have how i if in into is it its" +
	" let me my of on or our please s should so some t that the their them there these they this those to us use using want was we were" +
	" what when where which will with would you your "

// synonyms are the everyday words for what tools do and handle. A query's word
// also finds the others of its line, at a discount.
const synonyms = `
create add new make open insert
get read fetch retrieve show view see display
list show enumerate browse
search find query look lookup locate grep
update edit modify change set patch rename
delete remove drop erase destroy forget clear uninstall
run execute start launch invoke trigger evaluate
stop cancel kill terminate abort end close
send post message reply notify tell
write save store put upload remember
move rename relocate transfer
copy duplicate clone fork
navigate go visit open
directory folder dir
repository repo
issue ticket bug
image picture photo screenshot
database db sql
documentation docs manual
configuration config settings
user people person member account who
information info details metadata describe
email mail
url link address website
sum add total plus
multiple several many batch bulk
`

// related maps a stem to the stems that may stand for it.
func related() map[string][]string {
	table := map[string][]string{}
	for line := range strings.Lines(synonyms) {
		stems := strings.Fields(line)
		for i := range stems {
			stems[i] = stem(stems[i])
		}
		for _, s := range stems {
			table[s] = append(table[s], stems...)
		}
	}
	return table
}
