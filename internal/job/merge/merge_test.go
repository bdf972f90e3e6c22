package mergejob_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
	mergejob "pullgate/internal/job/merge"
	"pullgate/internal/merge"
)

func large() []github.File { return []github.File{{Path: "cart.go", Additions: 900}} }

func TestOnlyWhatPassesTheGateIsMerged(t *testing.T) {
	r := newRig(t, github.TokenWrite, withPolicy("shadow: true", github.With(
		&github.Pull{},
		&github.Pull{Files: large()},
		&github.Pull{Checks: failing("test")},
		&github.Pull{Checks: []github.Check{{Status: "QUEUED"}}},
		&github.Pull{Draft: true},
		&github.Pull{Broken: []string{"reviewThreads"}},
		// A required job that is skipped satisfies GitHub, though the jobs before it failed.
		&github.Pull{Checks: []github.Check{{Name: "test (linux)", Conclusion: "FAILURE"}, {Name: "all green", Conclusion: "SKIPPED"}}},
	)))
	r.want(r.mergeAll(mergejob.Options{}), "merged", "merged", "blocked test", "pending", "blocked draft", "pending could not check", "blocked test (linux)")
}

func TestStrictMergesOnlyOnMerge(t *testing.T) {
	r := newRig(t, github.TokenWrite, github.With(&github.Pull{}, &github.Pull{Files: large()}))
	r.want(r.mergeAll(mergejob.Options{Options: merge.Options{Strict: true}}), "merged", "blocked Strict")
}

func TestAnAdministratorsBypassIsNotUsed(t *testing.T) {
	world := withPolicy("ready: {signals: {mergeable: off, reviews: off}}", github.With(&github.Pull{Reviews: []github.Review{}}))
	world.Protection.Classic = &github.Rules{Approvals: 1}
	r := newRig(t, github.TokenAdmin, world)
	r.want(r.mergeAll(mergejob.Options{}), "pending would not merge it")
	r.wantWrites()
}

func TestAMergeIsPinnedAndLeavesTheMessageToTheForge(t *testing.T) {
	world := github.World{}
	world.MergeMethods = []string{"SQUASH"}
	r := newRig(t, github.TokenWrite, world)
	r.want(r.mergeAll(mergejob.Options{Options: merge.Options{Method: "REBASE"}}), "blocked It allows squash")
	r.want(r.mergeAll(mergejob.Options{}), "merged")
	sent := r.Requests()[slices.IndexFunc(r.Requests(), github.Request.IsWrite)].Body
	if want := `{"merge_method":"squash","sha":"` + r.Pull(1).HeadOID + `"}`; strings.TrimSpace(sent) != want {
		t.Errorf("sent %s, want %s", sent, want)
	}
}

func TestWhatChangesAfterThePlanIsNotMerged(t *testing.T) {
	for want, change := range map[string]func(*github.Pull){
		"pending head moved":   func(pull *github.Pull) { pull.Commits = append(pull.Commits, "Sneak in") },
		"pending base changed": func(pull *github.Pull) { pull.Base = "release" },
		"blocked test":         func(pull *github.Pull) { pull.Checks = failing("test") },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, github.TokenWrite, github.World{})
			batch := r.plan(mergejob.Options{})
			r.change(1, change)
			r.want(r.run(batch), want)
			r.wantWrites()
		})
	}
}

func TestTheForgesAnswerBecomesTheState(t *testing.T) {
	for _, test := range []struct {
		status        int
		message, want string
	}{
		{http.StatusConflict, "Head branch was modified.", "pending changed"},
		{http.StatusMethodNotAllowed, "Commits must have verified signatures.", "blocked verified signatures"},
		{http.StatusMethodNotAllowed, "Base branch was modified. Review and try the merge again.", "merged"},
	} {
		t.Run(test.want, func(t *testing.T) {
			r, refusals := newRig(t, github.TokenWrite, github.World{}), 1
			r.Before(func(request github.Request) *github.Reply {
				if !request.IsWrite() || refusals == 0 {
					return nil
				}
				refusals--
				return &github.Reply{Status: test.status, Body: `{"message": "` + test.message + `"}`}
			})
			r.want(r.mergeAll(mergejob.Options{}), test.want)
		})
	}
}

func TestALostReplyIsReadBack(t *testing.T) {
	r := newRig(t, github.TokenWrite, github.World{})
	r.After(func(request github.Request) *github.Reply {
		if request.IsWrite() {
			return &github.Reply{Status: http.StatusBadGateway}
		}
		return nil
	})
	r.want(r.mergeAll(mergejob.Options{}), "merged Merged into main")
	r.wantWrites("pulls/1/merge")
}

func TestAStackGoesFromTheBottomAndIsNeverClosed(t *testing.T) {
	r := newRig(t, github.TokenWrite, github.With(
		&github.Pull{Number: 1, Base: "lower", Head: "upper"},
		&github.Pull{Number: 2, Head: "lower"},
		&github.Pull{Number: 3, Base: "lower", Draft: true}))
	r.want(r.mergeAll(mergejob.Options{DeleteBranch: true}), "merged into main", "merged into main", "blocked draft")
	r.wantWrites("pulls/2/merge", "pulls/1", "pulls/3", "git/refs/heads/lower", "pulls/1/merge", "git/refs/heads/upper")
	if draft := r.Pull(3); draft.State != "OPEN" || draft.Base != "main" {
		t.Errorf("#3 is %s, into %s", draft.State, draft.Base)
	}
}

func TestQueuedIsNotMergedAndKeepsItsBranch(t *testing.T) {
	world := github.World{}
	world.Protection.Ruleset = &github.Rules{MergeQueue: true}
	r := newRig(t, github.TokenWrite, world)
	r.want(r.mergeAll(mergejob.Options{DeleteBranch: true}), "queued not merged yet")
	r.want(r.mergeAll(mergejob.Options{DeleteBranch: true}), "queued position 1")
	r.wantWrites("/graphql")
}

func TestWaitUpdatesOneBranchAtATime(t *testing.T) {
	r := newRig(t, github.TokenWrite, upToDateOnly(&github.Pull{BehindBy: 1}, &github.Pull{BehindBy: 1}, &github.Pull{BehindBy: 1, Author: "dependabot[bot]"}))
	r.want(r.mergeAll(mergejob.Options{}), "pending", "pending", "pending")
	r.asleep = finishChecks
	r.want(r.mergeAll(waiting()), "merged", "merged", "pending a bot stops maintaining")
	r.wantWrites("pulls/1/update-branch", "pulls/1/merge", "pulls/2/update-branch", "pulls/2/merge")
}

// Gitea hides the rule from a writer, so it is learnt from a refusal, partway through the batch.
func TestABranchIsNotUpdatedOnFactsFromBeforeAMerge(t *testing.T) {
	r := newRig(t, github.TokenWrite, github.With(&github.Pull{BehindBy: 1}, &github.Pull{}, &github.Pull{BehindBy: 1}))
	r.Before(func(request github.Request) *github.Reply {
		switch {
		case strings.HasSuffix(request.Path, "/1/merge") && r.Pull(1).BehindBy > 0:
			return &github.Reply{Status: http.StatusMethodNotAllowed, Body: `{"message": "Head branch is out of date."}`}
		case strings.HasSuffix(request.Path, "/2/merge"):
			r.change(3, func(pull *github.Pull) { pull.Mergeable = "CONFLICTING" })
		}
		return nil
	})
	r.asleep = finishChecks
	r.want(r.mergeAll(waiting()), "merged", "merged", "blocked Conflicts")
	r.wantWrites("pulls/1/merge", "pulls/2/merge", "pulls/1/update-branch", "pulls/1/merge")
}

func TestABranchIsUpdatedOnlyIfTheForgeDemandsIt(t *testing.T) {
	r := newRig(t, github.TokenWrite, github.With(&github.Pull{BehindBy: 3}))
	r.want(r.mergeAll(waiting()), "merged")
	r.wantWrites("pulls/1/merge")
}

func TestUpdatesAreCapped(t *testing.T) {
	r := newRig(t, github.TokenWrite, upToDateOnly(&github.Pull{BehindBy: 1}))
	r.asleep = func(world *github.World) {
		finishChecks(world)
		world.Pull(1).BehindBy++
	}
	r.want(r.mergeAll(waiting()), "blocked updated 5 times")
}

func TestAnUpdatedHeadWaitsForItsChecksToRegister(t *testing.T) {
	world := upToDateOnly(&github.Pull{BehindBy: 1, Checks: []github.Check{{}, {Name: "optional"}}})
	r, pauses := newRig(t, github.TokenWrite, world), 0
	r.asleep = func(world *github.World) {
		if finishChecks(world); pauses == 6 {
			world.Pull(1).Checks = append(world.Pull(1).Checks, failing("optional")...)
		}
		pauses++
	}
	r.want(r.mergeAll(waiting()), "blocked optional")
}

func TestWaitStopsIfAnyoneElsePushes(t *testing.T) {
	r := newRig(t, github.TokenWrite, upToDateOnly(&github.Pull{BehindBy: 1}))
	r.asleep = func(world *github.World) {
		finishChecks(world)
		world.Pull(1).Commits = append(world.Pull(1).Commits, "Sneak in")
	}
	r.want(r.mergeAll(waiting()), "pending someone else has pushed")
}

func TestAnUpdateThatIsRefusedGivesTheReason(t *testing.T) {
	r := newRig(t, github.TokenWrite, upToDateOnly(&github.Pull{BehindBy: 1}))
	r.Before(func(request github.Request) *github.Reply {
		if request.IsWrite() {
			return &github.Reply{Status: http.StatusForbidden, Body: "{\"message\": \"refusing to allow a GitHub App to create or update workflow without `workflows` permission\"}"}
		}
		return nil
	})
	r.want(r.mergeAll(waiting()), "blocked `workflows` permission")
}

func TestAFlakyCheckIsRunAgainOnce(t *testing.T) {
	for conclusion, want := range map[string]string{"SUCCESS": "merged", "FAILURE": "blocked e2e"} {
		t.Run(conclusion, func(t *testing.T) {
			world := withPolicy("ready: {ci: {allow_flaky: [e2e]}}", github.With(&github.Pull{Checks: []github.Check{{Name: "e2e", Conclusion: "FAILURE", Run: 7}}}))
			world.Protection.Ruleset = &github.Rules{Checks: []github.RequiredCheck{{Name: "e2e"}}}
			r := newRig(t, github.TokenWrite, world)
			r.asleep = func(world *github.World) {
				world.Pull(1).Checks[0].Status, world.Pull(1).Checks[0].Conclusion = "COMPLETED", conclusion
			}
			r.want(r.mergeAll(waiting()), want)
			if want == "merged" {
				r.wantWrites("actions/runs/7/rerun-failed-jobs", "pulls/1/merge")
			} else {
				r.wantWrites("actions/runs/7/rerun-failed-jobs")
			}
		})
	}
}

func TestAFlagDoesNotChangeALockedMethod(t *testing.T) {
	world := github.World{Others: []*github.Repo{{Name: "acme/.github", Files: map[string]string{"pullgate.yml": "{locked: [merge], merge: {method: squash}}"}}}}
	r := newRig(t, github.TokenWrite, world)
	r.want(r.mergeAll(mergejob.Options{Options: merge.Options{Method: "REBASE"}}), "blocked merge.method stays squash")
	r.want(r.mergeAll(mergejob.Options{Options: merge.Options{Method: "SQUASH"}}), "merged")
}

func TestABranchWhoseStackMayNotBeMovedIsReportedAsKept(t *testing.T) {
	r := newRig(t, github.TokenWrite, github.With(&github.Pull{Head: "lower"}, &github.Pull{Base: "lower"}))
	r.Before(func(request github.Request) *github.Reply {
		if request.Method == http.MethodPatch {
			return &github.Reply{Status: http.StatusForbidden, Body: `{"message": "Resource not accessible by integration"}`}
		}
		return nil
	})
	r.want(r.mergeAll(mergejob.Options{DeleteBranch: true}), "merged Its branch was kept", "error")
}

func TestOneThatIsUpToDateMergesBeforeAnotherIsUpdated(t *testing.T) {
	r := newRig(t, github.TokenWrite, upToDateOnly(&github.Pull{BehindBy: 1}, &github.Pull{}))
	r.asleep = finishChecks
	r.want(r.mergeAll(waiting()), "merged", "merged")
	r.wantWrites("pulls/2/merge", "pulls/1/update-branch", "pulls/1/merge")
}

func TestAnUpdateNeverEndsAnOverride(t *testing.T) {
	pull := &github.Pull{BehindBy: 1, Checks: append(failing("lint"), github.Check{}), Comments: []github.Comment{{Body: "/pullgate override ci It is broken."}}}
	r := newRig(t, github.TokenWrite, upToDateOnly(pull))
	r.want(r.mergeAll(waiting()), "blocked would end its override")
	r.wantWrites()
}

func TestAPlanSaysThatTheAccountMayNotMerge(t *testing.T) {
	r := newRig(t, github.TokenRead, github.World{})
	r.want(r.plan(mergejob.Options{}).Results(), "blocked needs write access")
}
