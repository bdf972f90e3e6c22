package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"
)

// A PolicyFile is one version of a file outside a repository, under which verdicts there were made.
type PolicyFile struct {
	Repo         string
	Installation int64
	File, Digest string
}

// SavePolicyFiles records the files of a repository's policy, with their digests. It keeps the earlier
// versions of those files, as other verdicts may still rest on them. If the policy is whole, it forgets all other files.
func (db *DB) SavePolicyFiles(ctx context.Context, repo string, digests map[string]string, whole bool) error {
	known, err := Select(ctx, db, func(rows *sql.Rows, each *PolicyFile) error { return rows.Scan(&each.File, &each.Digest) },
		`SELECT file, digest FROM policy_files WHERE repo = $1`, repoKey(repo))
	if err != nil {
		return err
	}
	for _, each := range known {
		if _, used := digests[each.File]; whole && !used {
			err = errors.Join(err, db.Exec(ctx, `DELETE FROM policy_files WHERE repo = $1 AND file = $2`, repoKey(repo), each.File))
		}
	}
	for file, digest := range digests {
		if !slices.Contains(known, PolicyFile{File: file, Digest: digest}) {
			err = errors.Join(err, db.Exec(ctx, `INSERT INTO policy_files (repo, file, digest) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, repoKey(repo), file, digest))
		}
	}
	return err
}

// PolicyFiles returns the versions of the files whose names start with a prefix, for the repositories with open pull requests.
func (db *DB) PolicyFiles(ctx context.Context, prefix string) ([]PolicyFile, error) {
	return Select(ctx, db, func(rows *sql.Rows, each *PolicyFile) error {
		return rows.Scan(&each.Repo, &each.Installation, &each.File, &each.Digest)
	}, `SELECT spelling, installation, file, digest FROM policy_files JOIN repos USING (repo)
		WHERE substr(file, 1, length($1)) = $1 AND EXISTS (SELECT 1 FROM pulls WHERE pulls.repo = repos.repo) ORDER BY file, repo`, prefix)
}

// MarkPolicyMoved forgets a version of a file, and marks the repository's pull requests as out of date.
func (db *DB) MarkPolicyMoved(ctx context.Context, old PolicyFile) error {
	return db.Write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE pulls SET unsettled = TRUE, changed_at = $2 WHERE repo = $1`, repoKey(old.Repo), millis(time.Now())); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM policy_files WHERE repo = $1 AND file = $2 AND digest = $3`, repoKey(old.Repo), old.File, old.Digest)
		return err
	})
}
