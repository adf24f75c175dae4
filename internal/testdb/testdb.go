// Package testdb gives tests an empty schema in the PostgreSQL that
// CODEMODE_POSTGRES names.
package testdb

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Variable holds the database's URL.
const Variable = "CODEMODE_POSTGRES"

// Absent is what to say if it is not set.
const Absent = "the tests of PostgreSQL are skipped, as " + Variable + " names no database; .ci/postgres starts one"

// URL returns that of a new schema, which is dropped when the test ends. It
// skips the test if there is no database.
func URL(t testing.TB) string {
	if os.Getenv(Variable) == "" {
		t.Skip(Absent)
	}
	address, err := url.Parse(os.Getenv(Variable))
	require.NoError(t, err)
	schema := "test_" + strings.ToLower(rand.Text())
	Exec(t, os.Getenv(Variable), "CREATE SCHEMA "+schema)
	t.Cleanup(func() { Exec(t, os.Getenv(Variable), "DROP SCHEMA "+schema+" CASCADE") })
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

// Exec runs a statement on a connection of its own.
func Exec(t testing.TB, url, sql string) {
	ctx := context.WithoutCancel(t.Context())
	connection, err := pgx.Connect(ctx, url)
	require.NoError(t, err)
	defer connection.Close(ctx)
	_, err = connection.Exec(ctx, sql)
	require.NoError(t, err)
}
