package cache

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	maxRepositoriesBytes = 2 << 30
	maxRepositoryAge     = 30 * 24 * time.Hour
	// maxRepositoryFiles is a few hundred fetches. Each adds a pack, and git slows down with their number.
	maxRepositoryFiles = 2000

	// A repository's folder holds it as gitName, beside a lock that its users
	// share and whose time is that of the last use. The lock is never deleted,
	// or two runs could each hold a different one.
	gitName, lockName = "git", "lock"
)

// LockRepository returns the folder for the commits of the repository at a URL,
// which may not exist yet. No run deletes it until it is released. To make room,
// it first deletes the least recently used repositories that nobody holds.
func LockRepository(ctx context.Context, address string) (dir string, release func() error, err error) {
	root, err := Dir()
	if err != nil {
		return "", nil, err
	}
	_, place, _ := strings.Cut(strings.ToLower(address), "://")
	return lockFolder(ctx, filepath.Join(root, "repositories", url.QueryEscape(place)), maxRepositoriesBytes)
}

func lockFolder(ctx context.Context, folder string, limit int64) (dir string, release func() error, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", nil, err
	}
	prune(folder, limit)
	lock := flock.New(filepath.Join(folder, lockName))
	// Where files cannot be locked nothing is pruned either, so only the context's error counts.
	if _, err := lock.TryRLockContext(ctx, 50*time.Millisecond); err != nil && ctx.Err() != nil {
		return "", nil, context.Cause(ctx)
	}
	_ = os.Chtimes(lock.Path(), time.Time{}, time.Now()) // at worst it is evicted sooner
	return filepath.Join(folder, gitName), lock.Close, nil
}

// A folderUsage is what a repository's folder holds beside its lock.
type folderUsage struct {
	folder string
	bytes  int64
	files  int
	used   time.Time
}

func measure(folder string) folderUsage {
	found := folderUsage{folder: folder}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		var file fs.FileInfo
		if err == nil {
			file, err = entry.Info()
		}
		switch {
		case err != nil, file.IsDir(): // Another run may be deleting it.
		case path == filepath.Join(folder, lockName):
			found.used = file.ModTime()
		default:
			found.bytes, found.files = found.bytes+file.Size(), found.files+1
		}
		return nil //nolint:nilerr // What cannot be read is not counted.
	})
	return found
}

// prune keeps the most recently used of a folder's neighbours that fit. The
// wanted one stays whatever its size, which would only be fetched again.
func prune(wanted string, limit int64) {
	own := measure(wanted)
	if own.files > maxRepositoryFiles {
		discard(wanted)
	}
	entries, _ := os.ReadDir(filepath.Dir(wanted))
	var others []folderUsage
	for _, entry := range entries {
		if folder := filepath.Join(filepath.Dir(wanted), entry.Name()); entry.IsDir() && folder != wanted {
			others = append(others, measure(folder))
		}
	}
	slices.SortFunc(others, func(x, y folderUsage) int { return y.used.Compare(x.used) })
	kept := own.bytes
	for _, other := range others {
		if other.files > 0 && (kept+other.bytes > limit || time.Since(other.used) > maxRepositoryAge) {
			discard(other.folder)
		} else {
			kept += other.bytes
		}
	}
}

// discard empties a repository's folder, unless a run holds it.
func discard(folder string) {
	lock := flock.New(filepath.Join(folder, lockName))
	if locked, _ := lock.TryLock(); !locked {
		return
	}
	defer func() { _ = lock.Close() }()
	// It is moved aside first, so that a crash cannot leave half a repository in its place.
	aside := filepath.Join(folder, "discarded")
	_ = os.RemoveAll(aside)
	_ = os.Rename(filepath.Join(folder, gitName), aside)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); name != lockName && name != gitName {
			_ = os.RemoveAll(filepath.Join(folder, name))
		}
	}
}
