package builtins

import (
	"encoding/base64"
	neturl "net/url"
	"strings"

	"github.com/codemode/codemode/internal/js"
)

const maxMIMETypeBytes = 128

// defineImage adds image, which the engine offers in the large profile.
func defineImage(lib *js.Library) {
	lib.Globals(js.Method("image", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value {
		if !sendImages(r, args.At(0)) {
			panic(r.TypeError("image was given %s, which holds no image", r.Show(args.At(0))).
				WithHint(`Pass an awaited result that has an image in its attachments, one such attachment, or a URL such as "data:image/png;base64,…".`))
		}
		return js.Undefined
	}))
}

// sendImages reports whether the value had any.
func sendImages(r *js.Run, value js.Value) (sent bool) {
	switch value := value.(type) {
	case *js.String:
		return sendDataURL(r, value.UTF8())
	case *js.Object:
		attachments, isResult := r.Get(value, "attachments").(*js.Object)
		if !isResult {
			return sendAttachment(r, value)
		}
		for i := range attachments.Length() {
			r.Work(10)
			if attachment, ok := attachments.GetIndex(i).(*js.Object); ok && sendAttachment(r, attachment) {
				sent = true
			}
		}
	}
	return sent
}

func sendAttachment(r *js.Run, attachment *js.Object) bool {
	mimeType, ok := r.Get(attachment, "mimeType").(*js.String)
	if !ok || !isImageType(mimeType.UTF8()) {
		return false
	}
	if text, ok := r.Get(attachment, "text").(*js.String); ok {
		chargeImage(r, text.UTF8())
		r.Host.SendImage(mimeType.UTF8(), []byte(text.UTF8()))
		return true
	}
	encoded, ok := r.Get(attachment, "base64").(*js.String)
	if ok {
		r.Host.SendImage(mimeType.UTF8(), decodeImage(r, encoded.UTF8()))
	}
	return ok
}

func sendDataURL(r *js.Run, text string) bool {
	rest, isData := strings.CutPrefix(text, "data:")
	if !isData {
		return false
	}
	r.Scan(len(rest))
	header, body, hasBody := strings.Cut(rest, ",")
	mimeType, _, _ := strings.Cut(header, ";")
	if !hasBody || !isImageType(mimeType) {
		return false
	}
	if strings.HasSuffix(header, ";base64") {
		r.Host.SendImage(mimeType, decodeImage(r, body))
		return true
	}
	chargeImage(r, body)
	if plain, err := neturl.PathUnescape(body); err == nil {
		body = plain
	}
	r.Host.SendImage(mimeType, []byte(body))
	return true
}

func isImageType(mimeType string) bool {
	return strings.HasPrefix(mimeType, "image/") && len(mimeType) <= maxMIMETypeBytes
}

func decodeImage(r *js.Run, encoded string) []byte {
	chargeImage(r, encoded)
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		panic(r.TypeError("The image is not valid base64"))
	}
	return content
}

func chargeImage(r *js.Run, text string) {
	r.Alloc(2 * len(text))
	r.Work(len(text) / 8)
}
