package job

import (
	"os"
	"slices"
	"testing"

	"pullgate/internal/ready"
)

func TestAVersion1SnapshotStillOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/snapshot-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := ParseSnapshot(string(text))
	if err != nil {
		t.Fatal(err)
	}
	result, err := NewRunner(Settings{}).ReadyFrom(snapshot, ReadyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	// A part that no longer opened would be unknown, and so among the objections.
	if got := result.Objections(); result.Verdict != ready.Fix || !slices.Equal(got, []string{"ci", "bot:coderabbit"}) {
		t.Errorf("%s, for %v", result.Verdict, got)
	}
}
