package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/effect"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
)

const (
	maxPages     = 1000
	maxListBytes = 64 << 20
	// maxStalePages is how many in a row may have only items that are known, before
	// the list is taken to have started over under new cursors.
	maxStalePages = 20
)

// List returns the items under key on all the pages of a list. It follows any
// cursor, the empty one too, until none comes or one comes again. So a server
// that starts over gives some items twice; it keeps the first.
func (l *Link) List(ctx context.Context, method, key string) ([]json.RawMessage, error) {
	return l.list(ctx, method, key, func(jsontext.Value) {})
}

// leastTTL stands for a ttlMs of 0, so that a burst of calls shares one list.
const leastTTL = time.Second

// ListTools also says when the list is stale, or never with the zero time. A server
// that tells of changes, and sets no time of its own, is relied on to tell.
func (l *Link) ListTools(ctx context.Context) (tools []json.RawMessage, expires time.Time, err error) {
	tools, err = l.list(ctx, "tools/list", "tools", func(page jsontext.Value) {
		hint := loosely(page.Get("ttlMs"))
		ttl := time.Duration(min(max(hint.Float(), 0), 1e12)) * time.Millisecond
		if !hint.Exists() || ttl == 0 && l.Server().Has("tools.listChanged") {
			return
		}
		if at := time.Now().Add(cmp.Or(ttl, leastTTL)); expires.IsZero() || at.Before(expires) {
			expires = at
		}
	})
	return tools, expires, err
}

func (l *Link) list(ctx context.Context, method, key string, onPage func(jsontext.Value)) (items []json.RawMessage, err error) {
	followed, earlier, size, stale := map[string]bool{}, map[string]bool{}, 0, 0
	for params := (Params{}); len(followed) < maxPages && size <= maxListBytes; {
		result, err := l.request(ctx, Request{Method: method, Params: params})
		if refusal := new(mcpwire.Refusal); errors.As(err, &refusal) && (refusal.Code == codeMethodNotFound || string(params["cursor"]) == `""`) {
			return items, nil // it has no such list, or meant the empty cursor for the end
		}
		if err != nil {
			return nil, fmt.Errorf("listing its %s: %w", key, err)
		}
		onPage(result)
		page := result.Get(key)
		if page.IsSet() && page.Kind() != jsontext.Array {
			return nil, fmt.Errorf("listing its %s: the answer is not a list", key)
		}
		listed := slices.Collect(page.Elements())
		fresh := slices.DeleteFunc(slices.Clone(listed), func(item jsontext.Value) bool { return earlier[identity(item)] })
		for _, item := range fresh {
			items = append(items, item.Bytes())
			earlier[identity(item)] = true
		}
		if len(fresh) > 0 {
			stale = 0
		} else if len(listed) > 0 {
			stale++
		}
		cursor := result.Get("nextCursor")
		if !cursor.IsSet() || followed[cursor.Raw()] || stale == maxStalePages {
			return items, nil
		}
		followed[cursor.Raw()] = true
		size += len(result.Bytes())
		params = Params{"cursor": cursor.Bytes()}
	}
	return nil, fmt.Errorf("its list of %s does not end", key)
}

// identity is what an item of a list keeps when the rest of it changes.
func identity(item jsontext.Value) string {
	return cmp.Or(item.Get("uri").Raw(), item.Get("uriTemplate").Raw(), item.Get("name").Raw(), item.Raw())
}

// A Tool is what a call needs of a tool's definition.
type Tool struct {
	Name        string
	InputSchema json.RawMessage
	// TaskOnly tools refuse a plain call.
	TaskOnly bool
}

// Call calls a tool once. Its error has the mark of [effect.Possible] if the tool may have run.
func (l *Link) Call(ctx context.Context, tool Tool, input json.RawMessage, caller *Caller) (jsontext.Value, error) {
	r := Request{Method: "tools/call", Params: Params{"name": encode(tool.Name), "arguments": input}, Caller: caller}
	r.header = inputHeader(tool.InputSchema, input)
	if tool.TaskOnly && !l.session.Load().stateless() {
		return l.runTask(ctx, r)
	}
	return marked(l.request(ctx, r))
}

func marked(result jsontext.Value, err error) (jsontext.Value, error) {
	if err != nil && mayHaveRun(err) {
		return jsontext.Value{}, effect.Possible(err)
	}
	return result, err
}

// runTask starts a task and asks for its result, which comes when it has ended.
func (l *Link) runTask(ctx context.Context, r Request) (jsontext.Value, error) {
	r.Params["task"] = json.RawMessage("{}")
	started, err := l.request(ctx, r)
	id := started.Get("task").Get("taskId")
	if err != nil || !id.Exists() {
		return marked(started, err)
	}
	task := Params{"taskId": id.Bytes()}
	result, err := l.awaitTask(ctx, Request{Method: "tasks/result", Params: task, Caller: r.Caller})
	if ctx.Err() != nil {
		go func() {
			ctx, cancel := context.WithTimeout(l.life, cancelTimeout)
			defer cancel()
			_, _ = l.request(ctx, Request{Method: "tasks/cancel", Params: task}) // it may have ended meanwhile
		}()
	}
	if unrun := new(Unrun); errors.As(err, unrun) {
		err = unrun.error
	}
	if err == nil || errors.As(err, new(*mcpwire.Refusal)) {
		return result, err
	}
	return jsontext.Value{}, effect.Possible(fmt.Errorf("its task was started, and may have taken effect: %w", err))
}

// awaitTask asks for a task's result again if a proxy gave up on the wait. Asking changes nothing.
func (l *Link) awaitTask(ctx context.Context, r Request) (jsontext.Value, error) {
	for failures := 0; ; failures++ {
		asked := time.Now()
		result, err := l.request(ctx, r)
		if time.Since(asked) > steadyTime {
			failures = 0
		}
		if err == nil || l.Err() != nil || failures == maxResumptions || !mayHaveRun(err) && !hasStatus(err, http.StatusRequestTimeout, http.StatusServiceUnavailable) {
			return result, err
		}
		if !pause(ctx, firstReopening<<failures) {
			return jsontext.Value{}, context.Cause(ctx)
		}
	}
}
