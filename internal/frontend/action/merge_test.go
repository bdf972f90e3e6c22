package action

import (
	"testing"

	"pullgate/internal/fake/github"
)

func TestTheJobMergeTakesOnlyWhatIsLabelled(t *testing.T) {
	labelled := &github.Pull{Labels: []string{"ship it"}, Events: []github.Event{{Labeled: "ship it"}}}
	r := newRig(t, github.TokenActions, configured("merge: {label: ship it}", labelled, &github.Pull{}))
	r.run(onPull("labeled"))
	if state := r.Pull(1).State; state != "OPEN" {
		t.Errorf("without the job, #1 is %s", state)
	}
	r.set("INPUT_JOBS=ready,merge")
	r.want(r.run(onPull("labeled")), "MERGE", "Merged into main", "starts no workflow")
	if first, second := r.Pull(1).State, r.Pull(2).State; first != "MERGED" || second != "OPEN" {
		t.Errorf("#1 is %s and #2 is %s", first, second)
	}
}
