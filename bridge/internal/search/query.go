package search

import (
	"slices"
	"strings"
	"sync"
)

const maxQueryWords = 16

// meanings returns the stems of a query, with those that are synonyms together.
func meanings(query string) (all [][]string) {
	counted := 0
	for word := range words(query) {
		if counted++; counted > maxQueryWords {
			break
		}
		for part := range strings.FieldsSeq(word + " " + abbreviations[strings.ToLower(word)]) {
			s := stem(part)
			if s == "" {
				continue
			}
			alike := func(said []string) bool { return said[0] == s || slices.Contains(synonymTable()[said[0]], s) }
			if i := slices.IndexFunc(all, alike); i >= 0 {
				all[i] = append(all[i], s)
			} else {
				all = append(all, []string{s})
			}
		}
	}
	return all
}

var abbreviations = map[string]string{"pr": "pull request", "prs": "pull request", "mr": "merge request", "mrs": "merge request", "dm": "direct message"}

// synonyms are the everyday words for what tools do and handle. A query's word
// also finds the others of its line, at a discount.
const synonyms = `
create add new make open insert
get read fetch retrieve show view see display load open
list show enumerate browse
search find query look lookup locate grep
update edit modify change set patch replace
delete remove drop erase destroy forget clear uninstall unlink
run execute start launch invoke trigger evaluate
stop cancel kill terminate abort end close quit shut dismiss
send post message reply notify tell
write save store put upload remember record
move rename relocate transfer
copy duplicate clone fork
navigate go visit open
directory folder dir
repository repo project
issue ticket bug task
image picture photo screenshot png jpg
database db sql table
documentation docs manual
configuration config settings
environment env
user people person member account who profile
information info details metadata describe
email mail
event meeting appointment
url link website
place location spot venue
coordinates latitude longitude
memory remember recall knowledge
relation relationship link connection
dialog popup alert modal
request call
size space large big
sum add total plus
multiple several many batch bulk
`

// synonymTable maps a stem to the stems that may stand for it.
var synonymTable = sync.OnceValue(func() map[string][]string {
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
})

func synonymsOf(said []string) (related []string) {
	for _, s := range said {
		related = append(related, synonymTable()[s]...)
	}
	slices.Sort(related)
	return slices.DeleteFunc(slices.Compact(related), func(s string) bool { return slices.Contains(said, s) })
}
