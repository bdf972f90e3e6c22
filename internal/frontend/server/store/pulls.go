package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"pullgate/internal/frontend/server/dashboard"
	"pullgate/internal/pr"
)

// A Revision is what a result belongs to: a head commit, and the name of a base branch.
type Revision struct{ Head, Base string }

// A Pull is an open pull request, as it was last read.
type Pull struct {
	Number int
	Revision
	// UpdatedAt is the forge's time of its last change.
	UpdatedAt time.Time
	// ReadAt is when its last reading began. It is zero if it has only been listed.
	ReadAt time.Time
	// ChangedAt is when the server last learned of a change that it has not read.
	ChangedAt time.Time
	// Stale says that a sweep should read it again: it is pending, a job failed, or it may have changed.
	Stale     bool
	Published Published
	// BusyUntil moves later with each verdict, and so shows whether there have been too many.
	BusyUntil time.Time
	// Reviewable says that it should be reviewed.
	Reviewable bool
	// Reviewed is the last revision that was reviewed, and Crashed the last that crashed the server twice.
	Reviewed, Crashed Revision
	// Checks is what the last sweep saw of its checks.
	Checks string
}

// Published is what stands on a pull request's head. Its JSON is stored.
type Published struct {
	// Known is false until the server has judged the pull request.
	Known bool `json:"known"`
	// By is the server's account.
	By pr.Actor `json:"by"`
	// Passes names the results that pass and that can hold up a merge.
	Passes []string `json:"passes"`
}

// MayPass reports whether the merge gate may be open.
func (p Pull) MayPass() bool {
	return !p.Published.Known || slices.Contains(p.Published.Passes, pr.ReadyName)
}

// NeedsReview reports whether its revision is still to be reviewed.
func (p Pull) NeedsReview() bool {
	return p.Reviewable && p.Reviewed != p.Revision && p.Crashed != p.Revision
}

// Outdated reports whether it is known to have changed since it was read.
func (p Pull) Outdated() bool { return p.ChangedAt.After(p.ReadAt) }

// repoKey gives a repository's name as it is stored. Forges ignore letter case.
func repoKey(repo string) string { return strings.ToLower(repo) }

// SavePull stores a reading of a pull request. Without a result, it keeps the last one.
// It leaves Reviewed, Crashed and Checks as they are, and never moves ChangedAt back.
func (db *DB) SavePull(ctx context.Context, repo string, pull Pull, entry dashboard.Entry, result json.RawMessage) error {
	entryJSON, entryErr := json.Marshal(entry)
	published, err := json.Marshal(pull.Published)
	if err = cmp.Or(entryErr, err); err != nil {
		return err
	}
	return db.Exec(ctx, `
		INSERT INTO pulls (repo, number, head, base, updated_at, read_at, unsettled, published, reviewable, busy_until, changed_at, entry, result)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
		ON CONFLICT (repo, number) DO UPDATE SET head = $3, base = $4, updated_at = $5, read_at = $6, unsettled = $7, published = $8,
			reviewable = $9, busy_until = $10, changed_at = CASE WHEN $11 > pulls.changed_at THEN $11 ELSE pulls.changed_at END,
			entry = $12, result = COALESCE(NULLIF($13, ''), pulls.result)`,
		repoKey(repo), pull.Number, pull.Head, pull.Base, millis(pull.UpdatedAt), millis(pull.ReadAt), pull.Stale, string(published),
		pull.Reviewable, millis(pull.BusyUntil), millis(pull.ChangedAt), string(entryJSON), string(result))
}

// A Listed is a pull request that a sweep found to be new or changed.
type Listed struct {
	Pull
	// Entry is what the dashboard shows of a new one until it is judged.
	Entry dashboard.Entry
}

// SaveListed adds the pull requests that are new, and marks all as stale.
// For those already known, it updates only Checks and ChangedAt.
func (db *DB) SaveListed(ctx context.Context, repo string, pulls []Listed) error {
	const batchSize = 100 // A long transaction would hold up deliveries.
	for batch := range slices.Chunk(pulls, batchSize) {
		err := db.Write(ctx, func(tx *sql.Tx) error {
			for _, pull := range batch {
				entryJSON, err := json.Marshal(pull.Entry)
				if err != nil {
					return err
				}
				if _, err := tx.ExecContext(ctx, `
					INSERT INTO pulls (repo, number, head, base, updated_at, read_at, unsettled, reviewable, checks, entry, result)
					VALUES ($1, $2, $3, '', 0, 0, TRUE, FALSE, $4, $5, '')
					ON CONFLICT (repo, number) DO UPDATE SET unsettled = TRUE, checks = $4,
						changed_at = CASE WHEN $6 > pulls.changed_at THEN $6 ELSE pulls.changed_at END`,
					repoKey(repo), pull.Number, pull.Head, pull.Checks, string(entryJSON), millis(pull.ChangedAt)); err != nil {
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

// MarkReviewed records the revision that needs no further review. A zero one asks for a new review.
func (db *DB) MarkReviewed(ctx context.Context, repo string, number int, reviewed Revision) error {
	return db.Exec(ctx, `UPDATE pulls SET reviewed = $3, reviewed_base = $4 WHERE repo = $1 AND number = $2`, repoKey(repo), number, reviewed.Head, reviewed.Base)
}

// MarkCrashed records the revision that the server must not work on. A zero one lets it try again.
func (db *DB) MarkCrashed(ctx context.Context, repo string, number int, crashed Revision) error {
	return db.Exec(ctx, `UPDATE pulls SET crashed_head = $3, crashed_base = $4 WHERE repo = $1 AND number = $2`, repoKey(repo), number, crashed.Head, crashed.Base)
}

// MarkBaseMoved marks the pull requests into a branch as out of date, and returns them.
func (db *DB) MarkBaseMoved(ctx context.Context, repo, base string) ([]Pull, error) {
	err := db.Exec(ctx, `UPDATE pulls SET unsettled = TRUE, changed_at = $3 WHERE repo = $1 AND base = $2`, repoKey(repo), base, millis(time.Now()))
	if err != nil {
		return nil, err
	}
	return db.pulls(ctx, `repo = $1 AND base = $2`, repoKey(repo), base)
}

// DropPull forgets a pull request, unless it has been read since it was seen to be closed.
func (db *DB) DropPull(ctx context.Context, repo string, number int, closedAt time.Time) error {
	return db.Exec(ctx, `DELETE FROM pulls WHERE repo = $1 AND number = $2 AND read_at <= $3`, repoKey(repo), number, millis(closedAt))
}

// Pull returns one pull request. An unknown one has only its number.
func (db *DB) Pull(ctx context.Context, repo string, number int) (Pull, error) {
	found, err := db.pulls(ctx, `repo = $1 AND number = $2`, repoKey(repo), number)
	if len(found) == 0 {
		return Pull{Number: number}, err
	}
	return found[0], err
}

// Pulls returns a repository's pull requests, starting with the one that was read longest ago.
func (db *DB) Pulls(ctx context.Context, repo string) ([]Pull, error) {
	return db.pulls(ctx, `repo = $1`, repoKey(repo))
}

// PullsAt returns the pull requests with a head.
func (db *DB) PullsAt(ctx context.Context, repo, head string) ([]Pull, error) {
	return db.pulls(ctx, `repo = $1 AND head = $2`, repoKey(repo), head)
}

func (db *DB) pulls(ctx context.Context, where string, args ...any) ([]Pull, error) {
	return Select(ctx, db, func(rows *sql.Rows, pull *Pull) error {
		var updatedAt, readAt, changedAt, busyUntil int64
		var published sql.RawBytes
		err := rows.Scan(&pull.Number, &pull.Head, &pull.Base, &updatedAt, &readAt, &changedAt, &busyUntil, &pull.Stale, &published, &pull.Reviewable,
			&pull.Reviewed.Head, &pull.Reviewed.Base, &pull.Crashed.Head, &pull.Crashed.Base, &pull.Checks)
		pull.UpdatedAt, pull.ReadAt, pull.ChangedAt = fromMillis(updatedAt), fromMillis(readAt), fromMillis(changedAt)
		pull.BusyUntil = fromMillis(busyUntil)
		return cmp.Or(err, json.Unmarshal(published, &pull.Published))
	}, `SELECT number, head, base, updated_at, read_at, changed_at, busy_until, unsettled, published, reviewable,
			reviewed, reviewed_base, crashed_head, crashed_base, checks
		FROM pulls WHERE `+where+` ORDER BY read_at, number DESC`, args...)
}

// millis stores the zero time as 0.
func millis(at time.Time) int64 { return max(at.UnixMilli(), 0) }

func fromMillis(stored int64) time.Time {
	if stored <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(stored)
}
