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
	// SweptAt is when its pull requests were last listed in full. It is zero if they never were.
	SweptAt time.Time
}

// SaveRepo adds a repository, or moves it to another installation.
func (db *DB) SaveRepo(ctx context.Context, repo Repo) error {
	return db.Exec(ctx, `
		INSERT INTO repos (repo, spelling, installation) VALUES ($1, $2, $3)
		ON CONFLICT (repo) DO UPDATE SET installation = $3 WHERE repos.installation <> $3`,
		repoKey(repo.Name), repo.Name, repo.Installation)
}

// Repo returns one repository. An unknown one has no name.
func (db *DB) Repo(ctx context.Context, name string) (Repo, error) {
	found, err := db.repos(ctx, `repo = $1`, repoKey(name))
	if len(found) == 0 {
		return Repo{}, err
	}
	return found[0], err
}

// Repos returns every repository, starting with the one that was swept longest ago.
func (db *DB) Repos(ctx context.Context) ([]Repo, error) { return db.repos(ctx, `TRUE`) }

// ReposWithPull returns the repositories that have an open pull request with a number.
func (db *DB) ReposWithPull(ctx context.Context, number int) ([]Repo, error) {
	return db.repos(ctx, `repo IN (SELECT repo FROM pulls WHERE number = $1)`, number)
}

func (db *DB) repos(ctx context.Context, where string, args ...any) ([]Repo, error) {
	return Select(ctx, db, func(rows *sql.Rows, repo *Repo) error {
		var sweptAt int64
		err := rows.Scan(&repo.Name, &repo.Installation, &sweptAt)
		repo.SweptAt = fromMillis(sweptAt)
		return err
	}, `SELECT spelling, installation, swept_at FROM repos WHERE `+where+` ORDER BY swept_at, repo`, args...)
}

// MarkSwept records when a repository was swept, which moves it to the end of [DB.Repos].
func (db *DB) MarkSwept(ctx context.Context, repo string, at time.Time) error {
	return db.Exec(ctx, `UPDATE repos SET swept_at = $2 WHERE repo = $1`, repoKey(repo), millis(at))
}

// RenameRepo moves a repository's pull requests to its new name, except those that are there already.
func (db *DB) RenameRepo(ctx context.Context, old string, now Repo) error {
	if err := db.SaveRepo(ctx, now); err != nil || repoKey(old) == repoKey(now.Name) {
		return err
	}
	err := db.Exec(ctx, `UPDATE pulls SET repo = $2, unsettled = TRUE WHERE repo = $1 AND number NOT IN (SELECT number FROM pulls WHERE repo = $2)`,
		repoKey(old), repoKey(now.Name))
	if err != nil {
		return err
	}
	return db.DropRepo(ctx, old)
}

// DropRepo forgets a repository and its pull requests.
func (db *DB) DropRepo(ctx context.Context, repo string) error {
	for _, table := range []string{"pulls", "policy_files"} {
		if err := db.Exec(ctx, `DELETE FROM `+table+` WHERE repo = $1`, repoKey(repo)); err != nil {
			return err
		}
	}
	return db.Exec(ctx, `DELETE FROM repos WHERE repo = $1`, repoKey(repo))
}
