package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

// Invent makes a repository in an empty folder. Its branch main has the files of base. The branch
// that is checked out has one more commit, which lays the files of head over them.
func Invent(ctx context.Context, dir string, base, head fs.FS, message string) (err error) {
	// Fixed names and times give the commits the same ids on every run.
	env := unconfigured()
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME=contributor", role+"EMAIL=contributor@example.com", role+"DATE=2026-03-02T10:00:00Z")
	}
	git := func(args ...string) {
		if err == nil {
			_, err = run(ctx, dir, env, "", args...)
		}
	}
	commit := func(files fs.FS, message string) {
		if err == nil {
			err = overwrite(dir, files)
		}
		git("add", "--all", "--force")
		git("commit", "--message", message)
	}
	git("init", "--initial-branch=main", "--template=")
	commit(base, "Start")
	git("switch", "--create", "topic")
	commit(head, message)
	return err
}

func overwrite(dir string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.IsDir() {
			return os.MkdirAll(filepath.Join(dir, path), 0o755)
		}
		data, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, path), data, 0o644)
	})
}
