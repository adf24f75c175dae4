// Package cldr holds tables made from the Unicode CLDR 48 (© Unicode, Inc., under
// the license in the file LICENSE) and from the IANA time zone database 2026c
// (public domain).
//
// A table is unpacked when it is first asked for. All runs share it, so callers
// may not change what they get.
package cldr

import (
	"archive/zip"
	_ "embed"
	"encoding/json"
	"io/fs"
	"strings"
	"sync"
	"time"
)

//go:generate go run ./generate

//go:embed tables.zip
var packed string

var archive = sync.OnceValue(func() *zip.Reader {
	return must(zip.NewReader(strings.NewReader(packed), int64(len(packed))))
})

// must is for the embedded data, which a test reads whole.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// unpacked maps a file's name to what was made of it.
var unpacked sync.Map

func unpack[T any](name string, decode func(data []byte) (*T, error)) *T {
	table, known := unpacked.Load(name)
	if !known {
		table, _ = unpacked.LoadOrStore(name, must(decode(must(fs.ReadFile(archive(), name)))))
	}
	return table.(*T)
}

func table[T any](name string) *T {
	return unpack(name+".json", func(data []byte) (*T, error) {
		decoded := new(T)
		return decoded, json.Unmarshal(data, decoded)
	})
}

// A Locale is CLDR's name for one of Locales. It leaves out the region that a
// bare language stands for: "pt" is pt-BR.
type Locale string

// Locales lists those that have tables.
var Locales = []Locale{"en", "en-GB", "en-CA", "en-AU", "en-IN", "de", "fr", "es", "it", "pt", "nl", "sv", "ja", "zh", "ko"}

// Language returns the locale without its region.
func (l Locale) Language() string { return string(l[:2]) }

// Numbers returns the locale's table of that name, as the methods below do.
func (l Locale) Numbers() *Numbers { return table[Numbers](string(l) + "/numbers") }

// Currencies is keyed by ISO code.
func (l Locale) Currencies() map[string]Currency {
	return *table[map[string]Currency](string(l) + "/currencies")
}

// Units is keyed by width and name, as in "short/meter". The unit "per" joins two others.
func (l Locale) Units() map[string]Unit { return *table[map[string]Unit](string(l) + "/units") }

// Calendar is the Gregorian one.
func (l Locale) Calendar() *Calendar { return table[Calendar](string(l) + "/calendar") }

// ZoneNames is keyed by zone or metazone, width and kind, as in "Europe_Central/short/daylight".
func (l Locale) ZoneNames() map[string]string { return *table[map[string]string](string(l) + "/zones") }

// Phrases has lists and relative times.
func (l Locale) Phrases() *Phrases { return table[Phrases](string(l) + "/phrases") }

// Names has those of languages, scripts and regions.
func (l Locale) Names() *Names { return (*table[map[Locale]*Names](l.Language() + "/names"))[l] }

// HanOrder is only for Chinese, Japanese and Korean. It ranks the ideographs that
// the language moves. Korean puts each after the syllable that it is read as, and
// the upper half of its rank is that syllable.
func (l Locale) HanOrder() map[rune]uint32 {
	return *unpack(string(l)+"/han.txt", func(data []byte) (*map[rune]uint32, error) {
		ranks, rank := map[rune]uint32{}, uint32(0)
		for _, c := range string(data) {
			rank++
			if '가' <= c && c <= '힣' {
				rank = uint32(c) << 16
			} else {
				ranks[c] = rank
			}
		}
		return &ranks, nil
	})
}

// CurrencyDigits has the currencies that do not have two fraction digits.
func CurrencyDigits() map[string]int { return *table[map[string]int]("digits") }

// CodeAliases is alike for all locales.
func CodeAliases() *Aliases { return table[Aliases]("aliases") }

// Zones is keyed by each name of each time zone, in small letters.
func Zones() map[string]string { return *table[map[string]string]("zones") }

// Metazones is keyed by the values of Zones.
func Metazones() map[string][]Metazone { return *table[map[string][]Metazone]("metazones") }

// Location takes a value of Zones. It never reads the machine's own database.
func Location(zone string) *time.Location {
	return unpack("tz/"+zone, func(data []byte) (*time.Location, error) { return time.LoadLocationFromTZData(zone, data) })
}
