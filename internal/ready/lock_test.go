package ready

import (
	"testing"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
)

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
		config, err := policy.Load(policy.Sources{
			Organisation: &policy.File{Name: "organisation.yml", Text: test.organisation},
			Files:        map[string]string{".pullgate.yml": test.own},
		})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		all := []pr.Check{status(test.failing, pr.Failure, robin, "It broke.")}
		if test.failing != "scan" {
			all = append(all, status("scan", pr.Success, robin, ""))
		}
		pull, _ := build(checks(all...))
		if result := Judge(pull, config, pr.Fact[Requirements]{}, now); result.Gate().Grade != test.want {
			t.Errorf("%s: got %s: %s", name, result.Verdict, result.Reason)
		}
	}
}
