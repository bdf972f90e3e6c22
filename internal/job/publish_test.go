package job_test

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/apply"
	fake "pullgate/internal/fake/github"
	checkjob "pullgate/internal/job/check"
	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	snapshotjob "pullgate/internal/job/snapshot"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/rules/ci"
)

// A gateRig publishes to a fake GitHub, with a new runner each time.
type gateRig struct {
	*fake.Server
	t     *testing.T
	token string
	own   load.OwnRun
	// later is added to the clock.
	later time.Duration
}

func gateOn(t *testing.T, token string, world fake.World) *gateRig {
	return &gateRig{Server: fake.Start(t, world), t: t, token: token}
}

func (g *gateRig) runner() *load.Loader {
	runner, _ := runnerOn(g.t, g.Server)
	g.t.Setenv("GH_TOKEN", g.token)
	runner.OwnRun, runner.Now = g.own, func() time.Time { return time.Now().Add(g.later) }
	return runner
}

func (g *gateRig) ready(names ...string) ([]ready.Row, error) {
	rows, writes, err := readyjob.Publish(g.t.Context(), g.runner(), load.Selection{Names: names, All: names == nil}, readyjob.Options{})
	return rows, cmp.Or(err, writes.Err)
}

// shown lists all that was ever published on pull request 1, as "kind STATE description".
func (g *gateRig) shown() (all []string) {
	pull := g.Pull(1)
	for _, status := range pull.Statuses {
		if status.Commit != "" {
			all = append(all, "status "+status.State+" "+status.Description)
		}
	}
	for _, check := range pull.Checks {
		if check.Commit != "" {
			all = append(all, strings.Join(strings.Fields("run "+check.Status+" "+check.Conclusion+" "+check.Title), " "))
		}
	}
	return all
}

func (g *gateRig) wantShown(prefixes ...string) {
	g.t.Helper()
	if got := g.shown(); !slices.EqualFunc(got, prefixes, strings.HasPrefix) {
		g.t.Errorf("#1 shows %q, want %q", got, prefixes)
	}
}

func (g *gateRig) writes() int { return count(g.Requests(), fake.Request.IsWrite) }

func (g *gateRig) change(number int, change func(*fake.Pull)) {
	g.Update(func(world *fake.World) { change(world.Pull(number)) })
}

func requiring(world fake.World, names ...string) fake.World {
	world.Protection.Ruleset = &fake.Rules{}
	for _, name := range names {
		world.Protection.Ruleset.Checks = append(world.Protection.Ruleset.Checks, fake.RequiredCheck{Name: name})
	}
	return world
}

func configured(world fake.World, text string) fake.World {
	world.Files = map[string]string{".pullgate.yml": text}
	return world
}

func TestEachVerdictIsPublishedOnce(t *testing.T) {
	policyFile := func(text string) []fake.File { return []fake.File{{Path: ".pullgate.yml", Content: text}} }
	const broken = "redy: {}\n"
	for name, test := range map[string]struct {
		world fake.World
		want  string
	}{
		"merge":                {fake.With(&fake.Pull{}), "SUCCESS MERGE"},
		"fix":                  {fake.With(&fake.Pull{Draft: true}), "FAILURE FIX: Still a draft"},
		"a running check":      {fake.With(&fake.Pull{Checks: []fake.Check{{Status: "IN_PROGRESS"}}}), "PENDING WAIT: CI: 1 check still running"},
		"advice":               {fake.With(&fake.Pull{Files: []fake.File{{Path: "a.go", Additions: 400}}}), "SUCCESS Passes, with advice: Size"},
		"an unread part":       {fake.With(&fake.Pull{Broken: []string{"reviewThreads"}}), "PENDING WAIT"},
		"a long, wide reason":  {fake.With(&fake.Pull{Checks: []fake.Check{{Name: strings.Repeat("é🚀", 200), Conclusion: "FAILURE"}}}), "FAILURE FIX: CI: ééé"},
		"required, and absent": {requiring(fake.With(&fake.Pull{}), "build", pr.ReadyName, pr.CheckName), "SUCCESS MERGE"},
		"required, and failing": {
			requiring(fake.With(&fake.Pull{Statuses: []fake.Status{{Context: pr.ReadyName, State: "FAILURE"}, {Context: pr.CheckName, State: "PENDING"}}}), pr.ReadyName),
			"SUCCESS MERGE",
		},
		"another required check is absent": {requiring(fake.With(&fake.Pull{}), "deploy", pr.ReadyName), "PENDING WAIT: CI: deploy never reported"},
		"queued, under strict":             {configured(fake.With(&fake.Pull{QueuePosition: 1}), "ready: {strict: true}"), "SUCCESS MERGE"},

		"a capped failure beside a wait": {
			configured(fake.With(&fake.Pull{Checks: []fake.Check{{Status: "QUEUED"}}}), "ready: {check: true, signals: {check: warn, ci: off}}"), "PENDING WAIT: Requirements",
		},

		"shadow over fix":  {configured(fake.With(&fake.Pull{Draft: true}), "shadow: true"), "SUCCESS Shadow, would fail. FIX: Still a draft"},
		"shadow over wait": {configured(fake.With(&fake.Pull{Checks: []fake.Check{{Status: "QUEUED"}}}), "shadow: true"), "SUCCESS Shadow, would wait. WAIT"},
		"its own shadow":   {fake.With(&fake.Pull{Draft: true, Files: policyFile("shadow: true\n")}), "FAILURE FIX"},

		"breaks the policy":   {fake.With(&fake.Pull{Files: policyFile(broken)}), "FAILURE FIX: Would break the policy: .pullgate.yml:1"},
		"breaks another file": {fake.With(&fake.Pull{Files: []fake.File{{Path: ".eagerworks/pr-review.json", Content: "{"}}}), "FAILURE FIX: Would break the policy: .eagerworks"},
		"adds a second policy": {
			configured(fake.With(&fake.Pull{Files: []fake.File{{Path: ".github/pullgate.yml", Content: "version: 1\n"}}}), "version: 1\n"),
			"FAILURE FIX: Would break the policy: both",
		},
		"moves the policy": {
			configured(fake.With(&fake.Pull{Files: []fake.File{{Path: ".github/pullgate.yml", OldPath: ".pullgate.yml", Content: "version: 1\n"}}}), "version: 1\n"),
			"SUCCESS MERGE",
		},
		"repairs the policy":      {configured(fake.With(&fake.Pull{Files: policyFile("ready: {strict: true}\n")}), broken), "SUCCESS MERGE"},
		"deletes a broken policy": {configured(fake.With(&fake.Pull{Files: []fake.File{{Path: ".pullgate.yml", Deleted: true}}}), broken), "SUCCESS MERGE"},
		"repairs it, as a draft":  {configured(fake.With(&fake.Pull{Draft: true, Files: policyFile("shadow: true\n")}), broken), "FAILURE FIX: Still a draft"},
		"fails to repair it":      {configured(fake.With(&fake.Pull{Files: policyFile("raedy: {}\n")}), broken), "FAILURE FIX: Would break the policy"},
		"repairs it, and more":    {configured(fake.With(&fake.Pull{Files: append(policyFile("version: 1\n"), fake.File{Path: "a.go"})}), broken), "PENDING WAIT: .pullgate.yml:1"},
		"under a broken policy":   {configured(fake.With(&fake.Pull{}), "shadow: true\n"+broken), "PENDING WAIT: .pullgate.yml:2"},
	} {
		t.Run(name, func(t *testing.T) {
			rig := gateOn(t, fake.TokenActions, test.world)
			for range 2 {
				if rows, err := rig.ready("1"); (err != nil) != strings.Contains(test.want, "WAIT: .pullgate.yml") {
					t.Errorf("rows %v, error %v", rows, err)
				}
			}
			rig.wantShown("status " + test.want)
		})
	}
}

// As in github.com/palantir/policy-bot/issues/325.
func TestAnAppKeepsOneCheckRunUntilItGoesBackToPending(t *testing.T) {
	rig := gateOn(t, fake.TokenApp, requiring(fake.With(&fake.Pull{}), pr.ReadyName))
	for _, step := range []struct {
		build fake.Check
		want  []string
	}{
		{fake.Check{Status: "IN_PROGRESS"}, []string{"run IN_PROGRESS WAIT"}},
		{fake.Check{Conclusion: "FAILURE"}, []string{"run COMPLETED FAILURE FIX"}},
		// CI starts again: the failure must not stand.
		{fake.Check{Status: "QUEUED"}, []string{"run COMPLETED FAILURE FIX", "run IN_PROGRESS WAIT"}},
		{fake.Check{}, []string{"run COMPLETED FAILURE FIX", "run COMPLETED SUCCESS MERGE"}},
	} {
		rig.change(1, func(pull *fake.Pull) { pull.Checks[0] = step.build })
		before := rig.writes()
		for range 2 {
			if rows, err := rig.ready("1"); err != nil || rows[0].Err != nil {
				t.Fatal(rows, err)
			}
			rig.later += 3 * time.Hour
		}
		if rig.wantShown(step.want...); rig.writes() != before+1 {
			t.Errorf("%d writes for %+v, want 1", rig.writes()-before, step.build)
		}
	}
	if report := rig.Pull(1).Checks[2].Summary; !strings.Contains(report, "## MERGE") || !strings.Contains(report, "1/1 check passing") {
		t.Errorf("the check run lacks the full report:\n%s", report)
	}
}

func TestAnAppWithoutCheckRunsSetsAStatusAndKeepsItTrue(t *testing.T) {
	rig := gateOn(t, fake.TokenApp, fake.With(&fake.Pull{Draft: true}))
	denied := true
	rig.Before(func(request fake.Request) *fake.Reply {
		if denied && strings.HasSuffix(request.Path, "/check-runs") {
			return &fake.Reply{Status: http.StatusForbidden, Body: "{}"}
		}
		return nil
	})
	_, _ = rig.ready("1")
	_, _ = rig.ready("1")
	rig.wantShown("status FAILURE")

	rig.change(1, func(pull *fake.Pull) { pull.Draft, denied = false, false })
	_, _ = rig.ready("1")
	rig.wantShown("status FAILURE", "status SUCCESS", "run COMPLETED SUCCESS")
}

func TestAnotherAccountsResultIsNotOurs(t *testing.T) {
	rig := gateOn(t, fake.TokenWrite, fake.With(&fake.Pull{Checks: []fake.Check{{}, {Name: pr.ReadyName, App: "forger", Status: "IN_PROGRESS"}}}))
	for _, rig.token = range []string{fake.TokenWrite, fake.TokenActions, fake.TokenApp} {
		_, _ = rig.ready("1")
	}
	rig.wantShown("status SUCCESS", "status SUCCESS", "run COMPLETED SUCCESS")
}

func TestALostReplyPublishesNothingTwice(t *testing.T) {
	for token, want := range map[string]string{fake.TokenActions: "status SUCCESS", fake.TokenApp: "run COMPLETED SUCCESS"} {
		rig := gateOn(t, token, fake.World{})
		rig.After(func(request fake.Request) *fake.Reply {
			if request.IsWrite() {
				return &fake.Reply{Status: http.StatusBadGateway}
			}
			return nil
		})
		if rows, err := rig.ready("1"); err != nil || rows[0].Err != nil {
			t.Error(rows, err)
		}
		rig.wantShown(want)
	}
}

func TestAFailedReadWithdrawsAPass(t *testing.T) {
	for name, test := range map[string]struct{ config, failing, want string }{
		"the pull request":   {"version: 1", "mergeStateStatus", "status PENDING WAIT: cannot read"},
		"all of GraphQL":     {"version: 1", "query ", "status PENDING WAIT: cannot read"},
		"who shares a head":  {"version: 1", "PullsAt", "status PENDING WAIT: cannot tell which"},
		"but not, in shadow": {"shadow: true", "mergeStateStatus", "status SUCCESS Shadow, would wait"},
	} {
		t.Run(name, func(t *testing.T) {
			rig := gateOn(t, fake.TokenActions, configured(fake.World{}, test.config))
			_, _ = rig.ready("1")
			rig.Before(func(request fake.Request) *fake.Reply {
				if strings.Contains(request.Body, test.failing) {
					return &fake.Reply{Status: http.StatusInternalServerError}
				}
				return nil
			})
			for range 2 {
				if _, err := rig.ready("1"); err == nil {
					t.Error("no error")
				}
			}
			rig.wantShown("status SUCCESS", test.want)
		})
	}
}

func TestPullsThatShareAHeadGetTheWorstVerdict(t *testing.T) {
	for _, names := range [][]string{{"1"}, {"2"}, {"1", "2"}, nil} {
		rig := gateOn(t, fake.TokenActions, fake.With(&fake.Pull{}, &fake.Pull{Twin: 1, Fork: "zoe", Draft: true}, &fake.Pull{Twin: 1, State: "CLOSED"}))
		_, _ = rig.ready(names...)
		rows, err := rig.ready("1")
		if rig.wantShown("status FAILURE #2: FIX: Still a draft"); err != nil || rows[0].Result.Verdict != ready.Merge {
			t.Errorf("#1 lost its own verdict: %v, %v", rows, err)
		}
		rig.change(2, func(pull *fake.Pull) { pull.State = "CLOSED" })
		_, _ = rig.ready("1")
		rig.wantShown("status FAILURE", "status SUCCESS MERGE")
	}
}

// As in github.com/vspo-lab/vspo-portal/pull/1132.
func TestOurOwnJobIsNoEvidence(t *testing.T) {
	const running = "IN_PROGRESS"
	job := func(name string, run int, status, conclusion string) fake.Check {
		return fake.Check{Name: name, Workflow: "Gate", Run: run, Status: status, Conclusion: conclusion, Runner: "runner-" + name}
	}
	ours := job("any name", 900, running, "")
	onReview := job("any name", 800, "", "FAILURE")
	onReview.Event = "pull_request_review"
	linked := ours
	linked.URL = "https://github.com/acme/shop/actions/runs/900/job/5"
	for name, test := range map[string]struct {
		pull      fake.Pull
		elsewhere []fake.Check
		token     string
		want      string
	}{
		"the only unfinished job":   {pull: fake.Pull{Checks: []fake.Check{job("lint", 900, "", ""), ours}}, want: "SUCCESS"},
		"an earlier run":            {pull: fake.Pull{Checks: []fake.Check{onReview, ours}}, want: "SUCCESS"},
		"a run cancelled in line":   {pull: fake.Pull{Checks: []fake.Check{ours}, Suites: []fake.Suite{{Workflow: "Gate", Run: 901, Conclusion: "CANCELLED"}}}, want: "SUCCESS"},
		"a run of the main branch":  {pull: fake.Pull{Checks: []fake.Check{onReview}}, elsewhere: []fake.Check{ours}, want: "SUCCESS"},
		"without the right to runs": {pull: fake.Pull{Checks: []fake.Check{linked}}, token: fake.TokenNoActions, want: "SUCCESS"},
		"beside a running job":      {pull: fake.Pull{Checks: []fake.Check{job("lint", 900, running, ""), ours}}, want: "PENDING WAIT: CI: 1 check still running"},
		"beside a failed job":       {pull: fake.Pull{Checks: []fake.Check{job("lint", 900, "", "FAILURE"), ours}}, want: "FAILURE FIX: CI: lint failed"},
		"another workflow's namesake": {
			pull: fake.Pull{Checks: []fake.Check{{Name: "any name", Conclusion: "FAILURE"}, ours}}, want: "FAILURE",
		},
		"another job's cancelled run": {
			pull: fake.Pull{Checks: []fake.Check{job("lint", 900, "", ""), ours}, Suites: []fake.Suite{{Workflow: "Gate", Run: 901, Conclusion: "CANCELLED"}}}, want: "FAILURE",
		},
		"not yet shown, beside a queued job": {
			pull: fake.Pull{Checks: []fake.Check{job("lint", 900, "QUEUED", "")}}, elsewhere: []fake.Check{ours}, want: "PENDING WAIT: CI: 1 check still running",
		},
		"not to be told apart": {
			pull: fake.Pull{Checks: []fake.Check{job("lint", 900, running, ""), job("gate", 900, running, "")}}, want: "PENDING WAIT: CI: 2 checks still running",
		},
	} {
		t.Run(name, func(t *testing.T) {
			world := requiring(fake.With(&test.pull), pr.ReadyName)
			if world.Checks = test.elsewhere; test.want == "SUCCESS" {
				world = requiring(world, pr.ReadyName, "any name")
			}
			rig := gateOn(t, fake.TokenActions, world)
			if rig.own = (load.OwnRun{Run: ci.Run{ID: 900, Workflow: "Gate", Runner: "runner-any name"}}); test.token != "" {
				rig.token = test.token
			}
			if _, err := rig.ready("1"); err != nil {
				t.Error(err)
			}
			rig.wantShown("status " + test.want)
		})
	}
}

func TestCheckHoldsUpOnlyUnderStrict(t *testing.T) {
	good := fake.Pull{Body: "Adds a discount, so that regulars pay less.\n\nFixes #9"}
	waiting, breaking := good, good
	waiting.Checks = []fake.Check{{Status: "QUEUED"}}
	breaking.Files = []fake.File{{Path: ".pullgate.yml", Content: "redy: {}\n"}}
	for _, test := range []struct {
		pull  fake.Pull
		level policy.Enforcement
		want  string
	}{
		{good, policy.Strict, "SUCCESS All requirements are met"},
		{fake.Pull{}, policy.Strict, "FAILURE BLOCKED: Linked issue"},
		{waiting, policy.Strict, "PENDING PENDING: CI checks"},
		{breaking, policy.Strict, "FAILURE BLOCKED: Policy: would break"},
		{fake.Pull{}, "", "SUCCESS Passes, with advice: Linked issue"},
		{waiting, policy.Lenient, "SUCCESS Passes, with advice: CI checks"},
	} {
		world := requiring(fake.With(&test.pull), pr.CheckName)
		world.Issues = []*fake.Issue{{Number: 9}}
		test.pull.Number = 1
		rig := gateOn(t, fake.TokenActions, world)
		for range 2 {
			if _, _, err := checkjob.Publish(t.Context(), rig.runner(), load.Selection{Names: []string{"1"}}, checkjob.Options{Enforcement: test.level}); err != nil {
				t.Fatal(err)
			}
		}
		rig.wantShown("status " + test.want)
	}
}

func TestAnUnreadCheckKeepsItsStance(t *testing.T) {
	for _, test := range []struct {
		config string
		level  policy.Enforcement
		want   []string
	}{
		{"check: {enabled: false}", policy.Strict, nil},
		{"check: {enforcement_level: strict}", "", []string{"status PENDING"}},
		{"redy: {}", "", []string{"status PENDING"}},
		{"redy: {}", policy.Standard, []string{"status SUCCESS"}},
	} {
		rig := gateOn(t, fake.TokenActions, configured(fake.With(&fake.Pull{Broken: []string{"title"}}), test.config))
		if _, _, err := checkjob.Publish(t.Context(), rig.runner(), load.Selection{Names: []string{"1"}}, checkjob.Options{Enforcement: test.level}); err == nil {
			t.Errorf("under %q, the failed read was not reported", test.config)
		}
		rig.wantShown(test.want...)
	}
}

func TestAStatusWhoseCreatorIsRefusedIsNotWrittenAgain(t *testing.T) {
	world := fake.With(&fake.Pull{})
	world.Faults.Forbidden = []string{"StatusContext.creator"}
	rig := gateOn(t, fake.TokenActions, world)
	for range 2 {
		if _, err := rig.ready("1"); err != nil {
			t.Fatal(err)
		}
	}
	rig.wantShown("status SUCCESS")
}

// As in github.com/amannn/action-semantic-pull-request/issues/236.
func TestAMergeQueuesCommitPassesOnce(t *testing.T) {
	for _, token := range []string{fake.TokenActions, fake.TokenApp} {
		rig := gateOn(t, token, fake.World{})
		rows, err := snapshotjob.Run(t.Context(), rig.runner(), load.Selection{Names: []string{"1"}})
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if err := publish.PassQueueCommit(t.Context(), rig.runner(), rows.Pull.Base.SHA, []string{"ready", "review", "check"}); err != nil {
				t.Fatal(err)
			}
		}
		var passed []string
		rig.View(func(world *fake.World) {
			for _, status := range world.Statuses {
				passed = append(passed, status.Context+" "+status.State)
			}
			for _, check := range world.Checks {
				passed = append(passed, check.Name+" "+check.Conclusion)
			}
		})
		if want := []string{"pullgate/ready SUCCESS", "pullgate/check SUCCESS"}; !slices.Equal(passed, want) {
			t.Errorf("%s published %q", token, passed)
		}
	}
}

func TestAReadOnlyTokenKeepsItsVerdictsAndTriesOnce(t *testing.T) {
	rig := gateOn(t, fake.TokenReadOnly, copiesOf(3, fake.Pull{}))
	rows, err := rig.ready()
	for _, row := range rows {
		if row.Result.Verdict != ready.Merge || row.Err != nil {
			t.Errorf("%+v", row)
		}
	}
	if !errors.Is(err, apply.ErrReadOnly) || len(rows) != 3 || rig.writes() != 1 {
		t.Errorf("%d rows, %d writes: %v", len(rows), rig.writes(), err)
	}
}

func TestPullsAtFindsAForksHead(t *testing.T) {
	rig := gateOn(t, fake.TokenActions, fake.With(&fake.Pull{}, &fake.Pull{Fork: "zoe"}))
	repo, _ := pr.ParseRepo("github.com/" + fake.DefaultRepo)
	for commit, want := range map[string][]int{rig.Pull(1).HeadOID: {1}, rig.Pull(2).HeadOID: {2}, fake.OldCommit: nil} {
		if got, err := rig.runner().PullsAt(t.Context(), repo, commit); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v, %v; want %v", commit, got, err, want)
		}
	}
}

func TestALaterDenialDoesNotHideAFailedWrite(t *testing.T) {
	rig := gateOn(t, fake.TokenReadOnly, copiesOf(2, fake.Pull{}))
	failing := "/statuses/" + rig.Pull(1).HeadOID
	rig.Before(func(request fake.Request) *fake.Reply {
		if strings.HasSuffix(request.Path, failing) {
			return &fake.Reply{Status: http.StatusUnprocessableEntity, Body: "{}"}
		}
		return nil
	})
	if _, err := rig.ready(); err == nil || errors.Is(err, apply.ErrReadOnly) || !strings.Contains(err.Error(), "cannot write") {
		t.Errorf("got %v, want both failures as an error that is no mere note", err)
	}
}

func TestTheGatesDoNotWaitWhileGitHubLooksForConflicts(t *testing.T) {
	world := fake.With(&fake.Pull{UnknownFor: 99})
	world.Files = map[string]string{".pullgate.yml": "check: {enforcement_level: strict, skip: [linked-issue, description]}"}
	gate := gateOn(t, fake.TokenWrite, world)
	if _, err := gate.ready("1"); err != nil {
		t.Fatal(err)
	}
	if _, _, err := checkjob.Publish(t.Context(), gate.runner(), load.Numbered(1), checkjob.Options{}); err != nil {
		t.Fatal(err)
	}
	gate.wantShown("status SUCCESS MERGE", "status SUCCESS All")
	if result := verdictOn(t, gate.runner(), "1"); !result.Pending() {
		t.Errorf("outside the gate, got %s", result.Reason)
	}
}
