package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/internal/script"
	"github.com/codemode/codemode/starhost"
)

const (
	// filePrefix begins the URI of a saved file, before its program's ID and its name.
	filePrefix = "codemode://files/"
	bytesType  = "application/octet-stream"
	// maxReadBytes is how much of files resources/read gives one user at a time. An
	// answer takes about nine times that in memory.
	maxReadBytes = 32 << 20
)

var errUnreadable = errors.New("the gateway cannot read the file")

// fileLinks returns a link to each file of a reply.
func fileLinks(reply bridge.Reply) (links []starhost.Attachment) {
	listed := reply.Files
	if reply.Receipt != nil { // which may have cut a long list
		listed = reply.Receipt.Files
	}
	for _, file := range listed {
		uri := filePrefix + url.PathEscape(reply.ID) + "/" + url.PathEscape(file.Name)
		links = append(links, starhost.Attachment{Name: file.Name, MIMEType: typeOfFile(file.Name), URI: uri})
	}
	return links
}

func typeOfFile(name string) string {
	mimeType, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
	return mimeType
}

// openFile gives no error that has a path, as the client may be on another machine.
func (s *Server) openFile(ctx context.Context, user, uri string) (*os.File, error) {
	place, _ := url.PathUnescape(strings.TrimPrefix(uri, filePrefix)) // one that is malformed names no file
	program, name := path.Split(place)
	file, err := s.host.OpenFile(ctx, user, strings.TrimSuffix(program, "/"), name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errUnreadable
	}
	return file, err
}

// serveFile answers a GET that has the [script.FileHeader].
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request, user string) {
	file, err := s.openFile(r.Context(), user, r.Header.Get(script.FileHeader))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		http.NotFound(w, r)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		defer file.Close()
		w.Header().Set("Content-Type", bytesType)
		w.Header().Set("Cache-Control", "no-store")
		http.ServeContent(w, r, "", time.Time{}, file)
	}
}

// readFile answers resources/read for a URI that has the filePrefix. Ctx is the
// request's, which ends once its answer is sent.
func (c *connection) readFile(ctx context.Context, t *activeRequest, uri string) (sdk.Result, error) {
	opened, err := c.server.openFile(t.life, c.session.Info().User, uri)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, c.unreadable(t, uri, &starhost.Error{Kind: starhost.UnknownTool})
	}
	if err != nil {
		return nil, c.protocolError(t, err.Error())
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return nil, c.protocolError(t, errUnreadable.Error())
	}
	size := info.Size()
	if size > maxReadBytes {
		return nil, c.protocolError(t, fmt.Sprintf("the file has %d bytes, and a resource at most %d: take it from its path, or over HTTP by a GET whose header %s has its URI",
			size, maxReadBytes, script.FileHeader))
	}
	if err := c.account.reading.Acquire(t.life, size); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { c.account.reading.Release(size) })
	content := make([]byte, size)
	if _, err := io.ReadFull(opened, content); err != nil {
		return nil, c.protocolError(t, errUnreadable.Error())
	}
	file := struct {
		mcpwire.Block
		Text *string `json:"text,omitempty"`
	}{Block: mcpwire.Block{URI: uri, MIMEType: typeOfFile(uri)}}
	if utf8.Valid(content) {
		file.Text = new(string(content))
	} else {
		file.MIMEType = cmp.Or(file.MIMEType, bytesType)
		file.Blob = content
	}
	return relayList(t.protocol, "contents", []json.RawMessage{encode(file)}), nil
}
