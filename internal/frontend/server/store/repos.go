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
func (s *DB) SaveRepo(ctx context.Context, repo Repo) error {
	return s.Exec(ctx, `
		INSERT INTO repos (repo, spelling, installation) VALUES ($1, $2, $3)
		ON CONFLICT (repo) DO UPDATE SET installation = $3 WHERE repos.installation <> $3`,
		fold(repo.Name), repo.Name, repo.Installation)
}

// Repos returns every repository, the longest unswept first.
func (s *DB) Repos(ctx context.Context) ([]Repo, error) {
	return Select(ctx, s, func(rows *sql.Rows, repo *Repo) error { return rows.Scan(&repo.Name, &repo.Installation) },
		`SELECT spelling, installation FROM repos ORDER BY swept_at, repo`)
}

// MarkSwept sends a repository to the back of [DB.Repos].
func (s *DB) MarkSwept(ctx context.Context, repo string, at time.Time) error {
	return s.Exec(ctx, `UPDATE repos SET swept_at = $2 WHERE repo = $1`, fold(repo), at.UnixMilli())
}

// DropRepo forgets a repository and its pull requests.
func (s *DB) DropRepo(ctx context.Context, repo string) error {
	if err := s.Exec(ctx, `DELETE FROM pulls WHERE repo = $1`, fold(repo)); err != nil {
		return err
	}
	return s.Exec(ctx, `DELETE FROM repos WHERE repo = $1`, fold(repo))
}
