package builtins

import "github.com/codemode/codemode/internal/js"

var cryptoObject = js.NewIntrinsic()

func defineCrypto(lib *js.Library) {
	lib.Define(cryptoObject, js.Table{Rows: []js.Row{
		js.Method("randomUUID", 0, cryptoRandomUUID),
		js.Text(js.SymToStringTag, "Crypto"),
	}})
	lib.StandardGlobals(js.Ref("crypto", cryptoObject))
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
