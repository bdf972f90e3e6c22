package gitea

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pullgate/internal/forge/gitea/giteatest"
	"pullgate/internal/pr"
)

func TestChangesFarApartInOneFileAreNoConflictEvenForADraft(t *testing.T) {
	t.Parallel()
	r := newRig(t, files{"shared.txt": sharedText("first", "last")})
	pull := r.Open(giteatest.Pull{Title: "WIP: Apart", Files: files{"shared.txt": sharedText("changed", "last")}})
	r.Commit("main", files{"shared.txt": sharedText("first", "changed")})
	equal(t, "mergeability", known(t, r.read(pull).Mergeability), pr.Mergeability{State: pr.MergeClean})
}

func TestGitMergesWhateverIsSaidToMergeCleanly(t *testing.T) {
	t.Parallel()
	dir, line := t.TempDir(), rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n"})
	rapid.Check(t, func(t *rapid.T) {
		old := rapid.SliceOfN(line, 0, 30).Draw(t, "old")
		edited := func() []string {
			start := rapid.IntRange(0, len(old)).Draw(t, "start")
			end := min(start+rapid.IntRange(0, 3).Draw(t, "removed"), len(old))
			return slices.Concat(old[:start], rapid.SliceOfN(line, 0, 3).Draw(t, "added"), old[end:])
		}
		versions := map[string]entry{}
		for i, lines := range [][]string{old, edited(), edited()} {
			name, text := []string{"old", "ours", "theirs"}[i], []byte(strings.Join(lines, ""))
			versions[name] = entry{Type: "file", Size: len(text), Content: text}
			if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if mergesCleanly(versions["old"], versions["ours"], versions["theirs"]) {
			if merged, err := exec.CommandContext(t.Context(), "git", "-C", dir, "merge-file", "--stdout", "ours", "old", "theirs").Output(); err != nil {
				t.Fatalf("%v:\n%s", err, merged)
			}
		}
	})
}
