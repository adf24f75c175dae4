package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/codemode/codemode/bridge"
)

var errLeaseLost = errors.New("this host was out of touch with the journal's database for too long, and its open work was cancelled")

// errNotText is the error of giving a column of text what PostgreSQL keeps in none.
var errNotText = errors.New("the journal's database cannot keep an ID or a user's name that has NUL or is not UTF-8")

func isNotText(err error) bool {
	const characterNotInRepertoire = "22021"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == characterNotInRepertoire
}

func notFound(id string) error { return fmt.Errorf("%q: %w", id, bridge.ErrNotFound) }

// An awayError says that the database could not be reached. Whether a write has
// been made is then not known.
type awayError struct{ cause error }

func (e *awayError) Unwrap() error { return e.cause }

func (e *awayError) Error() string {
	// The text may reach a model, which need not learn the database's user and address.
	why := "the connection broke"
	if refusal, ok := errors.AsType[*pgconn.PgError](e.cause); ok {
		why = refusal.Message
	} else if failed, ok := errors.AsType[*net.OpError](e.cause); ok && !failed.Timeout() {
		why = failed.Err.Error()
	} else if unknown, ok := errors.AsType[*net.DNSError](e.cause); ok {
		why = unknown.Err
	} else if errors.Is(e.cause, context.DeadlineExceeded) {
		why = "it did not answer in time"
	}
	return "the journal's database cannot be reached (" + why + ")"
}

// awayCodes begin the SQLSTATEs of a broken connection, a server with no room for
// another, one that is stopping or starting, and one that has become a standby.
var awayCodes = []string{"08", "53300", "57P", "25006"}

func isAway(err error) bool {
	if err == nil || errors.Is(err, context.Canceled) {
		return false
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, code := range awayCodes {
			if strings.HasPrefix(refusal.Code, code) {
				return true
			}
		}
		return false
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return unreachable || network || pgconn.SafeToRetry(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
