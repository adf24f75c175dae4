package js

import (
	"strconv"
	"strings"
)

// A Key names a property. It is the text of a string, or starts with a byte
// that no text has: one for symbols, another for #private names.
type Key string

const (
	symbolMark  = "\xff"
	privateMark = "\xfe"
	// maxIndex is the greatest index of an array.
	maxIndex = 1<<32 - 2
)

// The keys of the well-known symbols.
const (
	SymAsyncIterator      Key = symbolMark + "Symbol.asyncIterator"
	SymHasInstance        Key = symbolMark + "Symbol.hasInstance"
	SymIsConcatSpreadable Key = symbolMark + "Symbol.isConcatSpreadable"
	SymIterator           Key = symbolMark + "Symbol.iterator"
	SymMatch              Key = symbolMark + "Symbol.match"
	SymMatchAll           Key = symbolMark + "Symbol.matchAll"
	SymReplace            Key = symbolMark + "Symbol.replace"
	SymSearch             Key = symbolMark + "Symbol.search"
	SymSpecies            Key = symbolMark + "Symbol.species"
	SymSplit              Key = symbolMark + "Symbol.split"
	SymToPrimitive        Key = symbolMark + "Symbol.toPrimitive"
	SymToStringTag        Key = symbolMark + "Symbol.toStringTag"
	SymUnscopables        Key = symbolMark + "Symbol.unscopables"
)

// IsSymbol reports whether the key is a symbol's.
func (k Key) IsSymbol() bool { return k != "" && k[0] == symbolMark[0] }

// holdsSymbol reports whether the key keeps a symbol alive, as a well-known one's does not.
func (k Key) holdsSymbol() bool { return k.IsSymbol() && k[1] <= '9' }

func (k Key) isPrivate() bool { return k != "" && k[0] == privateMark[0] }

// Index returns the array index that the key spells, if it spells one.
func (k Key) Index() (int, bool) {
	if k == "" || k[0] > '9' {
		return 0, false
	}
	return k.parseIndex()
}

func (k Key) parseIndex() (int, bool) {
	if len(k) > 10 || k[0] == '0' && len(k) > 1 {
		return 0, false
	}
	n := 0
	for i := range len(k) {
		if k[i] < '0' || k[i] > '9' {
			return 0, false
		}
		n = n*10 + int(k[i]-'0')
	}
	return n, n <= maxIndex
}

// IndexKey returns the key that spells i.
func IndexKey(i int) Key { return Key(strconv.Itoa(i)) }

// ToKey is ToPropertyKey.
func (r *Run) ToKey(v Value) Key {
	switch v := v.(type) {
	case *String:
		text := v.Text()
		if len(text) > 32 {
			r.Scan(len(text))
		}
		return Key(text)
	case Int:
		return IndexKey(v.Int())
	case *Symbol:
		return v.Key()
	case *Object:
		return r.ToKey(r.ToPrimitive(v, HintString))
	}
	return Key(r.ToString(v).Text())
}

// KeyValue returns the string or the symbol that the key stands for.
func (r *Run) KeyValue(k Key) Value {
	if k.IsSymbol() {
		return r.Symbol(k)
	}
	// Programs list the same few keys again and again.
	if len(k) > longestListedKey {
		return r.Shared(string(k))
	}
	if r.listed == nil {
		r.listed = new([listedKeys]*String)
	}
	last := &r.listed[k.fingerprint()%listedKeys]
	if *last == nil || (*last).text != string(k) {
		*last = r.Shared(string(k))
	}
	return *last
}

// These bound the keys whose strings a run keeps.
const (
	listedKeys       = 128
	longestListedKey = 32
)

// KeyText returns the key as a message shows it.
func (r *Run) KeyText(k Key) string {
	if k.isPrivate() {
		return string(k[strings.IndexByte(string(k), '#'):])
	}
	return r.Show(r.KeyValue(k))
}
