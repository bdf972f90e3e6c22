package github

import (
	"errors"
	"io/fs"
	"testing"

	fake "pullgate/internal/fake/github"
)

func TestAFileIsAbsentOnlyFromACommitThatExists(t *testing.T) {
	rig := newRig(t, fake.World{}, fake.TokenWrite)
	for commit, absent := range map[string]bool{rig.pull().Head.SHA: true, fake.OldCommit: false} {
		for _, path := range []string{"AGENTS.md", "docs/AGENTS.md"} {
			if _, err := rig.Tree(shop(), commit).Read(t.Context(), path); err == nil || errors.Is(err, fs.ErrNotExist) != absent {
				t.Errorf("%s at %s: %v", path, commit, err)
			}
		}
	}
}
