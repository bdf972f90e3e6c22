package diff_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/fake/contract"
)

func TestAgreesWithGit(t *testing.T) {
	folder := contract.Path(t, "data/diffs")
	var cases []struct {
		File    string
		Accepts bool `json:"git_accepts"`
		Files   []struct{ Added, Deleted, Path string }
	}
	if err := json.Unmarshal(read(t, folder, "expected_by_git.json"), &cases); err != nil || len(cases) == 0 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	for _, test := range cases {
		files, err := diff.Parse(string(read(t, folder, test.File)))
		var got, want []string
		for _, file := range files {
			got = append(got, numstat(file))
		}
		for _, file := range test.Files {
			want = append(want, file.Added+" "+file.Deleted+" "+file.Path)
		}
		switch {
		case !test.Accepts:
			t.Logf("%s, which git refuses: %d files, %v", test.File, len(files), err)
		case err != nil || !slices.Equal(got, want):
			t.Errorf("%s: got %q, %v; want %q", test.File, got, err, want)
		}
	}
}

func numstat(file diff.File) string {
	if file.Binary {
		return "- - " + file.Path
	}
	added, removed := file.Counts()
	return fmt.Sprint(added, removed, " ", file.Path)
}

func read(t *testing.T, folder, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
