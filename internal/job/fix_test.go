//go:build unix

package job_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pullgate/internal/source"
)

func TestAnOutcomeClaimsOnlyWhatWasShown(t *testing.T) {
	helper := appendTo("src/percent.sh", "percent() { echo $(($1 * $2 / 100)); }") + appendTo("src/cart.sh", ". ./src/percent.sh") + swap("src/cart.sh", `$1 \* $2`, "$(percent $1 $2)")
	idle := appendTo("tests/cart_test.sh", `[ "$(net 5 0)" = 5 ] || exit 1`)
	both := []texts{netBug, taxBug}
	for name, test := range map[string]struct {
		agent, want string
		findings    []texts
		files       texts
	}{
		"a repair with a test":            {agent: mendNet + testNet, want: "net proved in 1, done"},
		"a test that proves nothing":      {agent: mendNet + idle, want: "net unverified in 1, done"},
		"a test that no check runs":       {agent: mendNet + appendTo("tests/cart_more_test.sh", netTest), want: "net unverified in 1, done"},
		"a test alone":                    {agent: idle, want: "net open in 1, no-progress"},
		"an agent that commits":           {agent: mendNet + testNet + "HOME=/ GIT_CONFIG_GLOBAL=/dev/null git commit -qam Repair", want: "net proved in 1, done"},
		"a refusal":                       {agent: "echo 'DECLINED net: callers pass fractions'", want: "net declined in 1, done"},
		"two on neighbouring lines":       {agent: mendNet + mendTax + testNet + testTax, findings: both, want: "net proved, tax proved in 1, done"},
		"two repaired, one tested":        {agent: mendNet + mendTax + testTax, findings: both, want: "net unverified, tax proved in 1, done"},
		"one of two, with a helper":       {agent: inTurn(helper + testNet), findings: both, want: "net proved, tax open in 2, no-progress"},
		"half a change that cannot run":   {agent: swap("src/cart.sh", `$1 \* $2`, "$1 * $2 / $(tax 1 base)") + swap("src/cart.sh", "$(($1 / 4))", "100") + idle, findings: both, want: "net unverified, tax unverified in 1, done"},
		"a suite that fails until round2": {agent: inTurn(mendNet, mendTax), findings: both, files: texts{"tests/cart_test.sh": shopSuite + netTest + "\n" + taxTest + "\n"}, want: "net proved, tax proved in 2, done"},
		"a suite that goes on failing":    {agent: mendNet + testNet, files: texts{"tests/cart_test.sh": shopSuite + taxTest + "\n"}, want: "net unverified in 1, done"},
		"a file that was missing":         {agent: appendTo("src/percent.sh", "true"), files: texts{"src/cart.sh": shopCode + ". ./src/percent.sh\n"}, want: "net proved in 1, done"},
		"a repair that is undone":         {agent: inTurn(mendNet, swap("src/cart.sh", " / 100", "")+mendTax), findings: both, want: "net unverified, tax open in 3, no-progress"},
	} {
		t.Run(name, func(t *testing.T) {
			if test.findings == nil {
				test.findings = []texts{netBug}
			}
			options := repairing(test.agent, test.findings...)
			options.AllowPaths = []string{"src/percent.*"}
			shopCheckout(t, test.files).fix(options, test.want)
		})
	}
}

func TestARoundThatBreaksARuleIsDiscardedAndTheNextToldWhy(t *testing.T) {
	for step, why := range map[string]string{
		appendTo("README.md", "More."):                    "README.md, which no finding names",
		appendTo(".pullgate.yml", "review: {}"):           "is policy",
		appendTo(".git/config", "[core]"):                 "changed .git",
		"rm src/cart.sh; ln -s ../README.md src/cart.sh;": "is a link",
		"rm tests/cart_test.sh;":                          "deleted the test",
		swap("tests/cart_test.sh", "exit 1", "true"):      "took assertions out",
		swap("src/cart.sh", "$1 - ", ""):                  "broke the check",
		"exit 3;":                                         "the agent failed",
	} {
		t.Run(why, func(t *testing.T) {
			d := shopCheckout(t, nil)
			options := repairing(inTurn(mendNet+step, mendNet+testNet), netBug)
			options.AllowPaths = []string{"*.yml"}
			d.fix(options, "net proved in 2, done")
			d.wantWords(d.read(filepath.Join(d.home, "task2")), why)
			if got := d.git("status", "--porcelain"); got != "M src/cart.sh\n M tests/cart_test.sh" {
				t.Errorf("the work tree has %q", got)
			}
		})
	}
}

func TestACheckThatHangsIsStoppedAndNeverPasses(t *testing.T) {
	d := shopCheckout(t, nil)
	options := repairing(mendNet+appendTo("src/cart.sh", "sleep 600"), netBug)
	options.CheckTimeout, options.MaxRounds = 400*time.Millisecond, 1
	result := d.fix(options, "net open in 1, cap")
	d.wantWords(result.Markdown(), "ran out of time")
	if !result.Blocking() || result.Patch != "" {
		t.Errorf("got %+v", result)
	}
}

func TestEveryScopeKeepsTheUsersOwnWork(t *testing.T) {
	for name, scope := range map[string]source.Scope{"base": {Base: "main"}, "staged": {Staged: true}, "worktree": {Worktree: true}} {
		t.Run(name, func(t *testing.T) {
			d := shopCheckout(t, nil)
			if name != "base" {
				d.git("reset", "--soft", "main")
			}
			d.write(texts{"src/cart.sh": shopCode + "# Mine.\n", "notes.txt": "Mine.\n"})
			index := d.git("write-tree")
			options := repairing(mendNet+testNet, netBug)
			options.Scope = scope
			d.fix(options, "net proved in 1, done")
			d.wantWords(d.read("src/cart.sh"), "/ 100", "# Mine.")
			if d.git("write-tree") != index || d.read("notes.txt") != "Mine.\n" {
				t.Error("the index or an untracked file was changed")
			}
		})
	}
}

func TestAPatchThatCannotBeAppliedIsSaved(t *testing.T) {
	mine := strings.Replace(shopCode, "* $2", "* $2 / 10", 1)
	for why, meanwhile := range map[string]string{
		"does not apply": "cp ~/mine src/cart.sh",
		"another branch": "git switch -qc other",
	} {
		d := shopCheckout(t, nil)
		d.write(texts{filepath.Join("..", filepath.Base(d.home), "mine"): mine})
		result := d.fix(repairing(fmt.Sprintf("%s cd '%s'; %s", mendNet+testNet, d.dir, meanwhile), netBug), "net proved in 1, done")
		d.wantWords(result.Markdown(), why)
		if result.Applied || d.read("tests/cart_test.sh") != shopSuite || d.read("src/cart.sh") != cmp.Or(texts{"does not apply": mine}[why], shopCode) {
			t.Errorf("%s: the work tree was changed", why)
		}
		d.git("restore", ".")
		d.git("apply", result.Saved)
	}
}

func TestOnlyGoesByTheIdsOfTheFile(t *testing.T) {
	d := shopCheckout(t, nil)
	// Sorting by severity puts F2 first.
	options := repairing(mendNet, minor(claimOf("F1", netBug["quote"], netBug["claim"])), claimOf("F2", taxBug["quote"], taxBug["claim"]))
	options.Only, options.DryRun = []string{"f1"}, true
	d.fix(options, "F1 unverified in 1, done")

	options.Only = []string{"F3"}
	_, err := d.tryFix(d.runner(), options)
	d.wantWords(fmt.Sprint(err), "no finding F3", "F1", "F2")
}

func TestNoTokenReachesACheckOrTheAgent(t *testing.T) {
	d := shopCheckout(t, nil)
	for _, name := range []string{"GH_TOKEN", "GH_ENTERPRISE_TOKEN", "LINEAR_API_KEY"} {
		t.Setenv(name, "private-token")
	}
	t.Setenv("ANTHROPIC_API_KEY", "private-model-key")
	options := repairing("env > ~/agent; cat - .git/config >> ~/agent; "+mendNet, netBug)
	options.Checks = []string{"env >> ~/check"}
	d.fix(options, "net unverified in 1, done")
	agent, check := d.read(filepath.Join(d.home, "agent")), d.read(filepath.Join(d.home, "check"))
	d.wantWords(agent, "private-model-key")
	if strings.Contains(agent, "private-token") || strings.Contains(check, "private-") {
		t.Errorf("the agent saw:\n%s\nthe check saw:\n%s", agent, check)
	}
}

func TestChecksComeFromTheBase(t *testing.T) {
	d := newCheckout(t, texts{".pullgate.yml": "review: {local_checks: ['" + runSuite + "']}"})
	d.commit(texts{"src/cart.sh": shopCode, "tests/cart_test.sh": shopSuite, ".pullgate.yml": "review: {local_checks: ['false']}"})
	options := repairing(mendNet+testNet, netBug)
	options.Checks = nil
	d.fix(options, "net proved in 1, done")
}
