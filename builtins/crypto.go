package builtins

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/js"
)

var (
	cryptoObject = js.NewIntrinsic()
	subtleObject = js.NewIntrinsic()
)

func defineCrypto(lib *js.Library) {
	state := func(*js.Run) js.Internal { return webCrypto{} }
	lib.Define(cryptoObject, js.Table{State: state, Rows: []js.Row{
		js.Ref("subtle", subtleObject),
		js.Method("getRandomValues", 1, cryptoGetRandomValues),
		js.Method("randomUUID", 0, cryptoRandomUUID),
		js.Text(js.SymToStringTag, "Crypto"),
	}})
	lib.Define(subtleObject, js.Table{State: state, Rows: []js.Row{
		js.Method("digest", 2, func(r *js.Run, _ js.Value, args js.Args) js.Value {
			return promised(r, func() js.Value { return digest(r, args) }).Object
		}),
		js.Text(js.SymToStringTag, "SubtleCrypto"),
	}})
}

type webCrypto struct{ other }

// CallMissing implements js.MissingCallee, for programs that take the global for Node's module.
func (webCrypto) CallMissing(r *js.Run, _ js.Key, _ js.Args) js.Value {
	panic(r.TypeError("%s is not a function", r.Stack().Subject()).WithHint(`crypto has only randomUUID, getRandomValues and subtle.digest. ` +
		`For a hash, write Buffer.from(await crypto.subtle.digest("SHA-256", Buffer.from(text))).toString("hex").`))
}

func digest(r *js.Run, args js.Args) js.Value {
	name := args.At(0)
	if _, ok := name.(*js.Object); ok {
		name = r.Get(name, "name")
	}
	h := newHash(r.Show(r.ToString(name)))
	bytes, ok := bytesOf(args.At(1))
	if !ok {
		panic(withCode(r, r.TypeError("Failed to execute 'digest' on 'SubtleCrypto': 2nd argument is not instance of ArrayBuffer, Buffer, TypedArray, or DataView."),
			"ERR_INVALID_ARG_TYPE").WithHint("Give it new TextEncoder().encode(text)."))
	}
	if h == nil {
		panic(notSupportedError.throw(r, "Unrecognized algorithm name").WithHint("The algorithms are SHA-1, SHA-256, SHA-384 and SHA-512."))
	}
	r.Work(40)
	for piece := range slices.Chunk(bytes, stride) {
		r.Work(len(piece) / 8)
		h.Write(piece)
	}
	return newArrayBuffer(r, cloneBytes(r, h.Sum(nil))).value(r)
}

func newHash(name string) hash.Hash {
	switch strings.ToUpper(name) {
	case "SHA-1":
		return sha1.New()
	case "SHA-256":
		return sha256.New()
	case "SHA-384":
		return sha512.New384()
	case "SHA-512":
		return sha512.New()
	case "SHA3-256":
		return sha3.New256()
	case "SHA3-384":
		return sha3.New384()
	case "SHA3-512":
		return sha3.New512()
	}
	return nil
}

// cryptoGetRandomValues draws on the run's random source, as cryptoRandomUUID does.
func cryptoGetRandomValues(r *js.Run, _ js.Value, args js.Args) js.Value {
	a, ok := js.InternalOf[*typedArray](args.At(0))
	if !ok || a.kind.family == floating {
		panic(typeMismatchError.throw(r, "The data argument must be an integer-type TypedArray"))
	}
	bytes := a.bytes()
	if len(bytes) > 1<<16 {
		panic(quotaExceededError.throw(r, "The requested length exceeds 65,536 bytes"))
	}
	for i := range bytes {
		r.Work(1)
		bytes[i] = byte(r.Random() * 256)
	}
	return a.object
}

// cryptoRandomUUID draws on the run's random source, so that a host that
// supplies one gets the same result each time.
func cryptoRandomUUID(r *js.Run, _ js.Value, _ js.Args) js.Value {
	r.Work(30)
	id := []byte("xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx")
	for i, c := range id {
		switch c {
		case 'x':
			id[i] = lowerHex[int(r.Random()*16)&15]
		case 'y':
			id[i] = lowerHex[8|int(r.Random()*4)&3]
		}
	}
	return r.Str(asText(id))
}
