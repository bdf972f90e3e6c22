// Package store is the server's database: SQLite in a file, or PostgreSQL for
// several replicas. Both run the same SQL.
//
// What pullgate has said lives on the pull request, so nothing here is needed
// to avoid saying it twice. The database holds the work that is still to do, the
// latest verdicts, and what has been spent.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"golang.org/x/sync/semaphore"
	_ "modernc.org/sqlite" // The driver named "sqlite".
)

const (
	postgresConnections = 12
	sqliteReaders       = 4
)

// A DB is an open, migrated database. It is safe for concurrent use.
type DB struct {
	// SQLite takes one writer at a time, so long reads have their own connections.
	writer, reader *sql.DB
	postgres       bool
	// writeSlots makes ordinary writes wait outside the connection pool. The pool serves its
	// waiters in random order, so a delivery would otherwise compete with every worker.
	writeSlots *semaphore.Weighted
}

// Open opens a postgres:// URL or a SQLite file, and brings its tables up to date.
func Open(ctx context.Context, address string) (*DB, error) {
	open := openSQLite
	switch scheme, _, isURL := strings.Cut(address, "://"); {
	case scheme == "postgres" || scheme == "postgresql":
		open = openPostgres
	case isURL || address == "" || address == ":memory:":
		return nil, errors.New("the database must be the path of a file, or a postgres:// URL")
	}
	db, err := open(address)
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx); err != nil {
		name := "the database"
		if !db.postgres { // A URL may hold a password.
			name += " " + address
		}
		return nil, errors.Join(fmt.Errorf("cannot prepare %s: %w", name, err), db.Close())
	}
	return db, nil
}

func openPostgres(address string) (*DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The parser's error may quote the password.
		return nil, errors.New("the database's URL is malformed: write postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	return &DB{writer: pool, reader: pool, postgres: true, writeSlots: semaphore.NewWeighted(postgresConnections - 2)}, nil
}

func openSQLite(path string) (*DB, error) {
	if _, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot open the database %s: the folder %s does not exist. Create it, or choose another --db", path, filepath.Dir(path))
	}
	address := "file:" + (&url.URL{Path: path}).EscapedPath() +
		"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)"
	writer, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, err
	}
	reader, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	writer.SetMaxOpenConns(1)
	reader.SetMaxOpenConns(sqliteReaders)
	reader.SetMaxIdleConns(sqliteReaders)
	return &DB{writer: writer, reader: reader, writeSlots: semaphore.NewWeighted(1)}, nil
}

// Close closes the database.
func (db *DB) Close() error { return errors.Join(db.reader.Close(), db.writer.Close()) }

// CheckWritable makes a write that is larger than a delivery's. It fails on a full disk, where reading still works.
func (db *DB) CheckWritable(ctx context.Context) error {
	filler := make([]byte, 32<<10)
	rand.Read(filler) // The database would skip pages that do not change.
	return db.WriteDurably(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO write_probe (id, filler) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET filler = $1`, hex.EncodeToString(filler))
		return err
	})
}

// Driver returns River's driver for the database.
func (db *DB) Driver() riverdriver.Driver[*sql.Tx] {
	if db.postgres {
		return riverdatabasesql.New(db.writer)
	}
	return riversqlite.New(db.writer)
}

// Write runs a transaction, and commits it unless it fails. The commit survives a crash.
// On SQLite a power cut may undo the last few commits, and their work is then repeated.
func (db *DB) Write(ctx context.Context, change func(*sql.Tx) error) error {
	if err := db.writeSlots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.writeSlots.Release(1)
	return transact(ctx, db.writer.BeginTx, change)
}

// WriteDurably is like [DB.Write], but it also survives a power cut, and it goes ahead of other writes.
func (db *DB) WriteDurably(ctx context.Context, change func(*sql.Tx) error) (err error) {
	if db.postgres {
		return transact(ctx, db.writer.BeginTx, change)
	}
	connection, err := db.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		// If this fails, other writes are only slower.
		_, _ = connection.ExecContext(context.WithoutCancel(ctx), `PRAGMA synchronous = NORMAL`)
		err = errors.Join(err, connection.Close())
	}()
	if _, err := connection.ExecContext(ctx, `PRAGMA synchronous = FULL`); err != nil {
		return err
	}
	return transact(ctx, connection.BeginTx, change)
}

func transact(ctx context.Context, begin func(context.Context, *sql.TxOptions) (*sql.Tx, error), change func(*sql.Tx) error) error {
	tx, err := begin(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // The first error is the one to report.
		return err
	}
	return tx.Commit()
}

// Exec runs one statement.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) error {
	if err := db.writeSlots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.writeSlots.Release(1)
	_, err := db.writer.ExecContext(ctx, statement, args...)
	return err
}

// Select runs a query that only reads, and scans each row.
func Select[Row any](ctx context.Context, db *DB, scan func(*sql.Rows, *Row) error, query string, args ...any) (all []Row, err error) {
	rows, err := db.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	for rows.Next() {
		var row Row
		if err := scan(rows, &row); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

// lock holds a named lock until the transaction ends. SQLite needs none, as it runs one transaction at a time.
func (db *DB) lock(ctx context.Context, tx *sql.Tx, name string) (err error) {
	if db.postgres {
		_, err = tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext($1))`, "pullgate "+name)
	}
	return err
}

// TimeAgo returns an SQL expression for a time before now, by the database's clock and in River's format.
func (db *DB) TimeAgo(duration time.Duration) string {
	if db.postgres {
		return fmt.Sprintf("now() - interval '%.3f seconds'", duration.Seconds())
	}
	return fmt.Sprintf("datetime('now', 'subsec', '-%.3f seconds')", duration.Seconds())
}
