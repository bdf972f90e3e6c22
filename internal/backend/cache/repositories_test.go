package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

// fetchInto holds a repository, and gives it a pack of 100 bytes.
func fetchInto(t *testing.T, folder string, limit int64) (pack string, release func() error) {
	t.Helper()
	dir, release, err := lockFolder(t.Context(), folder, limit)
	if err != nil {
		t.Error(err)
		return "", func() error { return nil }
	}
	pack = filepath.Join(dir, "pack")
	if err := writePrivately(pack, make([]byte, 100)); err != nil {
		t.Error(err)
	}
	return pack, release
}

func TestRepositoriesGoByAgeAndSizeUnlessHeld(t *testing.T) {
	root := t.TempDir()
	lastUsed := func(name string, days int) (release func() error) {
		_, release = fetchInto(t, filepath.Join(root, name), 1000)
		t.Cleanup(func() { _ = release() })
		_ = os.Chtimes(filepath.Join(root, name, lockName), time.Time{}, time.Now().AddDate(0, 0, -days))
		return release
	}
	want := func(names ...string) {
		t.Helper()
		packs, _ := filepath.Glob(filepath.Join(root, "*", "*", "pack"))
		for i, pack := range packs {
			packs[i] = filepath.Base(filepath.Dir(filepath.Dir(pack)))
		}
		if !slices.Equal(packs, names) {
			t.Errorf("kept %q, want %q", packs, names)
		}
	}
	releaseHeld := lastUsed("held", 40)
	for _, name := range []string{"wanted", "older", "newer", "ancient"} {
		_ = lastUsed(name, map[string]int{"wanted": 9, "older": 5, "newer": 1, "ancient": 31}[name])()
	}
	prune(filepath.Join(root, "wanted"), 1000)
	want("held", "newer", "older", "wanted")
	prune(filepath.Join(root, "wanted"), 250)
	want("held", "newer", "wanted")
	_ = releaseHeld()
	prune(filepath.Join(root, "wanted"), 0)
	want("wanted")

	for i := range maxRepositoryFiles {
		_ = os.WriteFile(filepath.Join(root, "wanted", gitName, fmt.Sprint(i)), nil, 0o600)
	}
	prune(filepath.Join(root, "wanted"), 1000)
	want()
}

func TestARepositoryInUseSurvivesOtherRuns(t *testing.T) {
	root := t.TempDir()
	var runs sync.WaitGroup
	for run := range 6 {
		runs.Go(func() {
			for range 10 {
				folder := filepath.Join(root, fmt.Sprint(run%3))
				pack, release := fetchInto(t, folder, 0)
				prune(filepath.Join(root, "another"), 0)
				if _, err := os.Stat(pack); err != nil {
					t.Error(err)
				}
				_ = release()
			}
		})
	}
	runs.Wait()
}
