package hold

import (
	"testing"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

func TestLabelsInAnySpelling(t *testing.T) {
	names := append([]string{"🧊", "waiting/*"}, policy.Default().Ready.Hold.Labels...)
	for want, labels := range map[int][]string{
		1: {
			"do-not-merge", "DO NOT MERGE", "do_not_merge", "DoNotMerge", "do-not-merge/release-note", "Don’t merge yet", "⛔ do not merge", ":no_entry: On Hold",
			"status: on hold", "status/blocked", "S::hold", "🚧 WIP", "W.I.P.", "[WIP]", "work in progress", "blocked (upstream)", "🧊", "Waiting/Design",
		},
		0: {"bug", "swipe", "wiping", "unblocked", "not blocked", "threshold", "placeholder", "merge", "automerge", "ready to merge", "blocker", "🚀", "*", ""},
	} {
		for _, label := range labels {
			if got := Labels(pr.Labels{label}, names); len(got) != want {
				t.Errorf("%q: got %q", label, got)
			}
		}
	}
}

func TestTitleMarksAreWholeWords(t *testing.T) {
	for want, titles := range map[string][]string{
		"WIP": {"WIP", "WIP: carts", "[wip] carts", "fix: wip handle carts", "fix: carts (WIP)", "Wip/carts", "🚧WIP🚧 carts"},
		"DO NOT MERGE": {
			"fix: carts [DO NOT MERGE]", "Do not merge testing CI", "fix: DO NOT MERGE carts", "==DO_NOT_MERGE== carts",
			"fix: carts, do not merge yet", "fix: carts (do-not-merge)", "fix: carts - do  not merge",
		},
		"DON'T MERGE": {"Don’t merge: carts", "fix: carts DONT MERGE"},
		"": {
			"", "fix: Handle a swipe", "Wipe the cache", "Add a wiper", "fix: do not merge empty cells", "feat: show work in progress items",
			`Revert "WIP: carts"`, "Document the `wip` label", "Undo not merged carts",
		},
	} {
		for _, title := range titles {
			if got := InTitle(title, policy.Default().Ready.Hold.Titles); got != want {
				t.Errorf("%q: got %q, want %q", title, got, want)
			}
		}
	}
}
