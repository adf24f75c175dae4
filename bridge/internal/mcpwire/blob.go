package mcpwire

import (
	"encoding/json"
	"strings"

	"github.com/segmentio/asm/base64"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// A Blob is bytes, which JSON has in base64. One that cannot be read is nil, and
// does not cost a call that has run the rest of its result.
type Blob []byte

// UnmarshalJSON implements json.Unmarshaler.
func (b *Blob) UnmarshalJSON(text []byte) error {
	if value := gjson.ParseBytes(text); value.Type == gjson.String {
		*b = DecodeBlob(value.Str)
	}
	return nil
}

// DecodeBlob also reads the alphabet for URLs, and needs no padding.
func DecodeBlob(text string) Blob {
	text = strings.TrimRight(text, "=\r\n")
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		if content, err := encoding.DecodeString(text); err == nil {
			return content
		}
	}
	return nil
}

// MaskBlobs masks the secrets within each blob of some content. Masked as text, a
// blob would no longer be base64, and a client would refuse all of the content.
func MaskBlobs(content json.RawMessage, mask func(string) string) json.RawMessage {
	return jsontext.Rewrite(content, func(token jsontext.Token) string {
		if token.IsKey || len(token.Keys) == 0 {
			return token.Text
		}
		if key := token.Keys[len(token.Keys)-1]; key == "blob" || key == "data" {
			plain := string(DecodeBlob(token.Text))
			if masked := mask(plain); masked != plain {
				return base64.StdEncoding.EncodeToString([]byte(masked))
			}
		}
		return token.Text
	})
}
