package program

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

const (
	// callsKey, before a program's ID, is the key under which load has its calls.
	callsKey = "calls:"
	// listedErrorBytes is how much of a call's error that list has.
	listedErrorBytes = 2048
)

// Ask implements world.Host.
func (r *Run) Ask(ctx context.Context, q world.Question) (answer world.Answer) {
	var err error
	switch q.Topic {
	case world.Args:
		answer.Body = r.Args
	case world.Load:
		answer.Body, err = r.load(ctx, q.Key)
	case world.Store:
		err = r.store(ctx, q.Key, r.session.Vault().JSON(q.Body))
	case world.Keep: // which comes after the program's end
		var key string
		key, err = r.values.Keep(context.WithoutCancel(ctx), r.root.id, r.session.Vault().JSON(q.Body))
		answer.Body = []byte(key)
	case world.Save:
		answer.Body, err = r.root.saveFile(ctx, q.Key, q.Body)
	case world.Image:
		answer.Error = r.root.addImage(q.Key, q.Body)
	default:
		answer, err = r.host.AskAboutTools(ctx, q)
	}
	if err != nil && !errors.As(err, &answer.Error) {
		answer.Error = diag.Errorf(diag.ToolFailure, "The host failed at %s: %s", q.Topic, r.session.Vault().Text(err.Error()))
	}
	return answer
}

func (r *Run) store(ctx context.Context, key string, value json.RawMessage) error {
	if r.root.Preview != nil {
		return r.root.Preview.Store(key, value)
	}
	return r.values.Store(ctx, r.root.id, key, value)
}

func (r *Run) load(ctx context.Context, key string) (json.RawMessage, error) {
	if value, ok := r.root.Preview.Load(key); ok {
		return value, nil
	}
	value, err := r.values.Load(ctx, key)
	if id, ok := strings.CutPrefix(key, callsKey); ok && value == nil && err == nil {
		return guard.Call(func() (json.RawMessage, error) { return r.callsOf(ctx, id) })
	}
	return value, err
}

// keyOfCalls is empty under a profile that has no load.
func (c *Config) keyOfCalls(program string) string {
	if !c.Stores {
		return ""
	}
	return callsKey + program
}

// callsOf returns, from the journal, the calls of one of the session's programs as
// JSON. It returns nil if there is no such program.
func (r *Run) callsOf(ctx context.Context, id string) (json.RawMessage, error) {
	type listed struct {
		Name   string          `json:"name"`
		Input  json.RawMessage `json:"input"`
		Status starhost.Status `json:"status"`
		Error  string          `json:"error,omitempty"`
	}
	store := r.session.Runner.Store
	item, err := history.Find(ctx, store, id)
	if err != nil || item.Meta.SessionID != r.session.ID && !r.Memory.Scope.Has(ctx, id) {
		return nil, nil
	}
	calls, room := []listed{}, world.MaxStoredBytes
	err = history.Each(ctx, store, history.Query{ParentID: id}, func(call history.Item) {
		entry := listed{Name: call.Name, Input: call.Input, Status: endingOf(call.Name, call).Status}
		if call.Meta.Error != "" {
			entry.Error = diag.Clip(call.Output, listedErrorBytes)
		}
		room -= len(call.Input)
		if room < 0 {
			entry.Input = json.RawMessage(jsontext.Quote(diag.Clip(string(call.Input), history.BriefBytes)))
		}
		calls = append(calls, entry)
	})
	if err != nil {
		return nil, err
	}
	slices.Reverse(calls)
	return jsontext.Marshal(calls)
}

func (r *Run) addImage(mimeType string, content []byte) *diag.Error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := world.CheckImage(len(r.images), content)
	if err == nil {
		r.images = append(r.images, starhost.Attachment{MIMEType: mimeType, Content: r.session.Vault().Bytes(content)})
	}
	return err
}
