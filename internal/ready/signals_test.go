package ready

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// A scenario gives the verdict, and one signal's grade as "id STATUS" or "id WARN pending".
type scenario struct {
	name    string
	changes []change
	verdict Verdict
	signal  string
	says    string
}

func is(name string, verdict Verdict, signal, says string, changes ...change) scenario {
	return scenario{name, changes, verdict, signal, says}
}

func scenarios() []scenario {
	return slices.Concat(mergeScenarios(), holdScenarios(), checkScenarios(), reviewScenarios(), botScenarios(), branchScenarios(), giteaScenarios())
}

func TestSignals(t *testing.T) {
	for _, test := range scenarios() {
		t.Run(test.name, func(t *testing.T) {
			result := judge(test.changes...)
			var grades []string
			for _, signal := range result.Signals {
				grades = append(grades, signal.ID+" "+string(signal.Status)+map[bool]string{true: " pending"}[signal.Pending])
			}
			report := result.Text(render.Terminal{})
			if result.Verdict != test.verdict || !slices.Contains(grades, test.signal) || !strings.Contains(report, test.says) {
				t.Errorf("want %s with %q, saying %q; got %q\n%s", test.verdict, test.signal, test.says, grades, report)
			}
			if len(result.Next) == 0 || result.Next[0].Command == "" {
				t.Errorf("no next step:\n%s", report)
			}
		})
	}
}

func mergeScenarios() []scenario {
	blocked := state(pr.MergeBlocked)
	queue := func(queue pr.Queue) change { return edit(func(pull *pr.Snapshot) { pull.Queue = pr.Known(queue) }) }
	return []scenario{
		is("ready in every way", Merge, "mergeable PASS", "gh pr merge 7 -R acme/shop --merge --match-head-commit "+head),
		is("a method that the rules allow", Merge, "mergeable PASS", "--rebase",
			ruleset(pr.BranchRules{BannedMethods: []pr.MergeMethod{pr.Squash}}), classic(pr.BranchRules{Others: []pr.RuleType{pr.RuleLinearHistory}})),
		is("a merge queue takes no method", Merge, "mergeable PASS", "acme/shop --match-head-commit", queue(pr.Queue{Enabled: true})),
		is("a rule that demands the queue", Merge, "mergeable PASS", "Add it to the merge queue", ruleset(pr.BranchRules{Others: []pr.RuleType{pr.RuleMergeQueue}})),
		is("an unread merge queue", Wait, "mergeable WARN pending", "could not check", edit(func(pull *pr.Snapshot) { pull.Queue = pr.Unknown[pr.Queue](errRefused) })),
		is("out of date is no pass for the branch", Wait, "behind SKIP", "3 commits behind", state(pr.MergeBehind)),
		is("in the merge queue", Wait, "mergeable WARN", "position 2", blocked, queue(pr.Queue{Queued: true, Position: 2})),
		is("a draft", Fix, "draft FAIL", "gh pr ready 7", edit(func(pull *pr.Snapshot) { pull.Draft = pr.Known(true) })),
		is("conflicts on a hostile base", Fix, "mergeable FAIL", `'refs/heads/$(id)'`, state(pr.MergeDirty), edit(func(pull *pr.Snapshot) { pull.Base.Name = "$(id)" })),
		is("a conflict in an unknown state", Fix, "mergeable FAIL", "Conflicts", edit(func(pull *pr.Snapshot) {
			pull.Mergeability = pr.Known(pr.Mergeability{State: pr.MergeClean, Conflicting: true})
		})),
		is("a draft to the forge alone", Fix, "mergeable FAIL", "draft", state(pr.MergeDraft)),
		is("out of date", Wait, "mergeable WARN", "update-branch", state(pr.MergeBehind)),
		is("still being computed", Wait, "mergeable WARN pending", "could not check", state(pr.MergeComputing)),
		is("a state from the future", Wait, "mergeable WARN pending", "FROZEN", state("FROZEN")),
		is("unstable is left to ci", Merge, "mergeable PASS", "", state(pr.MergeUnstable)),
		is("blocked by an optional running check", Fix, "mergeable FAIL", "", blocked, checks(run("test", pr.InProgress))),
		is("blocked by a required running check", Wait, "mergeable WARN pending", "nobody: Just wait", blocked, ruleset(requiring("test")), checks(run("test", pr.InProgress))),
		is("blocked for an App", Wait, "mergeable WARN pending", "token", blocked, edit(func(pull *pr.Snapshot) { pull.Permission = pr.Known(pr.Permission("")) })),
		is("blocked by restricted updates", Wait, "mergeable WARN pending", "token", blocked, ruleset(pr.BranchRules{Others: []pr.RuleType{pr.RuleRestrictUpdates}})),
		is("blocked by our own verdict", Wait, "ci PASS", "until pullgate/ready passes", blocked, ruleset(requiring("pullgate/ready")),
			checks(run("test", pr.Success), status("pullgate/ready", pr.Failure, robin, ""))),
		// As in github.com/kurone-kito/idd-skill/issues/2013.
		is("blocked over a replaced cancellation", Fix, "mergeable FAIL", "gh run rerun 499", blocked, ruleset(requiring("test")),
			checks(earlier(run("test", pr.Cancelled)), run("test", pr.Success))),
		// As in github.com/chdsbd/kodiak/issues/922.
		is("an unfamiliar rule that GitHub is content with", Merge, "mergeable PASS", "", ruleset(pr.BranchRules{Others: []pr.RuleType{"CODE_QUALITY"}})),
		is("an unfamiliar rule that blocks", Fix, "mergeable FAIL", "CODE_QUALITY", blocked, ruleset(pr.BranchRules{Others: []pr.RuleType{"CODE_QUALITY"}})),
	}
}

func checkScenarios() []scenario {
	flaky := configure("ready: {ci: {allow_flaky: [setup]}}")
	unstarted := with(run("test", pr.Queued), func(check *pr.Check) { check.Started = time.Time{} })
	all := []scenario{
		is("running for days", Wait, "ci WARN pending", "maintainer: Find out why test does not finish",
			checks(with(run("test", pr.Queued), func(check *pr.Check) { check.Started = now.Add(-60 * time.Hour) }))),
		is("queued for days", Wait, "ci WARN pending", "more than a day", checks(unstarted), idle(60*time.Hour)),
		is("queued behind a job that just ran", Wait, "ci WARN pending", "nobody: Just wait", checks(unstarted, run("build", pr.Success)), idle(60*time.Hour)),
		is("no checks", Merge, "ci SKIP", "", checks()),
		is("a re-run replaces a failure", Merge, "ci PASS", "1/1", checks(run("test", pr.Success), earlier(run("test", pr.Failure)))),
		is("a status and a run share a name", Fix, "ci FAIL", "", checks(run("test", pr.Success), status("test", pr.Errored, robin, ""))),
		is("two apps share a name", Fix, "ci FAIL", "", checks(run("test", pr.Success), with(earlier(run("test", pr.Failure)), func(check *pr.Check) { check.App.Slug = "other" }))),
		is("workflows cannot be read", Fix, "ci FAIL", "", checks(
			with(run("test", pr.Success), func(check *pr.Check) { check.Run = pr.WorkflowRun{} }),
			with(earlier(run("test", pr.Failure)), func(check *pr.Check) { check.Run = pr.WorkflowRun{} }))),
		is("the wrong app reported", Wait, "ci WARN pending", "test never reported", ruleset(pr.BranchRules{Checks: []pr.RequiredCheck{{Name: "test", AppID: 9}}})),
		is("a pin that only an administrator sees", Wait, "ci WARN pending", "test never reported", state(pr.MergeBlocked), classic(requiring("test"))),
		is("awaiting approval", Wait, "ci WARN pending", "runs/500/approve", checks(), suites(suiteOf(run("", pr.ActionRequired)))),
		is("approval overtaken by a later run", Merge, "ci PASS", "", suites(suiteOf(earlier(run("", pr.ActionRequired))), suiteOf(run("", pr.Success)))),
		is("a workflow that cannot start", Fix, "ci FAIL", "startup failure", checks(), suites(suiteOf(run("", pr.StartupFailure)))),
		is("awaiting approval, where no suite shows whose it is", Wait, "ci WARN pending", "approval", suites(pr.Suite{ID: 9, State: pr.ActionRequired})),
		is("an app's suite queued for ever", Merge, "ci PASS", "", suites(pr.Suite{ID: 9, App: pr.App{ID: 9, Slug: "other"}, State: pr.Queued})),
		is("flaky", Wait, "ci WARN", "flaky", flaky, checks(run("setup", pr.Failure))),
		is("flaky but required", Fix, "ci FAIL", "", flaky, ruleset(requiring("setup")), checks(run("setup", pr.Failure))),
		is("a failure among the pages that were read", Fix, "ci FAIL", "could not check: refused",
			edit(func(pull *pr.Snapshot) { pull.Checks = pr.Partial([]pr.Check{run("test", pr.Failure)}, errRefused) })),
		// As in github.com/kubernetes/test-infra/issues/25450.
		is("a required check never appears", Wait, "ci WARN pending", "deploy never reported", ruleset(requiring("deploy"))),
		// As in github.com/cli/cli/issues/5898.
		is("two workflows share a job name", Fix, "ci FAIL", "workflow API",
			checks(run("test", pr.Success), with(earlier(run("test", pr.Failure)), func(check *pr.Check) { check.Run.Workflow = "API" }))),
		// As in github.com/kubernetes-sigs/prow/issues/337.
		is("a re-run has yet to start", Wait, "ci WARN pending", "queued", checks(unstarted, run("test", pr.Success))),
		is("a re-run has no job yet", Wait, "ci WARN pending", "queued", suites(suiteOf(unstarted))),
		// As in github.com/chdsbd/kodiak/issues/780.
		is("the required check is skipped", Merge, "ci PASS", "test — skipped, required", ruleset(requiring("test")), checks(run("test", pr.Skipped))),
		is("a check that must run is skipped", Fix, "ci FAIL", "must run", configure("ready: {ci: {must_run: [test]}}"), checks(run("test", pr.Skipped))),
		// As in github.com/koala73/worldmonitor/pull/5842.
		is("a failure upstream of a skipped requirement", Fix, "ci FAIL", "setup failed", flaky, ruleset(requiring("test")), checks(run("setup", pr.Failure), run("test", pr.Skipped))),
		// As in github.com/chdsbd/kodiak/issues/897.
		is("rulesets and classic protection add up", Wait, "ci WARN pending", "lint and deploy never reported", ruleset(requiring("lint")), classic(requiring("deploy"))),
		// As in github.com/kurone-kito/jsonresume-types/issues/89; no protection at all is "ready in every way".
		is("unreadable protection is not none", Wait, "ci WARN pending", "could not check", edit(func(pull *pr.Snapshot) { pull.Protection = pr.Unknown[pr.BranchRules](errRefused) })),
	}
	for _, failed := range []pr.CheckState{pr.Failure, pr.Errored, pr.TimedOut, pr.Cancelled, pr.StartupFailure, pr.ActionRequired} {
		all = append(all, is(string(failed), Fix, "ci FAIL", render.Constant(failed), checks(run("test", failed))))
	}
	for _, open := range []pr.CheckState{pr.InProgress, pr.Waiting, pr.Stale, pr.Expected, "NOVEL", ""} {
		all = append(all, is("state "+string(open), Wait, "ci WARN pending", "", checks(run("test", open))))
	}
	return all
}

func reviewScenarios() []scenario {
	one, helper := ruleset(pr.BranchRules{Approvals: 1}), pr.Actor{Login: "helper", Bot: true}
	stranger, own, old := review(alex, pr.Approved), review(robin, pr.Approved), review(robin, pr.Approved)
	stranger.Writer, own.Body, old.Commit = false, "<!-- pullgate:review v1 {} -->", "older"
	return []scenario{
		is("changes requested by someone unseen", Fix, "reviews FAIL", "changes requested", reviews(pr.DecisionChangesRequested)),
		is("the forge wants more than we can see", Wait, "reviews WARN pending", "a required review is missing", reviews(pr.DecisionReviewRequired, review(robin, pr.Approved))),
		is("a team that cannot be seen may be an owner", Wait, "reviews WARN pending", "code owner", ruleset(pr.BranchRules{CodeOwners: true}), reviews(""), requests(pr.Request{})),
		is("an owner is asked, and the merge is blocked", Wait, "reviews WARN pending", "code owner", ruleset(pr.BranchRules{CodeOwners: true}), state(pr.MergeBlocked), requests(pr.Request{Reviewer: alex, CodeOwner: true})),
		is("a bot's thread that must be resolved", Fix, "threads FAIL", "", classic(pr.BranchRules{ResolveThreads: true}), threads(said(rabbit, "P3: Typo."))),
		is("none required, none given", Merge, "reviews SKIP", "", reviews("")),
		is("a null decision with too few approvals", Wait, "reviews WARN pending", "1 of 2", ruleset(pr.BranchRules{Approvals: 2}), reviews("", review(robin, pr.Approved))),
		is("a null decision with enough", Merge, "reviews PASS", "@robin", one, reviews("", review(robin, pr.Approved))),
		is("a comment leaves an objection standing", Fix, "reviews FAIL", "@alex", reviews("", review(alex, pr.ChangesRequested), review(alex, pr.Commented))),
		is("a dismissed objection", Merge, "reviews SKIP", "", reviews("", review(alex, pr.ChangesRequested), review(alex, pr.Dismissed))),
		is("a stranger's approval", Wait, "reviews WARN pending", "nobody is asked", one, reviews("", stranger)),
		is("a bot's approval", Wait, "reviews WARN pending", "does not count", reviews(pr.DecisionApproved, review(helper, pr.Approved))),
		is("a bot that counts", Merge, "reviews PASS", "", configure("ready: {reviews: {count_bots: [helper]}}"), reviews(pr.DecisionApproved, review(helper, pr.Approved))),
		is("our own approval", Wait, "reviews WARN pending", "does not count", one, reviews(pr.DecisionApproved, own)),
		is("the last push is not approved", Wait, "reviews WARN pending", "last push", ruleset(pr.BranchRules{LastPushApproval: true}), reviews("", old)),
		is("an open thread", Wait, "threads WARN", "src/cart.ts:3 — @robin: Why?", threads(said(robin, "Why?"))),
		is("a thread that must be resolved", Fix, "threads FAIL", "", classic(pr.BranchRules{ResolveThreads: true}), threads(said(robin, "Why?"))),
		// As in github.com/traefik/lobicornis/issues/3.
		is("the owning team has not approved", Wait, "reviews WARN pending", "@acme/cart — review requested, owns src/cart.ts",
			state(pr.MergeBlocked), ruleset(pr.BranchRules{Approvals: 1, CodeOwners: true}), reviews("", review(robin, pr.Approved)),
			requests(pr.Request{Team: "acme/cart", CodeOwner: true}), edit(func(pull *pr.Snapshot) { pull.CodeOwners = pr.Known("/src/ @acme/cart\n") })),
		// As in github.com/vercel/vercel/pull/9041.
		is("the approver is asked again", Merge, "reviews PASS", "@robin — review requested", requests(pr.Request{Reviewer: robin})),
		is("waiting for every request", Wait, "reviews WARN pending", "awaiting @robin", configure("ready: {reviews: {wait_for_requested: true}}"), requests(pr.Request{Reviewer: robin})),
		// As in github.com/kubernetes-sigs/prow/issues/269.
		is("changes requested", Fix, "reviews FAIL", "author: Make the requested changes", reviews(pr.DecisionChangesRequested, review(robin, pr.Approved), review(alex, pr.ChangesRequested))),
		is("the objector is asked again", Fix, "reviews FAIL", "reviewer: Review it again (@alex)", reviews("", review(alex, pr.ChangesRequested)), requests(pr.Request{Reviewer: alex})),
	}
}

func botScenarios() []scenario {
	const major = "_⚠️ Potential issue_ | _🟠 Major_\n\n**The total can go negative.**"
	expected := configure("bots: {coderabbit: {expected: true}}")
	throttled := func(result pr.CheckState) change {
		return checks(status("CodeRabbit", result, rabbit, "Review rate limited"))
	}
	alerts := func(severity string) change {
		return edit(func(pull *pr.Snapshot) {
			pull.Alerts = pr.Known([]pr.Alert{{Rule: "SQL injection", Severity: severity}})
		})
	}
	scanning := configure("ready: {security: {code_scanning: true}}")
	return []scenario{
		is("a major comment", Fix, "bot:coderabbit FAIL", "major: The total", threads(said(rabbit, major))),
		is("a person with a bot's name", Wait, "threads WARN", "", threads(said(pr.Actor{Login: rabbit.Login}, major))),
		is("a capped signal", Wait, "bot:coderabbit WARN", "", configure(`ready: {signals: {"bot:coderabbit": warn}}`), threads(said(rabbit, major))),
		is("a configured bot", Fix, "bot:lint FAIL", "", configure("bots: {lint: {logins: [lint]}}"), threads(said(pr.Actor{Login: "lint", Bot: true}, "P1: Leaks."))),
		is("an expected bot is silent", Wait, "bot:coderabbit WARN pending", "has not reviewed", expected),
		is("a comment that shows no review", Merge, "bot:coderabbit SKIP", "shown no review", comments(said(rabbit, "Back on Monday."))),
		is("an expected bot shows no review", Wait, "bot:coderabbit WARN pending", "has not reviewed", expected, comments(said(rabbit, "Back on Monday."))),
		is("an expected bot is throttled", Wait, "bot:coderabbit WARN pending", "", expected, throttled(pr.Success)),
		is("a failed gate is said once", Fix, "ci SKIP", "Sonar: SonarCloud Code Analysis failed", checks(status("SonarCloud Code Analysis", pr.Failure, robin, ""))),
		is("a silenced bot's check returns to ci", Fix, "ci FAIL", "", configure(`ready: {signals: {"bot:sonar": off}}`), checks(status("SonarCloud Code Analysis", pr.Failure, robin, ""))),
		is("a workflow cannot pose as a throttled bot", Fix, "bot:coderabbit FAIL", "",
			checks(with(run("CodeRabbit", pr.Failure), func(check *pr.Check) { check.Description = "Review rate limited" }))),
		is("a bot in the conversation alone", Wait, "bot:coderabbit WARN", "", comments(said(rabbit, "<!-- rate limited by coderabbit.ai -->"))),
		is("unread comments may hide a bot", Wait, "bots WARN pending", "", configure("ready: {signals: {security: off}}"),
			edit(func(pull *pr.Snapshot) { pull.Comments = pr.Unknown[[]pr.Comment](errRefused) })),
		is("a failed quality gate", Fix, "bot:coderabbit FAIL", "quality gate", comments(said(rabbit, "Quality Gate failed"))),
		is("a minor comment", Wait, "bot:coderabbit WARN", "1 unresolved suggestion", threads(said(rabbit, "P3: Typo."))),
		is("a silenced scanner's check returns to ci", Fix, "ci FAIL", "", configure("ready: {signals: {security: off}}"), checks(status("security/snyk (acme)", pr.Failure, robin, ""))),
		is("throttled, and running again", Wait, "bot:coderabbit WARN pending", "still running", throttled(pr.Pending)),
		is("a minor comment hides no failure", Fix, "bot:coderabbit FAIL", "", threads(said(rabbit, "P3: Typo.")), checks(status("CodeRabbit", pr.Failure, rabbit, ""))),
		is("a scanner passes", Merge, "security PASS", "CodeQL", checks(run("CodeQL", pr.Success))),
		is("a scanner fails", Fix, "security FAIL", "", checks(status("security/snyk (acme)", pr.Failure, robin, ""))),
		is("a high alert", Fix, "security FAIL", "SQL injection", scanning, alerts("high")),
		is("a low alert", Wait, "security WARN", "", scanning, alerts("low")),
		// As in github.com/Comfy-Org/ComfyUI/pull/15382.
		is("throttled behind a green status", Wait, "bot:coderabbit WARN", "advice only", throttled(pr.Success)),
		// As in github.com/FalkorDB/JFalkorDB/pull/339.
		is("throttled behind a red status", Wait, "bot:coderabbit WARN", "", throttled(pr.Failure)),
		is("throttled, red and required", Wait, "mergeable WARN pending", "", state(pr.MergeBlocked), ruleset(requiring("CodeRabbit")), throttled(pr.Failure)),
	}
}

func branchScenarios() []scenario {
	const week = 7 * 24 * time.Hour
	return []scenario{
		is("50 behind", Merge, "behind PASS", "", behindBy(50)),
		is("200 behind", Wait, "behind WARN", "", behindBy(200)),
		is("201 behind", Fix, "behind FAIL", "", behindBy(201)),
		is("a signal that is off", Merge, "size PASS", "", behindBy(201), configure("ready: {signals: {behind: off}}")),
		is("strict", Fix, "behind FAIL", "", behindBy(51), configure("ready: {strict: true}")),
		is("299 lines and a lock file", Merge, "size PASS", "leaving out 1", files(1, 299, pr.File{Path: "go.sum", Additions: 900})),
		is("300 lines", Wait, "size WARN", "Size: large", files(1, 300)),
		is("10 files", Wait, "size WARN", "Size: large", files(10, 1)),
		is("26 files", Wait, "size WARN", "very large", files(26, 1)),
		is("idle for a week", Merge, "age PASS", "", idle(week)),
		is("idle and a little behind", Wait, "behind PASS", "Confirm that it is still wanted", idle(2*week)),
		is("idle for longer", Wait, "age WARN", "7 days", idle(week+time.Minute)),
	}
}
