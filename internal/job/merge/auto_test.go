package mergejob_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/fake/github"
	mergejob "pullgate/internal/job/merge"
	"pullgate/internal/load"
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

func TestARefusedUpdateIsExplainedAndNotTriedAgain(t *testing.T) {
	for _, message := range []string{"it needs the workflows permission", "Resource not accessible by integration"} {
		pull := labelled("bob")
		pull.BehindBy = 1
		r := newRig(t, github.TokenWrite, upToDateOnly(pull))
		var updates atomic.Int32
		r.Before(func(request github.Request) *github.Reply {
			if !strings.HasSuffix(request.Path, "/update-branch") {
				return nil
			}
			updates.Add(1)
			return &github.Reply{Status: http.StatusForbidden, Body: `{"message": "` + message + `"}`}
		})
		_, _ = mergejob.Auto(t.Context(), r.loader(), mergejob.AutoOptions{Label: "automerge"})
		r.pass(time.Minute)
		r.want(r.auto(), "blocked "+message)
		if comments := r.Pull(1).Comments; updates.Load() != 1 || len(comments) != 1 || !strings.Contains(comments[0].Body, message) {
			t.Errorf("after %d updates the comments are %+v", updates.Load(), comments)
		}
	}
}

func TestAnOutsidersChangeOfBaseEndsConsent(t *testing.T) {
	retargeted := func(by string, ago time.Duration) *github.Pull {
		pull := labelled("bob")
		pull.Events = append(pull.Events, github.Event{Retargeted: true, Actor: by, CreatedAt: time.Now().Add(-ago)})
		return pull
	}
	world := github.With(retargeted("zoe", 30*time.Second), retargeted("carol", 30*time.Second), retargeted("zoe", time.Hour))
	world.Permissions = map[string]string{"zoe": "READ"}
	r := newRig(t, github.TokenWrite, world)
	r.want(r.auto(), "blocked @zoe, who has no write access, changed the base", "merged", "merged")
}

func TestAReviewThatIsDueComesBeforeTheMerge(t *testing.T) {
	r := newRig(t, github.TokenWrite, github.With(labelled("bob"), labelled("bob")))
	due := func(_ context.Context, read load.Pull) bool { return read.Snapshot.Number == 1 }
	run, err := mergejob.Auto(t.Context(), r.loader(), mergejob.AutoOptions{Label: "automerge", ReviewDue: due})
	if err != nil {
		t.Fatal(err)
	}
	r.want(run.Results, "pending review", "merged")
}

func TestThoseThatWaitForTheirTurnAreNotRead(t *testing.T) {
	first, second, elsewhere := labelled("bob"), labelled("bob"), labelled("bob")
	first.BehindBy, second.BehindBy = 1, 1
	elsewhere.Base, elsewhere.Checks = "release", []github.Check{{Status: "QUEUED"}}
	r := newRig(t, github.TokenWrite, upToDateOnly(first, second, elsewhere))
	var run mergejob.AutoRun
	next := func(want ...string) {
		t.Helper()
		var err error
		if run, err = mergejob.Auto(t.Context(), r.loader(), mergejob.AutoOptions{Label: "automerge", Updated: run.Updated}); err != nil {
			t.Fatal(err)
		}
		r.want(run.Results, want...)
	}
	next("pending", "pending after #1", "pending still running")
	next("pending", "pending still running")
	r.asleep = finishChecks
	r.pass(time.Minute)
	next("merged", "pending never reported", "merged")
}
