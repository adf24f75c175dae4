package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/web"
	"github.com/codemode/codemode/internal/diag"
)

const (
	// defaultLimit is for a caller that sets none.
	defaultLimit = 16 << 20
	errorBytes   = 2000
	// lookAhead is read past a cut, so that a secret which the cut splits is still known.
	lookAhead = 16 << 10
)

// meta is a result's.
type meta struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
}

func (o *operation) result(call bridge.Call, response *http.Response) (bridge.Result, error) {
	limit := cmp.Or(call.ResultLimit(), defaultLimit)
	if response.StatusCode >= http.StatusBadRequest {
		limit = errorBytes
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+lookAhead))
	mediaType, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // one that is not valid is none
	text, isText := textOf(content, mediaType, parameters["charset"])
	switch {
	case response.StatusCode >= http.StatusBadRequest:
		failure := o.failure("answered %s", web.Status(response.StatusCode))
		failure.Status, failure.RetryAfterMS = response.StatusCode, int(web.RetryAfter(response.Header).Milliseconds())
		if !isText && bytes.IndexByte(content, 0) < 0 { // an error often keeps the media type of the success
			text = strings.ToValidUTF8(string(content), "\uFFFD")
		}
		if start := strings.TrimSpace(cut(call, text, limit)); start != "" {
			failure.Message += ": " + start
		}
		return bridge.Result{}, failure
	case err != nil:
		return bridge.Result{}, o.failure("answered %s, and then broke off: %v", web.Status(response.StatusCode), err)
	}
	result := bridge.Result{Meta: metaOf(response)}
	switch {
	case !isText:
		result.Truncated = len(content) > limit
		if result.Truncated {
			content = []byte(call.Mask(string(content), 0, limit))
		}
		_, disposition, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
		result.Attachments = []bridge.Attachment{{Name: disposition["filename"], MIMEType: cmp.Or(mediaType, bytesType), Content: content}}
	case max(len(text), len(content)) > limit:
		result.Output, result.Truncated = cut(call, text, limit), true
	default:
		result.Output = text
		if trimmed := strings.TrimSpace(text); (isJSON(mediaType) || strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")) && json.Valid([]byte(trimmed)) {
			result.Data = json.RawMessage(trimmed)
		}
	}
	return result, nil
}

// cut returns the start of a text, between characters, with no part of a secret.
func cut(call bridge.Call, text string, limit int) string {
	return diag.Prefix(call.Mask(text, 0, len(diag.Prefix(text, limit))), limit)
}

// textOf returns the content as UTF-8, if its media type says that it is text,
// or says nothing and the content is UTF-8.
func textOf(content []byte, mediaType, label string) (string, bool) {
	kind, _, _ := strings.Cut(mediaType, "/")
	saysText := kind == "text" || isJSON(mediaType) || strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "yaml") ||
		slices.Contains([]string{"application/x-ndjson", "application/javascript", formType}, mediaType)
	saysBytes := slices.Contains([]string{"image", "audio", "video", "font"}, kind) ||
		slices.Contains([]string{bytesType, "application/pdf", "application/zip", "application/gzip", "application/x-protobuf"}, mediaType)
	if len(content) > 0 && !saysText && (saysBytes || label == "" && (!utf8.Valid(content) || bytes.ContainsFunc(content, isInNoText))) {
		return "", false
	}
	if encoding, name := charset.Lookup(label); encoding != nil && name != "utf-8" {
		content, _ = encoding.NewDecoder().Bytes(content) // it replaces what is not valid
	}
	return strings.ToValidUTF8(strings.TrimPrefix(string(content), "\uFEFF"), "\uFFFD"), true
}

// isInNoText is true of the control characters but for white space and a terminal's escape.
func isInNoText(r rune) bool { return r < '\a' || '\r' < r && r < ' ' && r != '\x1b' }

func metaOf(response *http.Response) json.RawMessage {
	m := meta{response.StatusCode, map[string]string{}}
	for name, values := range response.Header {
		if name = strings.ToLower(name); !strings.HasPrefix(name, "set-cookie") && name != "cookie" {
			m.Headers[name] = strings.Join(values, ", ")
		}
	}
	text, _ := jsontext.Marshal(m) // plain data always encodes
	return text
}
