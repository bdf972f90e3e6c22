package screen_test

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/fake/contract"
	"pullgate/internal/triage/screen"
)

// mislabelled names the commits labelled typo-only or whitespace-only that change
// code, an identifier, what a string does or a documented fact. The list is model-labelled.
var mislabelled = map[string]string{
	"af2c707": "a PHPDoc type", "321c136": "a PHPDoc type", "e499323": "a PHPDoc type",
	"f371e35": "a PHPDoc type", "96923c1": "a PHPDoc type",
	"172f294": "a documented identifier", "3d67cd5": "a documented identifier", "29f487f": "an identifier in a message",
	"c68e9e1": "a documented file name", "3f56baf": "a documented key", "5f1b9b1": "a documented command",
	"793e309": "a value in a code sample", "3163d6d": "the end of a heredoc",
	"052d658": "forced line breaks in help text", "60ea13b": "the indentation of help text", "f9a1ab1": "the indentation of help text",
}

// TestRealCommits is run by hand: see docs/performance.md.
func TestRealCommits(t *testing.T) {
	clones := os.Getenv("PULLGATE_CLONES")
	if clones == "" {
		t.Skip("PULLGATE_CLONES does not name a folder of clones")
	}
	data, err := os.ReadFile(contract.Path(t, "data/triage/commits.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	type tally struct{ commits, mislabelled, screened, suspected int }
	tallies := map[string]tally{}
	for line := range strings.Lines(string(data)) {
		var row struct{ Repo, Commit, Class string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		result := screen.Screen(readCommit(t, filepath.Join(clones, row.Repo), row.Commit), everything)
		count, excuse := tallies[row.Class], mislabelled[row.Commit[:7]]
		count.commits++
		isTrivial := strings.Contains(row.Class, "-only")
		switch {
		case result.Reason != "" && (!isTrivial || excuse != ""):
			t.Errorf("%s %.7s (%s) was screened: %v", row.Repo, row.Commit, row.Class, result)
		case result.Reason != "":
			count.screened++
		case result.Suspected != "":
			count.suspected++
		case excuse != "":
			count.mislabelled++
		case isTrivial:
			t.Logf("not screened: %s %.7s (%s)", row.Repo, row.Commit, row.Class)
		}
		tallies[row.Class] = count
	}
	for _, class := range slices.Sorted(maps.Keys(tallies)) {
		t.Logf("%s: %+v", class, tallies[class])
	}
}

// readCommit gives the screen only what it asks for, and no description.
func readCommit(t *testing.T, clone, commit string) screen.Change {
	t.Helper()
	git := func(args ...string) string {
		out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", clone}, args...)...).Output()
		if err != nil {
			t.Fatalf("git %v in %s: %v", args, clone, err)
		}
		return string(out)
	}
	files, err := diff.Parse(git("diff-tree", "-p", "-M", commit+"^", commit))
	if err != nil {
		t.Fatal(err)
	}
	change := screen.Change{Files: files, Contents: map[string]screen.Versions{}}
	for _, path := range screen.Needs(files, everything).Contents {
		change.Contents[path] = screen.Versions{Before: git("cat-file", "blob", commit+"^:"+path), After: git("cat-file", "blob", commit+":"+path)}
	}
	return change
}
