package users

import (
	"cmp"
	"context"
	"crypto"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/codemode/codemode/internal/lazy"
)

const (
	// keysLifetime is the longest that a key works after the issuer has withdrawn it.
	keysLifetime = 5 * time.Minute
	// issuerBurst fetches may be made at once for unknown keys, and then one a second.
	issuerBurst  = 10
	maxKeysBytes = 1 << 20
)

// An unavailableError says that a token could not be checked, and may be good.
type unavailableError struct{ error }

func (unavailableError) Temporary() bool { return true }

// A keySet has an issuer's public keys. Unlike the verifier's own, it lets them expire.
type keySet struct {
	url      string
	pace     *rate.Limiter // anyone can send a token with an unknown key
	fetching singleflight.Group
	last     atomic.Pointer[fetched]
}

// fetched is the outcome of the last fetch. After one that failed, the keys are the earlier ones.
type fetched struct {
	keys        []crypto.PublicKey
	at, expires time.Time
	err         error
}

func newKeySet(url string) *keySet {
	k := &keySet{url: url, pace: rate.NewLimiter(1, issuerBurst)}
	k.last.Store(new(fetched))
	return k
}

// check returns the payload of a token that one of the keys has signed.
func (k *keySet) check(ctx context.Context, token string) ([]byte, error) {
	last := k.last.Load()
	isFresh := time.Now().Before(last.expires)
	if isFresh {
		if payload, err := last.check(ctx, token); err == nil {
			return payload, nil
		}
	}
	if k.pace.Allow() || !isFresh && time.Since(last.at) >= time.Second {
		_, _, _ = k.fetching.Do("", func() (any, error) { return nil, k.refresh() }) // last has the outcome
	}
	last = k.last.Load()
	if last.err != nil {
		return nil, unavailableError{errors.New("the issuer's keys cannot be fetched")}
	}
	return last.check(ctx, token)
}

func (f *fetched) check(ctx context.Context, token string) ([]byte, error) {
	return (&oidc.StaticKeySet{PublicKeys: f.keys}).VerifySignature(ctx, token)
}

func (k *keySet) refresh() error {
	next := *k.last.Load()
	keys, lifetime, err := fetchKeys(k.url)
	next.at = time.Now()
	next.err = err
	if err == nil {
		next.keys = keys
		next.expires = next.at.Add(lifetime)
	}
	k.last.Store(&next)
	return err
}

var maxAge = lazy.Regexp(`\bmax-age=(\d{1,9})\b`)

// fetchKeys leaves out a key that cannot sign a token. It keeps them for less time if the issuer says so.
func fetchKeys(url string) (keys []crypto.PublicKey, lifetime time.Duration, err error) {
	response, err := issuerClient.Get(url)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(io.LimitReader(response.Body, maxKeysBytes)).Decode(&set); err != nil || response.StatusCode != http.StatusOK {
		return nil, 0, cmp.Or(err, errors.New(response.Status))
	}
	for _, text := range set.Keys {
		var key jose.JSONWebKey
		if json.Unmarshal(text, &key) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key.Key)
		}
	}
	lifetime = keysLifetime
	if age := maxAge().FindStringSubmatch(response.Header.Get("Cache-Control")); age != nil {
		seconds, _ := strconv.Atoi(age[1]) // it has only digits
		lifetime = min(lifetime, time.Duration(max(seconds, 1))*time.Second)
	}
	return keys, lifetime, nil
}

// A signatureCheck is an oidc.KeySet for one token. It keeps its error, of which
// the verifier passes on only the text.
type signatureCheck struct {
	keys *keySet
	err  error
}

func (c *signatureCheck) VerifySignature(ctx context.Context, token string) (payload []byte, err error) {
	payload, c.err = c.keys.check(ctx, token)
	return payload, c.err
}
