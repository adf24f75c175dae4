package builtins

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/subtle"
	"hash"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/codemode/codemode/internal/js"
)

var (
	cryptoModule  = js.NewIntrinsic()
	hashPrototype = js.NewIntrinsic()
)

func defineCryptoModule(lib *js.Library) {
	defineModule(lib, "crypto",
		plainMethod("createHash", 2, createHash),
		plainMethod("createHmac", 3, createHmac),
		plainMethod("hash", 2, cryptoHash),
		plainMethod("randomBytes", 2, randomBytes),
		plainMethod("randomInt", 3, randomInt),
		js.Method("randomUUID", 1, cryptoRandomUUID),
		js.Method("getRandomValues", 1, cryptoGetRandomValues),
		plainMethod("timingSafeEqual", 2, timingSafeEqual),
		js.Ref("subtle", subtleObject),
		js.Ref("webcrypto", cryptoObject),
	)
	lib.Define(hashPrototype, js.Table{Rows: []js.Row{
		js.Method("update", 2, hashUpdate),
		method("Hash", "digest", 1, hashDigest),
		method("Hash", "copy", 1, hashCopy),
	}})
}

// A digester is the state of a Hash or an Hmac.
type digester struct {
	other
	hash hash.Hash // nil once it has given its digest
}

const digesterBytes = 512

// hashMaker takes OpenSSL's names, which are more than the web's. It returns nil for any other.
func hashMaker(r *js.Run, algorithm *js.String) func() hash.Hash {
	name := strings.TrimPrefix(strings.ToUpper(r.Show(algorithm)), "RSA-")
	if size, ok := strings.CutPrefix(name, "SHA"); ok && !strings.Contains(size, "-") {
		name = "SHA-" + size
	}
	switch {
	case name == "MD5":
		return md5.New
	case name == "SHA-224":
		return sha256.New224
	case newHash(name) == nil:
		return nil
	}
	return func() hash.Hash { return newHash(name) }
}

const hashNames = "The algorithms are md5, sha1, sha224, sha256, sha384, sha512, sha3-256, sha3-384 and sha3-512."

func newDigester(r *js.Run, h hash.Hash) js.Value {
	r.Work(20)
	r.Alloc(digesterBytes)
	return r.NewInstance(r.Intrinsic(hashPrototype), &digester{hash: h})
}

func createHash(r *js.Run, args js.Args) js.Value {
	maker := hashMaker(r, stringArgument(r, args.At(0), "algorithm"))
	if maker == nil {
		panic(r.NewThrow(js.ErrorPrototype, "Digest method not supported").WithHint(hashNames))
	}
	return newDigester(r, maker())
}

func createHmac(r *js.Run, args js.Args) js.Value {
	maker := hashMaker(r, stringArgument(r, args.At(0), "hmac"))
	if maker == nil {
		panic(withCode(r, r.TypeError("Invalid digest: %s", r.Show(args[0])), "ERR_CRYPTO_INVALID_DIGEST").WithHint(hashNames))
	}
	return newDigester(r, newHMAC(r, maker, dataArgument(r, args.At(1), "key", utf8Codec)))
}

func cryptoHash(r *js.Run, args js.Args) js.Value {
	h := hashUpdate(r, createHash(r, args), js.Args{args.At(1)})
	encoding := args.At(2)
	if js.IsUndefined(encoding) {
		encoding = r.Shared("hex")
	}
	return hashDigest(r, receiver[*digester](r, h, "hash"), js.Args{encoding})
}

func (d *digester) open(r *js.Run) hash.Hash {
	if d.hash == nil {
		panic(withCode(r, r.NewThrow(js.ErrorPrototype, "Digest already called"), "ERR_CRYPTO_HASH_FINALIZED"))
	}
	return d.hash
}

func hashUpdate(r *js.Run, this js.Value, args js.Args) js.Value {
	h := receiver[*digester](r, this, "Hash.prototype.update").open(r)
	encoding := findEncoding(r.Show(args.At(1)))
	if encoding == nil {
		encoding = utf8Codec
	}
	feedHash(r, h, dataArgument(r, args.At(0), "data", encoding))
	return this
}

func hashDigest(r *js.Run, d *digester, args js.Args) js.Value {
	digest := sum(r, d.open(r), nil)
	d.hash = nil
	if encoding := findEncoding(r.Show(args.At(0))); encoding != nil {
		return r.Shared(encoding.decode(r, digest))
	}
	return bufferOf(r, cloneBytes(r, digest))
}

func hashCopy(r *js.Run, d *digester, _ js.Args) js.Value {
	clone, err := d.open(r).(hash.Cloner).Clone() // each hash of Go's own library is one
	if err != nil {
		panic(r.TypeError("%v", err))
	}
	return newDigester(r, clone)
}

func randomBytes(r *js.Run, args js.Args) js.Value {
	numberArgument(r, args.At(0), "size")
	bytes := zeroBytes(r, offsetArgument(r, args[0], "size", 0, math.MaxInt32))
	fillRandomly(r, bytes)
	return resultOrCallback(r, args.At(1), bufferOf(r, bytes))
}

func resultOrCallback(r *js.Run, callback, result js.Value) js.Value {
	if js.IsUndefined(callback) {
		return result
	}
	return callBack(r, callback, func() js.Value { return result })
}

// randomInt takes ([min, ]max[, callback]).
func randomInt(r *js.Run, args js.Args) js.Value {
	if js.IsUndefined(args.At(1)) || js.IsCallable(args[1]) {
		args = slices.Concat(js.Args{js.Integer(0)}, args[:min(len(args), 2)])
	}
	bound := func(v js.Value, name string) float64 {
		x, ok := js.AsNumber(v)
		if !ok || !isWholeNumber(x) || math.Abs(x) > js.MaxSafeInteger {
			panic(wrongType(r, `The "`+name+`" argument`, "a safe integer", v))
		}
		return x
	}
	const widest = 1<<48 - 1
	low := bound(args[0], "min")
	span := bound(args.At(1), "max") - low
	switch {
	case span <= 0:
		panic(outOfRange(r, "max", `greater than the value of "min" (`+r.Show(args[0])+")", args[1]))
	case span > widest:
		panic(outOfRange(r, "max - min", "<= "+strconv.Itoa(widest), js.Number(span)))
	}
	r.Work(4)
	return resultOrCallback(r, args.At(2), js.Number(low+math.Floor(r.Random()*span)))
}

func timingSafeEqual(r *js.Run, args js.Args) js.Value {
	var both [2][]byte
	for i := range both {
		bytes, ok := bytesOf(args.At(i))
		if !ok {
			panic(withCode(r, r.TypeError(`The "buf%d" argument must be an instance of ArrayBuffer, Buffer, TypedArray, or DataView.`, i+1), "ERR_INVALID_ARG_TYPE"))
		}
		both[i] = bytes
	}
	if len(both[0]) != len(both[1]) {
		panic(withCode(r, r.RangeError("Input buffers must have the same byte length"), "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH"))
	}
	r.Scan(2 * len(both[0]))
	return js.Bool(subtle.ConstantTimeCompare(both[0], both[1]) == 1)
}
