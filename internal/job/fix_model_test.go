//go:build unix

package job_test

import (
	"fmt"
	"strings"
	"testing"

	"pullgate/internal/fake/model"
	fixjob "pullgate/internal/job/fix"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/llm"
)

// A mind says how the model answers each kind of question. It upholds every finding.
type mind struct {
	// edits gets the round, from 1, and find the text to review.
	edits func(round int) []texts
	find  func(text string) []texts
}

var (
	editNet  = texts{"path": "src/cart.sh", "old": "* $2", "new": "* $2 / 100"}
	editTest = texts{"path": "tests/cart_test.sh", "old": "", "new": netTest + "\n"}
)

func (d *checkout) useModel(options *fixjob.Options, thinks mind) *model.Server {
	round := 0
	server := model.Start(d.t, model.World{Answer: func(call model.Call) model.Reply {
		answer := map[string]any{"findings": []texts{}, "suggestions": []texts{}}
		switch schema := string(call.Schema); {
		case strings.Contains(schema, `"edits"`):
			round++
			answer = map[string]any{"edits": thinks.edits(round)}
		case call.Asks("verdicts"):
			answer = map[string]any{"verdicts": []texts{{"id": "F1", "verdict": "upheld"}, {"id": "F2", "verdict": "upheld"}}}
		case thinks.find != nil:
			answer["findings"] = append([]texts{}, thinks.find(call.Text())...)
		}
		return model.Reply{Text: asJSON(answer), Usage: llm.Usage{Output: 1000}}
	}})
	for _, variable := range server.Env() {
		name, value, _ := strings.Cut(variable, "=")
		d.t.Setenv(name, value)
	}
	options.Model, options.BudgetUSD = "sonnet", 10
	return server
}

func TestAModelFindsRepairsAndProves(t *testing.T) {
	d, options := shopCheckout(t, nil), repairing("")
	options.Answer = nil
	d.useModel(&options, mind{
		edits: func(int) []texts { return []texts{editNet, editTest} },
		find:  func(string) []texts { return []texts{netBug} },
	})
	d.fix(options, "line 2 proved in 1, done")
	d.wantWords(d.read("tests/cart_test.sh"), shopSuite+netTest)
}

func TestAModelFixesInTwoRounds(t *testing.T) {
	d, options := shopCheckout(t, nil), repairing("", netBug)
	server := d.useModel(&options, mind{edits: func(round int) []texts {
		if round == 1 {
			return []texts{{"path": "src/cart.sh", "old": "echo $(($1 - $1 * $2))", "new": "echo Unlucky >&2"}}
		}
		return []texts{editNet}
	}})
	result := d.fix(options, "net fixed in 2, done")
	d.wantWords(server.Calls()[1].Text(), "broke the check", "Unlucky")
	if result.Blocking() || result.Unconfirmed() {
		t.Errorf("got %+v", result)
	}
}

func TestRewordedCodeWithTheSameDefectIsNotFixed(t *testing.T) {
	d, options := shopCheckout(t, nil), repairing(swap("src/cart.sh", `$1 \* $2`, "$2 * $1"), netBug)
	d.useModel(&options, mind{find: func(string) []texts { return []texts{claimOf("", "echo $(($1 - $2 * $1))", netBug["claim"])} }})
	d.fix(options, "net open in 1, no-progress")
}

// As in github.com/kunchenguid/no-mistakes/issues/683.
func TestAReviewerThatAlwaysFindsMoreCannotKeepTheLoopGoing(t *testing.T) {
	complaints := []string{"Rounding loses cents", "Negative totals slip through", "Overflow on huge orders", "Nobody validates input"}
	for want, test := range map[string]struct {
		inTheRepair bool
		budget      float64
	}{
		"net fixed in 1, done": {false, 10},
		"net fixed, line 2 fixed, line 2 fixed, line 2 open in 3, cap": {true, 10},
		"net open in 1, budget": {true, 0},
	} {
		d, options, latest := shopCheckout(t, nil), repairing("", netBug), 0
		line := func(round int) string {
			if round == 0 {
				return netBug["quote"]
			}
			return fmt.Sprintf("echo $(($1 - %d * $2))", round)
		}
		d.useModel(&options, mind{
			edits: func(round int) []texts {
				latest = round
				return []texts{{"path": "src/cart.sh", "old": line(round - 1), "new": line(round)}}
			},
			find: func(string) []texts {
				if test.inTheRepair {
					return []texts{claimOf("", line(latest), complaints[latest])}
				}
				return []texts{taxBug, minor(claimOf("", line(latest), complaints[latest]))}
			},
		})
		options.BudgetUSD = test.budget
		d.fix(options, want)
	}
}

func TestAModelsEditsStayInBounds(t *testing.T) {
	d, options := shopCheckout(t, nil), repairing("", netBug)
	d.useModel(&options, mind{edits: func(round int) []texts {
		return []texts{editNet, {"path": []string{"../outside", ".git/hooks/pre-commit", ".github/workflows/ci.yml"}[round-1], "new": "x"}}
	}})
	options.AllowPaths = []string{"**"}
	d.wantWords(d.fix(options, "net open in 3, cap").Markdown(), "outside the tree", "git's own", "CI workflow")
}

func TestAReviewsJSONIsInput(t *testing.T) {
	d, options := shopCheckout(t, nil), repairing(mendTax+testTax, netBug, taxBug)
	reviewed, err := reviewjob.Run(t.Context(), d.runner(), options.Options)
	d.must(err)
	options.Answer.Text, options.Only = asJSON(reviewed), []string{reviewed.Findings[1].ID}
	d.fix(options, "line 5 proved in 1, done")
}

func TestRepairingAnIncompleteReviewsFindingsIsNoPass(t *testing.T) {
	d, options := shopCheckout(t, nil), repairing(mendNet+testNet)
	options.Answer.Text = asJSON(map[string]any{"complete": false, "findings": []texts{netBug}})
	if result := d.fix(options, "net proved in 1, done"); !result.Unconfirmed() {
		t.Errorf("got %+v", result)
	}
}
