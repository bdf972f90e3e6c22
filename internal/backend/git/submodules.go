package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// BorrowSubmodules lets the repository read the objects of a checkout's submodules.
// Nothing is fetched, because a change could point a submodule at any server.
func (r *Repo) BorrowSubmodules(ctx context.Context, from *Checkout) error {
	own, err := from.git(ctx, "rev-parse", "--absolute-git-dir") // A linked work tree has submodules of its own.
	if err != nil {
		return err
	}
	var folders strings.Builder
	for _, gitDir := range slices.Compact([]string{from.gitDir, own}) {
		// A checkout without submodules has no such folder.
		_ = filepath.WalkDir(filepath.Join(gitDir, "modules"), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == "objects" && !strings.Contains(path, "\n") {
				folders.WriteString(path + "\n")
				return fs.SkipDir
			}
			return err
		})
	}
	alternates, err := os.OpenFile(filepath.Join(r.dir, "objects", "info", "alternates"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = alternates.WriteString(folders.String())
	return errors.Join(err, alternates.Close())
}

// EmptySubmodules lists the submodules that the last Reset could not fill.
func (s *Scratch) EmptySubmodules() []string { return s.emptySubmodules }

// checkOutSubmodules fills a tree's submodules with plain files. Git ignores
// those files, so a change to them is never part of a repair.
func (s *Scratch) checkOutSubmodules(ctx context.Context, dir, tree string) error {
	listing, err := s.repo.git(ctx, "ls-tree", "-r", "-d", "-z", "--end-of-options", tree)
	if err != nil {
		return err
	}
	for _, entry := range records(listing) {
		about, path, _ := strings.Cut(entry, "\t")
		commit, isSubmodule := strings.CutPrefix(about, "160000 commit ")
		if !isSubmodule {
			continue
		}
		folder := filepath.Join(dir, path)
		if info, err := os.Lstat(folder); err != nil || !info.IsDir() || !s.repo.Has(ctx, commit) {
			s.emptySubmodules = append(s.emptySubmodules, filepath.ToSlash(folder[len(s.Dir())+1:]))
			continue
		}
		index := filepath.Join(s.temp, fmt.Sprintf("index-%x", sha256.Sum256([]byte(folder))))
		if err := s.checkOut(ctx, folder, index, commit); err != nil {
			return err
		}
	}
	return nil
}
