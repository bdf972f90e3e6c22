package mcp

import (
	"testing"

	"pullgate/internal/fake/github"
)

func TestMergeNeedsItsOwnFlag(t *testing.T) {
	if a := connect(t, github.World{}, Options{AllowWrites: true}); a.tools["merge"] != nil {
		t.Error("--allow-writes offers merge")
	}
	a := connect(t, github.World{}, Options{AllowMerge: true})
	if _, text, failed := a.call("merge", object{"pr": "1", "head": github.OldCommit}); !failed {
		t.Errorf("another head: %s", text)
	}
	if result, text, _ := a.call("merge", object{"pr": "1", "dry_run": true}); result["state"] != "ready" || a.writes() > 0 {
		t.Errorf("a dry run: %s", text)
	}
	if result, text, _ := a.call("merge", object{"pr": "1"}); result["state"] != "merged" || a.github.Pull(1).State != "MERGED" {
		t.Errorf("a merge: %s", text)
	}
}
