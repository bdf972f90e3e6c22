// Package database gives a test empty databases of both kinds that the server supports.
package database

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Each runs a test on SQLite and on PostgreSQL.
func Each(t *testing.T, test func(t *testing.T, address string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns the path of a new file.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "gate.db") }

// Postgres returns the URL of a new schema on the server that PULLGATE_TEST_POSTGRES names.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("PULLGATE_TEST_POSTGRES")
	if server == "" {
		const note = "needs PostgreSQL: set PULLGATE_TEST_POSTGRES to what `.ci/postgres start DIR` prints"
		if os.Getenv("PULLGATE_TEST_ALL") != "" {
			t.Fatal(note)
		}
		t.Skip(note)
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	execute(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { execute(t, server, "DROP SCHEMA "+schema+" CASCADE") })
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

func execute(t testing.TB, server, statement string) {
	ctx := context.WithoutCancel(t.Context()) // It also cleans up.
	connection, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = connection.Close(ctx) }()
	if _, err := connection.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
