package job_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pullgate/internal/apply"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

func TestASweepThatCannotReadWithdrawsNothing(t *testing.T) {
	for name, fault := range map[string]fake.Faults{
		"the pull requests": {Broken: []string{"Repository.pullRequest"}},
		"one part":          {Broken: []string{"PullRequest.reviewThreads"}},
		"the policy":        {Broken: []string{"Repository.object"}},
	} {
		t.Run(name, func(t *testing.T) {
			rig := gateOn(t, fake.TokenActions, fake.World{})
			_, _ = rig.ready()
			rig.Update(func(world *fake.World) { world.Faults = fault })
			_, _ = rig.ready()
			rig.wantShown("status SUCCESS")
			_, _ = rig.ready("1")
			rig.wantShown("status SUCCESS", "status PENDING")
		})
	}
}

func TestASweepPublishesWhatItDoesKnow(t *testing.T) {
	for status, want := range map[string]string{"IN_PROGRESS": "status PENDING", "COMPLETED": "status FAILURE"} {
		rig := gateOn(t, fake.TokenActions, fake.World{})
		_, _ = rig.ready()
		rig.Update(func(world *fake.World) {
			world.Faults.Broken, world.Pull(1).Checks = []string{"PullRequest.reviewThreads"}, []fake.Check{{Status: status, Conclusion: "FAILURE"}}
		})
		_, _ = rig.ready()
		rig.wantShown("status SUCCESS", want)
	}
}

func TestPassesAreWithdrawnBeforeNewOnesAreWritten(t *testing.T) {
	rig := gateOn(t, fake.TokenActions, fake.With(&fake.Pull{Draft: true}, &fake.Pull{}))
	_, _ = rig.ready()
	rig.Update(func(world *fake.World) { world.Pull(1).Draft, world.Pull(2).Draft = false, true })
	earlier := len(rig.Requests())
	_, _ = rig.ready()
	sent := rig.Requests()[earlier:]
	if first := sent[slices.IndexFunc(sent, fake.Request.IsWrite)]; !strings.HasSuffix(first.Path, rig.Pull(2).HeadOID) {
		t.Errorf("the first write is %s %s", first.Path, first.Body)
	}
}

func TestAPassIsWithdrawnFromACommitWhosePullsCannotBeFound(t *testing.T) {
	for draft, want := range map[bool][]string{false: {"status SUCCESS", "status PENDING WAIT: no list"}, true: {"status FAILURE"}} {
		rig := gateOn(t, fake.TokenActions, fake.With(&fake.Pull{Draft: draft}))
		_, _ = rig.ready("1")
		loader := rig.runner()
		if writes := publish.Withdraw(t.Context(), loader, rig.Pull(1).HeadOID, errors.New("no list"), readyjob.AsGate(loader, load.Selection{}, readyjob.Options{})); writes.Err != nil {
			t.Fatal(writes.Err)
		}
		rig.wantShown(want...)
	}
}

func TestAnApprovalAndAPassingLabelAreJudgedAgain(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*fake.Pull)
		stale  bool
	}{
		"CI turns red":            {change: func(pull *fake.Pull) { pull.Checks = []fake.Check{{Conclusion: "FAILURE"}} }},
		"CI starts again":         {change: func(pull *fake.Pull) { pull.Checks = []fake.Check{{Status: "QUEUED"}} }},
		"the base changes":        {func(pull *fake.Pull) { pull.Base = "release" }, true},
		"the description changes": {func(pull *fake.Pull) { pull.Body += "\n\n## Acceptance criteria\n\n- [ ] It flies." }, true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newReviewRig(t, "sonnet", content)
			b.govern()
			reviewed, _ := b.review()
			b.change(test.change)
			err := b.apply(reviewed.Plan)
			if pull := b.github.Pull(1); errors.Is(err, apply.ErrStale) != test.stale || test.stale && len(pull.Labels)+len(pull.Reviews) > 0 {
				t.Errorf("got %v, with the labels %q", err, pull.Labels)
			} else if !test.stale && (err != nil || len(pull.Reviews) != 1 || pull.Reviews[0].State != "COMMENTED") {
				t.Errorf("got %v, and the reviews %+v", err, pull.Reviews)
			}
		})
	}
}

func TestAPushAfterTheApprovalStopsThePassingLabel(t *testing.T) {
	b := newReviewRig(t, "sonnet", content)
	b.govern()
	reviewed, _ := b.review()
	b.github.After(func(request fake.Request) *fake.Reply {
		if request.IsWrite() && strings.HasSuffix(request.Path, "/reviews") {
			b.change(func(pull *fake.Pull) { pull.Commits = append(pull.Commits, "More") })
		}
		return nil
	})
	if err := b.apply(reviewed.Plan); !errors.Is(err, apply.ErrStale) || len(b.github.Pull(1).Labels) > 0 {
		t.Errorf("got %v, with the labels %q", err, b.github.Pull(1).Labels)
	}
}

func TestAClosingIsJudgedAgainBeforeItIsAnnounced(t *testing.T) {
	for name, change := range map[string]func(*fake.Pull){
		"a new description": func(pull *fake.Pull) { pull.Body += "\n\nIt is one change, because…" },
		"the author's reply": func(pull *fake.Pull) {
			pull.Comments = append(pull.Comments, fake.Comment{Author: pull.Author, Body: "Wait."})
		},
		"a new label": func(pull *fake.Pull) { pull.Labels = append(pull.Labels, "keep") },
		"a new base":  func(pull *fake.Pull) { pull.Base = "release" },
	} {
		o := startServices(t, scenarios()["close"])
		loader, todo := o.plan()
		o.github.Update(func(world *fake.World) { change(world.Pull(1)) })
		want := o.state()
		if _, err := apply.Plan(t.Context(), loader, todo); !errors.Is(err, apply.ErrStale) || !slices.Equal(o.state(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTwoTriageRunsAtOnceLeaveOneComment(t *testing.T) {
	o := startServices(t, scenarios()["send back"])
	loader, todo := o.plan()
	var inSecond atomic.Bool
	o.github.Before(func(request fake.Request) *fake.Reply {
		if request.IsWrite() && strings.HasSuffix(request.Path, "/comments") && !inSecond.Swap(true) {
			o.run()
		}
		return nil
	})
	if _, err := apply.Plan(t.Context(), loader, todo); err != nil {
		t.Fatal(err)
	}
	if ours := count(o.github.Pull(1).Comments, func(comment fake.Comment) bool { return comment.Author == "maya" }); ours != 1 {
		t.Errorf("%d comments", ours)
	}
}

func TestAStepThatTheTokenMayNotDoIsReportedAsSkipped(t *testing.T) {
	server := fake.Start(t, fake.With(&fake.Pull{}))
	loader, _ := runnerOn(t, server)
	server.Before(func(request fake.Request) *fake.Reply {
		if request.IsWrite() {
			return &fake.Reply{Status: http.StatusForbidden, Body: `{"message": "Not for this token"}`}
		}
		return nil
	})
	on := pr.IssueRef{Repo: pr.Repo{Host: pr.DefaultHost, Owner: "acme", Name: "shop"}, Number: 1}
	todo := plan.Plan{Pull: on, Head: server.Pull(1).HeadOID, State: pr.Open, Steps: []plan.Step{plan.RequestReview{On: on, Reviewers: []string{"bob"}}}}
	receipts, err := apply.Plan(t.Context(), loader, todo)
	if want := "skipped: ask bob to review acme/shop#1 (GitHub answered 403: Not for this token)"; err != nil || len(receipts) != 1 || receipts[0].String() != want {
		t.Errorf("got %v, %v", receipts, err)
	}
}
