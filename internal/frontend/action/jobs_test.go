package action

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/model"
	"pullgate/internal/ready"
)

func TestWhatFailsTheStep(t *testing.T) {
	const strict = "check: {enforcement_level: strict, skip: [linked-issue, description]}"
	for name, test := range map[string]struct {
		world        github.World
		jobs, failOn string
		verdict      string
		fails        ready.Verdict
	}{
		"merge":                 {github.World{}, "ready", "wait", "MERGE", ""},
		"wait":                  {github.With(&github.Pull{Checks: runningChecks()}), "ready", "", "WAIT", ""},
		"wait, if asked":        {github.With(&github.Pull{Checks: runningChecks()}), "ready", "WAIT", "WAIT", ready.Wait},
		"fix":                   {github.With(&github.Pull{Draft: true}), "", "", "FIX", ready.Fix},
		"fix, unless told":      {github.With(&github.Pull{Draft: true}), "ready", "error", "FIX", ""},
		"unmet requirements":    {github.World{}, "check", "wait", "PASS", ""},
		"strict, and blocked":   {configured(strict, &github.Pull{Checks: failingChecks()}), "check", "", "FIX", ready.Fix},
		"strict, and pending":   {configured(strict, &github.Pull{Checks: runningChecks()}), "check", "", "WAIT", ""},
		"a disabled check":      {configured("check: {enabled: false}", &github.Pull{}), "check", "wait", "", ""},
		"a blocking finding":    {github.With(&github.Pull{Files: conflicted()}), "review", "", "FIX", ready.Fix},
		"a review with no key":  {github.World{}, "review", "", "WAIT", ""},
		"a skipped review":      {github.With(&github.Pull{Files: conflicted(), Labels: []string{"skip-ai-review"}}), "review", "wait", "", ""},
		"not ready for people":  {github.With(&github.Pull{Fork: "zoe", Files: conflicted()}), "triage", "", "FIX", ready.Fix},
		"an insider's":          {github.With(&github.Pull{Files: conflicted()}), "triage", "wait", "", ""},
		"the worst of two jobs": {github.With(&github.Pull{Files: conflicted()}), "ready, review", "", "FIX", ready.Fix},
		"a broken policy":       {configured("redy: {}", &github.Pull{}), "ready", "error", "ERROR", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, github.TokenActions, test.world)
			r.set("INPUT_JOBS="+test.jobs, "INPUT_FAIL-ON="+test.failOn)
			got := r.run(onPull("opened"))
			if r.want(got, test.verdict); got.fails != test.fails || got.summary == "" {
				t.Errorf("want it to fail on %q: %s", test.fails, got)
			}
		})
	}
}

func everyJob() github.World {
	return github.With(&github.Pull{Fork: "zoe", Files: conflicted(), Checks: failingChecks()})
}

func TestEveryJobWritesOnce(t *testing.T) {
	r := newRig(t, github.TokenActions, everyJob())
	r.set("INPUT_JOBS=ready,check,review,triage,ready")
	got := r.run(onPull("opened"))
	r.want(got, "FIX")
	if results := decoded[map[string]object](r, got); len(results) != 4 || results["ready"]["verdict"] != "FIX" || results["check"]["status"] != "BLOCKED" {
		t.Errorf("json is %v", results)
	}
	if !slices.ContainsFunc(workflowCommands(got.log), func(line string) bool { return strings.HasPrefix(line, "::error file=cart/total.go,line=3,") }) {
		t.Errorf("the finding is not on its line: %s", got)
	}
	r.want(r.run(onPull("reopened")), "FIX")
	r.wantPublished(1, "check SUCCESS", "ready FAILURE")
	if pull := r.Pull(1); len(pull.Comments) != 2 || len(pull.Threads) != 1 || len(pull.Labels) != 1 {
		t.Errorf("%d comments, %d threads and the labels %q", len(pull.Comments), len(pull.Threads), pull.Labels)
	}
}

func TestAReadOnlyTokenStillGetsEveryResult(t *testing.T) {
	r := newRig(t, github.TokenReadOnly, everyJob())
	r.set("INPUT_JOBS=ready,check,review,triage")
	got := r.run(onPull("opened"))
	r.want(got, "FIX", "test failed", "cart/total.go", "`statuses: write`", "`pull-requests: write`")
	if results := decoded[map[string]object](r, got); got.fails != ready.Fix || len(results) != 4 || results["ready"]["verdict"] != "FIX" || strings.Contains(got.log, "done:") {
		t.Errorf("json is %v: %s", results, got)
	}

	r = newRig(t, github.TokenReadOnly, github.With(&github.Pull{}, &github.Pull{}))
	got = r.run(onSchedule())
	if r.want(got, "MERGE"); strings.Contains(got.summary, "ERROR") || len(workflowCommands(got.log)) != 1 {
		t.Error(got)
	}
}

func TestAFailedWriteIsAnErrorThatKeepsTheReport(t *testing.T) {
	r := newRig(t, github.TokenActions, github.World{})
	r.set("INPUT_JOBS=ready,check")
	r.Before(func(request github.Request) *github.Reply {
		if strings.Contains(request.Path, "/statuses/") && request.IsWrite() {
			return &github.Reply{Status: http.StatusUnprocessableEntity, Body: `{"message": "too many"}`}
		}
		return nil
	})
	got := r.run(onPull("opened"))
	if r.want(got, "ERROR", "too many", "MERGE"); len(decoded[object](r, got)) != 2 {
		t.Error(got)
	}
}

func TestOneUnreadPullRequestDoesNotStopTheRest(t *testing.T) {
	r := newRig(t, github.TokenActions, github.With(&github.Pull{Broken: []string{"title"}}, &github.Pull{}))
	r.set("INPUT_JOBS=ready,check")
	r.want(r.run(onSchedule()), "ERROR", "MERGE")
	r.wantPublished(1)
	r.wantPublished(2, "check SUCCESS", "ready SUCCESS")
}

func TestAnOutdatedPassIsWithdrawnBeforeOtherJobsWrite(t *testing.T) {
	r := newRig(t, github.TokenActions, github.World{})
	r.run(onPull("opened"))
	r.Update(func(world *github.World) { world.Pull(1).Checks = []github.Check{{Conclusion: "FAILURE"}} })
	r.set("INPUT_JOBS=check,ready")
	earlier := len(r.Requests())
	r.run(onPull("edited"))
	sent := r.Requests()[earlier:]
	if first := sent[slices.IndexFunc(sent, github.Request.IsWrite)]; !strings.Contains(first.Body, "pullgate/ready") {
		t.Errorf("the first write is %s %s", first.Path, first.Body)
	}
}

func TestPublishingCanBeTurnedOff(t *testing.T) {
	r := newRig(t, github.TokenActions, github.World{})
	r.set("INPUT_PUBLISH=false")
	r.want(r.run(onPull("opened")), "MERGE")
	r.want(r.run(onWork("merge_group", "checks_requested", object{"head_sha": r.Pull(1).HeadOID})), "PASS")
	r.wantWrites(0)
}

func TestTriageClosesOnlyWhenAllowed(t *testing.T) {
	for allow, state := range map[string]string{"": "OPEN", "true": "CLOSED"} {
		world := configured("triage: {screen: {typo_only: true}}", &github.Pull{Fork: "zoe", Files: []github.File{{Path: "README.md", Content: "You will receive a receipt.\n"}}})
		world.Files["README.md"] = "You will recieve a receipt.\n"
		r := newRig(t, github.TokenActions, world)
		r.set("INPUT_JOBS=triage,ready", "INPUT_ALLOW_CLOSE="+allow)
		if got := r.run(onSchedule()); r.Pull(1).State != state || got.err != nil {
			t.Errorf("allow-close %q left it %s: %s", allow, r.Pull(1).State, got)
		}
	}
}

func withModel(r *rig) *model.Server {
	server := model.Start(r.t, model.World{Answer: model.Script(model.Reply{Text: `{"findings": []}`})})
	r.set(append(server.Env(), "INPUT_JOBS=review")...)
	return server
}

func TestTheModelIsPaidOnlyForNewCodeOrOnRequest(t *testing.T) {
	for name, test := range map[string]struct {
		pull  github.Pull
		on    trigger
		token string
		asked bool
	}{
		"a push":                 {on: onPull("synchronize"), asked: true},
		"its skip label goes":    {on: onPull("unlabeled"), asked: true},
		"a schedule":             {on: onSchedule()},
		"a draft":                {pull: github.Pull{Draft: true}, on: onPull("opened")},
		"a draft, on request":    {pull: github.Pull{Draft: true}, on: onComment("bob", "/ai-pr-review"), asked: true},
		"Dependabot's":           {pull: github.Pull{Author: "dependabot[bot]"}, on: onPull("opened")},
		"a stranger's request":   {pull: github.Pull{Author: "zoe", Fork: "zoe"}, on: onComment("zoe", "/ai-pr-review")},
		"with nowhere to put it": {on: onPull("opened"), token: github.TokenReadOnly},
	} {
		t.Run(name, func(t *testing.T) {
			if test.token == "" {
				test.token = github.TokenActions
			}
			r := newRig(t, test.token, github.With(&test.pull))
			server := withModel(r)
			if got := r.run(test.on); got.err != nil || (len(server.Calls()) > 0) != test.asked || test.asked && got.outputs["verdict"] != "PASS" {
				t.Errorf("%d calls: %s", len(server.Calls()), got)
			}
		})
	}
}

func TestALaterEventKeepsAFindingAndCostsNothing(t *testing.T) {
	r := newRig(t, github.TokenActions, github.With(&github.Pull{Files: conflicted()}))
	server := withModel(r)
	r.want(r.run(onPull("opened")), "FIX")
	paid := len(server.Calls())
	r.set("XDG_CACHE_HOME=" + t.TempDir()) // Each run has a new machine.
	if r.want(r.run(onPull("labeled")), "FIX"); len(server.Calls()) != paid {
		t.Errorf("%d calls, after %d", len(server.Calls()), paid)
	}
	r.wantWrites(2) // The review, and the test of whether one could be posted.
}

func TestAManualRunChoosesTheModelAndTheBudget(t *testing.T) {
	r := newRig(t, github.TokenActions, github.World{})
	server := withModel(r)
	r.set("INPUT_MODEL=opus", "INPUT_MAX_BUDGET_USD=5")
	r.want(r.run(onDispatch(object{"pr_number": ""})), "ERROR", "give pr")
	r.want(r.run(onDispatch(object{"pr_number": "1", "max-budget-usd": "0"})), "WAIT", "budget")
	if calls := server.Calls(); len(calls) > 0 {
		t.Errorf("%d calls with no budget", len(calls))
	}
	r.want(r.run(onDispatch(object{"pr_number": "1", "model": "haiku", "jobs": "fix"})), "PASS")
	if calls := server.Calls(); len(calls) == 0 || !strings.Contains(calls[0].Model, "haiku") {
		t.Errorf("called %v", calls)
	}
}
