package action

import (
	"net/http"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

func TestEachEventLeadsToItsPullRequest(t *testing.T) {
	named := []object{{"number": 1, "base": object{"repo": object{"id": 1}}}}
	pull := object{"number": 1, "state": "open"}
	for name, on := range map[string]func(head string) trigger{
		"pull request": func(string) trigger { return onPull("labeled") },
		"no news":      func(string) trigger { return onPull("assigned") },
		"target":       func(string) trigger { return trigger{"pull_request_target", onPull("opened").payload} },
		"review": func(string) trigger {
			return trigger{"pull_request_review", object{"action": "submitted", "pull_request": pull}}
		},
		"review comment": func(string) trigger {
			return trigger{"pull_request_review_comment", object{"action": "created", "pull_request": pull}}
		},
		"workflow": func(head string) trigger {
			return onWork("workflow_run", "completed", object{"head_sha": head, "pull_requests": named})
		},
		"a fork's workflow": func(head string) trigger {
			return onWork("workflow_run", "completed", object{"head_sha": head, "pull_requests": []object{}})
		},
		"check suite": func(head string) trigger { return onWork("check_suite", "completed", object{"head_sha": head}) },
		"check run":   func(head string) trigger { return onWork("check_run", "completed", object{"head_sha": head}) },
		"status":      func(head string) trigger { return trigger{"status", object{"sha": head, "context": "deploy"}} },
		"dispatch":    func(string) trigger { return onDispatch(object{"pr_number": " #1 "}) },
		"a number":    func(string) trigger { return onDispatch(object{"pr_number": 1}) },
		"comment":     func(string) trigger { return onComment("bob", "/pullgate ready") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, github.TokenActions, github.With(&github.Pull{Fork: "zoe"}, &github.Pull{Draft: true}))
			got := r.run(on(r.Pull(1).HeadOID))
			r.want(got, "MERGE", "MERGE")
			r.wantPublished(1, "ready SUCCESS")
			r.wantPublished(2)
			if result := decoded[object](r, got); result["number"] != 1.0 || result["verdict"] != "MERGE" {
				t.Errorf("json is %v", result)
			}
		})
	}
}

func TestAScheduleOrABareDispatchTakesEveryOpenPullRequest(t *testing.T) {
	r := newRig(t, github.TokenActions, github.With(&github.Pull{}, &github.Pull{Draft: true}, &github.Pull{Checks: runningChecks()}, &github.Pull{State: "MERGED"}))
	for _, on := range []trigger{onSchedule(), onDispatch(object{"pr_number": ""}), onDispatch(nil)} {
		got := r.run(on)
		if r.want(got, "FIX", "| PR | VERDICT"); len(decoded[[]object](r, got)) != 3 || len(workflowCommands(got.log)) != 1 {
			t.Error(got)
		}
	}
	r.wantPublished(1, "ready SUCCESS")
	r.wantPublished(2, "ready FAILURE")
	r.wantPublished(3, "ready PENDING")
	r.wantWrites(3)

	r = newRig(t, github.TokenActions, github.With())
	got := r.run(onSchedule())
	if r.want(got, "", "No pull request is open"); got.outputs["json"] != "[]" {
		t.Errorf("json is %s", got.outputs["json"])
	}
}

func TestSomeEventsCostNoRequest(t *testing.T) {
	r := newRig(t, github.TokenActions, github.World{})
	edited, onIssue := onComment("bob", "/pullgate ready"), onComment("bob", "/pullgate ready")
	edited.payload["action"], onIssue.payload["issue"] = "edited", object{"number": 1}
	for _, on := range []trigger{
		onPull("closed"), edited, onIssue,
		onComment("bob", "Thanks!"), onComment("bob", "> /pullgate ready"),
		{"status", object{"sha": r.Pull(1).HeadOID, "context": "pullgate/ready"}},
		{"push", object{"ref": "refs/heads/main"}},
		{"release", object{}},
		onWork("merge_group", "destroyed", object{}),
	} {
		r.want(r.run(on), "", "Nothing to do")
	}
	if requests := r.Requests(); len(requests) > 0 {
		t.Errorf("asked %v", requests)
	}
}

func TestALateEventIsNoFailure(t *testing.T) {
	r := newRig(t, github.TokenActions, github.With(&github.Pull{State: "MERGED"}))
	r.set("INPUT_JOBS=ready,check,review,triage")
	r.want(r.run(onPull("synchronize")), "", "merged")
	r.want(r.run(onWork("workflow_run", "completed", object{"head_sha": github.OldCommit})), "", "the head of no open pull request")
	r.wantWrites(0)
}

func TestAMergeQueuesCommitPassesWhateverItsPullRequestsSay(t *testing.T) {
	r := newRig(t, github.TokenActions, github.With(&github.Pull{Draft: true}))
	r.set("INPUT_JOBS=ready,check,review")
	head := r.Pull(1).HeadOID
	r.want(r.run(onWork("merge_group", "checks_requested", object{"head_sha": head})), "PASS", "merge queue")
	// The queue's own CI must not take the pass back.
	r.want(r.run(onWork("workflow_run", "completed", object{"head_sha": head, "event": "merge_group"})), "PASS")
	r.wantPublished(1, "ready SUCCESS", "check SUCCESS")

	// A fork can name its branch like the queue's.
	r.set("INPUT_JOBS=ready")
	r.want(r.run(onWork("workflow_run", "completed", object{"head_sha": head, "event": "pull_request", "head_branch": "gh-readonly-queue/main/pr-1"})), "FIX")
}

func TestTheVerdictFollowsCIWhenItStartsAgain(t *testing.T) {
	r := newRig(t, github.TokenActions, github.With(&github.Pull{Fork: "zoe"}))
	for _, step := range []struct {
		action, verdict string
		checks          []github.Check
	}{{"completed", "FIX", failingChecks()}, {"in_progress", "WAIT", runningChecks()}, {"completed", "MERGE", []github.Check{{Name: "test"}}}} {
		r.change(func(pull *github.Pull) { pull.Checks = step.checks })
		r.want(r.run(onWork("workflow_run", step.action, object{"head_sha": r.Pull(1).HeadOID})), step.verdict)
	}
	r.wantPublished(1, "ready FAILURE", "ready PENDING", "ready SUCCESS")
}

func TestAStepDoesNotWaitForItsOwnJob(t *testing.T) {
	for _, publish := range []string{"true", "false"} {
		r := newRig(t, github.TokenActions, github.With(&github.Pull{Checks: []github.Check{
			{Name: "test"},
			{Name: "renamed", Workflow: "Gate", Event: "pull_request_review", Run: 800, Conclusion: "FAILURE"},
			{Name: "renamed", Workflow: "Gate", Run: ownRun, Status: "IN_PROGRESS", Runner: "ours"},
		}}))
		r.set("INPUT_PUBLISH=" + publish)
		r.want(r.run(onPull("synchronize")), "MERGE")
		r.change(func(pull *github.Pull) {
			pull.Checks = append(pull.Checks, github.Check{Name: "lint", Workflow: "Gate", Run: ownRun, Status: "IN_PROGRESS", Runner: "theirs"})
		})
		r.want(r.run(onPull("synchronize")), "WAIT", "lint")
	}
}

func TestACommandRunsItsJobForAWriter(t *testing.T) {
	for body, key := range map[string]string{
		"/pullgate ready": "signals", "/pullgate check\r\nplease": "requirements", "/Pullgate Review": "findings",
		"/ai-pr-review": "findings", "/pullgate triage --allow-close": "readyForReview",
	} {
		r := newRig(t, github.TokenActions, github.With(&github.Pull{Fork: "zoe", Draft: true, Files: conflicted()}))
		got := r.run(onComment("bob", body))
		if _, ok := decoded[object](r, got)[key]; !ok || got.err != nil {
			t.Errorf("%q gave no %s: %s", body, key, got)
		}
	}
}

func TestACommandNeedsWriteAccess(t *testing.T) {
	world := github.With(&github.Pull{Author: "zoe", Fork: "zoe"})
	world.Permissions = map[string]string{"tess": "TRIAGE", "rita": "READ", "nemo": "NONE"}
	r := newRig(t, github.TokenActions, world)
	for _, login := range []string{"zoe", "tess", "rita", "nemo"} {
		r.want(r.run(onComment(login, "/pullgate check")), "", "needs write access")
	}
	r.Before(func(request github.Request) *github.Reply {
		if strings.HasSuffix(request.Path, "/permission") {
			return &github.Reply{Status: http.StatusForbidden, Body: "{}"}
		}
		return nil
	})
	r.want(r.run(onComment("bob", "/pullgate check")), "ERROR", "cannot tell whether")
	r.wantWrites(0)
}
