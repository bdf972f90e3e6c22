package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"io/fs"
	"time"

	"pullgate/internal/frontend/server/dashboard"
)

// Entries returns every pull request's row on the dashboard.
func (db *DB) Entries(ctx context.Context) ([]dashboard.Entry, error) {
	return Select(ctx, db, scanEntry, selectEntries+` ORDER BY pulls.repo, number`)
}

// Entry returns one pull request's row. An unknown one has only its repository and number.
func (db *DB) Entry(ctx context.Context, repo string, number int) (dashboard.Entry, error) {
	found, err := Select(ctx, db, scanEntry, selectEntries+` WHERE pulls.repo = $1 AND number = $2`, repoKey(repo), number)
	if len(found) == 0 {
		return dashboard.Entry{Repo: repo, Number: number}, err
	}
	return found[0], err
}

const selectEntries = `
	SELECT entry, COALESCE(spelling, pulls.repo), number, head, base, changed_at > read_at
	FROM pulls LEFT JOIN repos ON repos.repo = pulls.repo`

func scanEntry(rows *sql.Rows, entry *dashboard.Entry) error {
	var text sql.RawBytes
	var repo string
	var number int
	if err := rows.Scan(&text, &repo, &number, &entry.Head, &entry.Base, &entry.Outdated); err != nil {
		return err
	}
	err := json.Unmarshal(text, entry)
	entry.Repo, entry.Number = repo, number // The JSON may have the name from before a rename.
	return err
}

// Result returns the JSON of a pull request's last verdict, or [fs.ErrNotExist].
func (db *DB) Result(ctx context.Context, repo string, number int) (json.RawMessage, error) {
	found, err := Select(ctx, db, func(rows *sql.Rows, text *[]byte) error { return rows.Scan(text) },
		`SELECT result FROM pulls WHERE repo = $1 AND number = $2 AND result <> ''`, repoKey(repo), number)
	if err != nil {
		return nil, err
	} else if len(found) == 0 {
		return nil, fs.ErrNotExist
	}
	return found[0], nil
}

// SaveNotice sets the dashboard's message on a subject, until a time.
func (db *DB) SaveNotice(ctx context.Context, subject, message string, until time.Time) error {
	return db.Exec(ctx, `
		INSERT INTO notices (subject, message, expires_at) VALUES ($1, $2, $3)
		ON CONFLICT (subject) DO UPDATE SET message = $2, expires_at = $3`, subject, message, until.UnixMilli())
}

// DropNotice removes the message on a subject.
func (db *DB) DropNotice(ctx context.Context, subject string) error {
	return db.Exec(ctx, `DELETE FROM notices WHERE subject = $1`, subject)
}

// Notices returns the messages that have not expired.
func (db *DB) Notices(ctx context.Context) ([]string, error) {
	return Select(ctx, db, scanText, `SELECT DISTINCT message FROM notices WHERE expires_at > $1 ORDER BY message`, time.Now().UnixMilli())
}

func scanText(rows *sql.Rows, text *string) error { return rows.Scan(text) }

// StartSession stores a browser's session, and deletes those that have expired.
func (db *DB) StartSession(ctx context.Context, id string, expires time.Time) error {
	if err := db.Exec(ctx, `DELETE FROM sessions WHERE expires_at <= $1`, time.Now().UnixMilli()); err != nil {
		return err
	}
	return db.Exec(ctx, `INSERT INTO sessions (id, expires_at) VALUES ($1, $2)`, id, expires.UnixMilli())
}

// HasSession reports whether a session has started, and has neither ended nor expired.
func (db *DB) HasSession(ctx context.Context, id string) (bool, error) {
	found, err := Select(ctx, db, scanText, `SELECT id FROM sessions WHERE id = $1 AND expires_at > $2`, id, time.Now().UnixMilli())
	return len(found) > 0, err
}

// EndSession ends a session on every replica.
func (db *DB) EndSession(ctx context.Context, id string) error {
	return db.WriteDurably(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE id = $1`, id)
		return err
	})
}
