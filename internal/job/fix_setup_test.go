//go:build unix

package job_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullgate/internal/finding"
	"pullgate/internal/fix"
	fixjob "pullgate/internal/job/fix"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/source"
)

// The shop's two sums are wrong, and its suite does not show it yet.
const (
	shopCode  = "net() {\n  echo $(($1 - $1 * $2))\n}\ntax() {\n  echo $(($1 / 4))\n}\n"
	shopSuite = ". ./src/cart.sh\n[ \"$(net 10 0)\" = 10 ] || exit 1\n"
	runSuite  = "sh tests/cart_test.sh"
	netTest   = `[ "$(net 10 20)" = 8 ] || exit 1`
	taxTest   = `[ "$(tax 100)" = 20 ] || exit 1`
)

var (
	netBug = claimOf("net", "echo $(($1 - $1 * $2))", "A percentage is taken for a fraction")
	taxBug = claimOf("tax", "echo $(($1 / 4))", "Tax is a quarter instead of a fifth")
	// These are steps for an agent.
	mendNet, mendTax = swap("src/cart.sh", `\* $2`, "* $2 / 100"), swap("src/cart.sh", "/ 4", "/ 5")
	testNet, testTax = appendTo("tests/cart_test.sh", netTest), appendTo("tests/cart_test.sh", taxTest)
)

func claimOf(id, quote, claim string) texts {
	return texts{"id": id, "path": "src/cart.sh", "quote": quote, "claim": claim, "failure": "The sum is wrong.", "severity": "high"}
}

func swap(path, from, to string) string {
	return fmt.Sprintf(`text=$(sed 's,%s,%s,' %s); printf '%%s\n' "$text" > %[3]s; `, from, to, path)
}

func appendTo(path, line string) string { return fmt.Sprintf("echo '%s' >> %s; ", line, path) }

func asJSON(value any) string {
	text, _ := json.Marshal(value) // Maps of text always can be.
	return string(text)
}

// repairing returns the options for an agent to repair findings of the branch.
func repairing(agent string, findings ...texts) fixjob.Options {
	options := fixjob.Options{Agent: agent, Checks: []string{runSuite}}
	options.Scope, options.Model = source.Scope{Base: "main"}, "none"
	options.Answer = &reviewjob.Answer{Name: "findings.json", Text: asJSON(map[string]any{"findings": findings})}
	return options
}

// shopCheckout has the shop on its branch.
func shopCheckout(t *testing.T, more texts) *checkout {
	d := newCheckout(t, texts{"README.md": "A shop.\n"})
	d.write(texts{"src/cart.sh": shopCode, "tests/cart_test.sh": shopSuite})
	d.commit(more)
	return d
}

// tryFix fails the test if a scratch clone is left behind.
func (d *checkout) tryFix(runner *load.Loader, options fixjob.Options) (*fix.Result, error) {
	d.t.Helper()
	temp := d.t.TempDir()
	d.t.Setenv("TMPDIR", temp)
	result, err := fixjob.Run(d.t.Context(), runner, options)
	if left, _ := filepath.Glob(filepath.Join(temp, "pullgate*")); len(left) > 0 {
		d.t.Errorf("left behind: %s", left)
	}
	return result, err
}

// fix compares what came of a repair, written as "ID OUTCOME, ... in ROUNDS, STOP".
func (d *checkout) fix(options fixjob.Options, want string) *fix.Result {
	d.t.Helper()
	result, err := d.tryFix(d.runner(), options)
	d.must(err)
	d.wantOutcomes(result, want)
	return result
}

func (d *checkout) wantOutcomes(result *fix.Result, want string) {
	d.t.Helper()
	var outcomes []string
	for _, item := range result.Findings {
		id := item.ID
		if id == item.Finding.ID {
			id = fmt.Sprint("line ", item.Line)
		}
		outcomes = append(outcomes, id+" "+string(item.Outcome))
	}
	if got := fmt.Sprintf("%s in %d, %s", strings.Join(outcomes, ", "), result.Rounds, result.Stopped); got != want {
		d.t.Errorf("got  %s\nwant %s\n%s", got, want, result.Markdown())
	}
}

func (d *checkout) read(path string) string {
	d.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.dir, path)
	}
	text, err := os.ReadFile(path)
	d.must(err)
	return string(text)
}

func (d *checkout) wantWords(text string, words ...string) {
	d.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			d.t.Errorf("no %q in:\n%s", word, text)
		}
	}
}

// inTurn is an agent that takes one step a round, and keeps each task as ~/taskN.
func inTurn(steps ...string) string {
	var cases strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&cases, "%d) %s true;; ", i+1, step)
	}
	return `echo >> ~/turns; turn=$(($(wc -l < ~/turns))); cat > ~/task$turn; case $turn in ` + cases.String() + "esac"
}

func minor(claim texts) texts {
	milder := claimOf(claim["id"], claim["quote"], claim["claim"])
	milder["severity"] = string(finding.Minor)
	return milder
}
