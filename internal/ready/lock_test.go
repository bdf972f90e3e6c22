package ready

import (
	"testing"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
)

func judgeUnder(t *testing.T, organisation, own string, changes ...change) *Result {
	t.Helper()
	config, err := policy.Load(policy.Sources{
		Organisation: &policy.File{Name: "organisation.yml", Text: organisation},
		Files:        map[string]string{".pullgate.yml": own},
	})
	if err != nil {
		t.Fatal(err)
	}
	pull, _ := build(changes...)
	return Judge(pull, config, pr.Fact[Requirements]{}, now)
}

func TestALockedBotKeepsItsComments(t *testing.T) {
	for _, claim := range []string{"logins: [coderabbitai]", "shared_logins: [coderabbitai], headings: [P1]"} {
		own := "bots: {aaa: {" + claim + "}}\nready: {signals: {'bot:aaa': off}}"
		for organisation, want := range map[string]Verdict{"": Merge, "locked: [bots.coderabbit]": Fix} {
			if result := judgeUnder(t, organisation, own, threads(said(rabbit, "P1: It leaks."))); result.Verdict != want {
				t.Errorf("%s under %q: got %s: %s", claim, organisation, result.Verdict, result.Reason)
			}
		}
	}
}

func TestABotCannotTakeACheckOutOfALock(t *testing.T) {
	const (
		mustRun = "locked: [ready.ci.must_run]\nready: {ci: {must_run: [scan]}}"
		warns   = "bots: {owl: {checks: ['*']}}\nready: {signals: {'bot:owl': warn}}"
	)
	for name, test := range map[string]struct {
		organisation, own, failing string
		want                       gate.Grade
	}{
		"with no lock":              {"", warns, "scan", gate.Advice},
		"a bot that only warns":     {mustRun, warns, "scan", gate.Fail},
		"a scanner that warns":      {mustRun, "bots: {snyk: {checks: [scan]}}\nready: {signals: {security: warn}}", "scan", gate.Fail},
		"a bot that is throttled":   {mustRun, "bots: {owl: {checks: [scan], rate_limited: [broke]}}", "scan", gate.Fail},
		"a check that need not run": {mustRun, warns, "lint", gate.Advice},
		"locked exemptions":         {"locked: [ready.ci.allow_flaky]", warns, "lint", gate.Fail},
		"a locked signal":           {"locked: [ready.signals.ci]", warns, "lint", gate.Fail},
		"the organisation's bot":    {"locked: [ready.ci]\n" + warns, "", "lint", gate.Advice},
	} {
		all := []pr.Check{status(test.failing, pr.Failure, robin, "It broke.")}
		if test.failing != "scan" {
			all = append(all, status("scan", pr.Success, robin, ""))
		}
		if result := judgeUnder(t, test.organisation, test.own, checks(all...)); result.Gate().Grade != test.want {
			t.Errorf("%s: got %s: %s", name, result.Verdict, result.Reason)
		}
	}
}
