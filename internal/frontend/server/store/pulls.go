package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
	"time"

	"pullgate/internal/frontend/server/dashboard"
)

// A Pull is an open pull request, as it was last read.
type Pull struct {
	Number     int
	Head, Base string
	// UpdatedAt is GitHub's time of its last change.
	UpdatedAt, ReadAt time.Time
	// Stale says that its verdict may change with no event: it is pending, a job failed, or its base or its checks have moved.
	Stale bool
	// Reviewable says that it should be reviewed, and Reviewed is the last head that was.
	Reviewable bool
	Reviewed   string
	// Checks is what the last sweep saw of its checks.
	Checks string
}

// NeedsReview reports whether its head is still to be reviewed.
func (p Pull) NeedsReview() bool { return p.Reviewable && p.Reviewed != p.Head }

// repoKey gives a repository's name as it is stored. GitHub ignores letter case.
func repoKey(repo string) string { return strings.ToLower(repo) }

// SavePull stores a pull request, with its verdict's JSON if it has one. It leaves Reviewed and Checks as they are.
func (db *DB) SavePull(ctx context.Context, repo string, pull Pull, entry dashboard.Entry, result json.RawMessage) error {
	entryJSON, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	return db.Exec(ctx, `
		INSERT INTO pulls (repo, number, head, base, updated_at, read_at, unsettled, reviewable, entry, result)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (repo, number) DO UPDATE SET head = $3, base = $4, updated_at = $5, read_at = $6,
			unsettled = $7, reviewable = $8, entry = $9, result = $10`,
		repoKey(repo), pull.Number, pull.Head, pull.Base, pull.UpdatedAt.UnixMilli(), pull.ReadAt.UnixMilli(),
		pull.Stale, pull.Reviewable, string(entryJSON), string(result))
}

// MarkReviewed records the head that needs no further review, or "" for none.
func (db *DB) MarkReviewed(ctx context.Context, repo string, number int, head string) error {
	return db.Exec(ctx, `UPDATE pulls SET reviewed = $3 WHERE repo = $1 AND number = $2`, repoKey(repo), number, head)
}

// MarkStale marks the pull requests into a branch for reading again, and returns them.
func (db *DB) MarkStale(ctx context.Context, repo, base string) ([]Pull, error) {
	if err := db.Exec(ctx, `UPDATE pulls SET unsettled = TRUE WHERE repo = $1 AND base = $2 AND NOT unsettled`, repoKey(repo), base); err != nil {
		return nil, err
	}
	return db.pulls(ctx, `repo = $1 AND base = $2`, repoKey(repo), base)
}

// SaveChecks records new Checks, and marks their pull requests for reading again.
func (db *DB) SaveChecks(ctx context.Context, repo string, pulls []Pull) error {
	const batchSize = 100 // A long transaction would hold up deliveries.
	for batch := range slices.Chunk(pulls, batchSize) {
		err := db.Write(ctx, func(tx *sql.Tx) error {
			for _, pull := range batch {
				_, err := tx.ExecContext(ctx, `UPDATE pulls SET checks = $3, unsettled = TRUE WHERE repo = $1 AND number = $2`, repoKey(repo), pull.Number, pull.Checks)
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// DropPull forgets a pull request, unless it has been read since it was seen to be closed.
func (db *DB) DropPull(ctx context.Context, repo string, number int, closedAt time.Time) error {
	return db.Exec(ctx, `DELETE FROM pulls WHERE repo = $1 AND number = $2 AND read_at <= $3`, repoKey(repo), number, closedAt.UnixMilli())
}

// Pull returns one pull request. An unknown one has only its number.
func (db *DB) Pull(ctx context.Context, repo string, number int) (Pull, error) {
	found, err := db.pulls(ctx, `repo = $1 AND number = $2`, repoKey(repo), number)
	if len(found) == 0 {
		return Pull{Number: number}, err
	}
	return found[0], err
}

// Pulls returns a repository's pull requests, the longest unread first.
func (db *DB) Pulls(ctx context.Context, repo string) ([]Pull, error) {
	return db.pulls(ctx, `repo = $1`, repoKey(repo))
}

// PullsAt returns the pull requests with a head.
func (db *DB) PullsAt(ctx context.Context, repo, head string) ([]Pull, error) {
	return db.pulls(ctx, `repo = $1 AND head = $2`, repoKey(repo), head)
}

func (db *DB) pulls(ctx context.Context, where string, args ...any) ([]Pull, error) {
	return Select(ctx, db, func(rows *sql.Rows, pull *Pull) error {
		var updatedAt, readAt int64
		err := rows.Scan(&pull.Number, &pull.Head, &pull.Base, &updatedAt, &readAt, &pull.Stale, &pull.Reviewable, &pull.Reviewed, &pull.Checks)
		pull.UpdatedAt, pull.ReadAt = time.UnixMilli(updatedAt), time.UnixMilli(readAt)
		return err
	}, `SELECT number, head, base, updated_at, read_at, unsettled, reviewable, reviewed, checks FROM pulls WHERE `+where+` ORDER BY read_at`, args...)
}

// Entries returns every pull request's line on the dashboard.
func (db *DB) Entries(ctx context.Context) ([]dashboard.Entry, error) {
	return Select(ctx, db, func(rows *sql.Rows, entry *dashboard.Entry) error {
		var text sql.RawBytes
		if err := rows.Scan(&text); err != nil {
			return err
		}
		return json.Unmarshal(text, entry)
	}, `SELECT entry FROM pulls ORDER BY repo, number`)
}

// Result returns the JSON of a pull request's verdict, or [fs.ErrNotExist].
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
