package mergejob_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
)

// labelled returns a pull request from a fork, which an account labelled a minute ago.
func labelled(by string) *github.Pull {
	return &github.Pull{
		Fork: "alice", Labels: []string{"automerge"},
		Events: []github.Event{{Labeled: "automerge", Actor: by, CreatedAt: time.Now().Add(-time.Minute)}},
	}
}

func TestConsentIsAWritersAlone(t *testing.T) {
	world := github.With(labelled("bob"), labelled("triager"), labelled("labeler[bot]"), &github.Pull{})
	world.Permissions = map[string]string{"triager": "TRIAGE"}
	r := newRig(t, github.TokenWrite, world)
	r.want(r.auto(), "merged", "blocked @triager added the label", "blocked @labeler[bot] added the label")
}

func TestAnOutsidersPushEndsConsentAndThatIsSaidOnce(t *testing.T) {
	r := newRig(t, github.TokenWrite, github.With(labelled("bob"), labelled("bob")))
	for number, pusher := range map[int]string{1: "alice", 2: "carol"} {
		r.change(number, func(pull *github.Pull) { pull.Commits, pull.Pusher = append(pull.Commits, "More"), pusher })
	}
	r.want(r.auto(), "blocked @alice, who has no write access, pushed", "merged")
	r.want(r.auto())
	if pull := r.Pull(1); len(pull.Comments) != 1 || len(pull.Labels) != 0 {
		t.Errorf("#1 has the labels %q and the comments %+v", pull.Labels, pull.Comments)
	}

	r.pass(time.Minute)
	r.change(1, func(pull *github.Pull) {
		pull.Labels, pull.Events = []string{"automerge"}, append(pull.Events, github.Event{Labeled: "automerge", CreatedAt: r.now})
	})
	r.want(r.auto(), "merged")
}

func TestUnreadPushesAreNoConsent(t *testing.T) {
	r := newRig(t, github.TokenWrite, github.With(labelled("bob")))
	r.Before(func(request github.Request) *github.Reply {
		if strings.HasSuffix(request.Path, "/activity") {
			return &github.Reply{Status: 404}
		}
		return nil
	})
	r.want(r.auto(), "pending Cannot tell who asked")
}

func TestEachRunGoesOnWhereTheLastStopped(t *testing.T) {
	first, second := labelled("bob"), labelled("bob")
	first.BehindBy, second.BehindBy = 1, 1
	r := newRig(t, github.TokenActions, upToDateOnly(first, second))
	r.want(r.auto(), "pending", "pending after #1")
	r.want(r.auto(), "pending", "pending after #1")
	r.asleep = finishChecks
	r.pass(time.Minute)
	r.want(r.auto(), "merged", "pending")
	r.pass(time.Minute)
	r.want(r.auto(), "merged")
	r.wantWrites("issues/1/comments", "pulls/1/update-branch", "pulls/1/merge", "issues/2/comments", "pulls/2/update-branch", "pulls/2/merge")
	if !slices.ContainsFunc(r.reports, func(line string) bool { return strings.Contains(line, "starts no workflow") }) {
		t.Errorf("no warning about the workflow's token in %q", r.reports)
	}
}
