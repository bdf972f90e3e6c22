package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	wide, narrow := label{Path: "a.go", From: 1, To: 50}, label{Path: "a.go", From: 10, To: 10}
	for name, test := range map[string]struct {
		found  []finding
		labels []label
		want   int
	}{
		"within the tolerance":         {[]finding{{Path: "a.go", Line: 13}}, []label{narrow}, 1},
		"beyond it":                    {[]finding{{Path: "a.go", Line: 14}}, []label{narrow}, 0},
		"another file or side":         {[]finding{{Path: "b.go", Line: 10}, {Path: "a.go", Line: 10, Removed: true}}, []label{narrow}, 0},
		"saying it twice counts once":  {[]finding{{Path: "a.go", Line: 10}, {Path: "a.go", Line: 11}}, []label{narrow}, 1},
		"the first pairing is not all": {[]finding{{Path: "a.go", Line: 10}, {Path: "a.go", Line: 40}}, []label{wide, narrow}, 2},
	} {
		if got := match(test.found, test.labels, 3); got != test.want {
			t.Errorf("%s: %d matches, want %d", name, got, test.want)
		}
	}
}

func TestAMissingReviewLowersRecall(t *testing.T) {
	folder, labels := t.TempDir(), []label{{Path: "a.go", From: 5, To: 5}}
	if err := os.WriteFile(filepath.Join(folder, "acme+shop+1.json"), []byte(`{"complete":false,"findings":[{"path":"a.go","line":5}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := report(&out, []pull{{Repo: "acme/shop", Number: 1, Findings: labels}, {Repo: "acme/shop", Number: 2, Findings: labels}}, folder, 3)
	if want := "precision 100.0%, recall 50.0%, F1 66.7%"; err != nil || !strings.Contains(out.String(), want) || !strings.Contains(out.String(), "incomplete") {
		t.Errorf("got %s, %v; want %s", &out, err, want)
	}
}
