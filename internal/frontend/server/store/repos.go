package store

import (
	"context"
	"database/sql"
	"time"
)

// A Repo is a repository that the sweep visits.
type Repo struct {
	// Name is "owner/name".
	Name         string
	Installation int64
}

// SaveRepo adds a repository, or moves it to another installation.
func (db *DB) SaveRepo(ctx context.Context, repo Repo) error {
	return db.Exec(ctx, `
		INSERT INTO repos (repo, spelling, installation) VALUES ($1, $2, $3)
		ON CONFLICT (repo) DO UPDATE SET installation = $3 WHERE repos.installation <> $3`,
		repoKey(repo.Name), repo.Name, repo.Installation)
}

// Repos returns every repository, starting with the one that was swept longest ago.
func (db *DB) Repos(ctx context.Context) ([]Repo, error) {
	return Select(ctx, db, func(rows *sql.Rows, repo *Repo) error { return rows.Scan(&repo.Name, &repo.Installation) },
		`SELECT spelling, installation FROM repos ORDER BY swept_at, repo`)
}

// MarkSwept records when a repository was swept, which moves it to the end of [DB.Repos].
func (db *DB) MarkSwept(ctx context.Context, repo string, at time.Time) error {
	return db.Exec(ctx, `UPDATE repos SET swept_at = $2 WHERE repo = $1`, repoKey(repo), at.UnixMilli())
}

// DropRepo forgets a repository and its pull requests.
func (db *DB) DropRepo(ctx context.Context, repo string) error {
	if err := db.Exec(ctx, `DELETE FROM pulls WHERE repo = $1`, repoKey(repo)); err != nil {
		return err
	}
	return db.Exec(ctx, `DELETE FROM repos WHERE repo = $1`, repoKey(repo))
}
