package ready

import (
	"errors"
	"sync"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

const head = "1111111111111111111111111111111111111111"

var (
	now        = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	errRefused = errors.New("refused")
	robin      = pr.Actor{Login: "robin"}
	alex       = pr.Actor{Login: "alex"}
	rabbit     = pr.Actor{Login: "coderabbitai", Bot: true}
)

// A change makes a pull request, or its policy, differ from one that is ready in every way.
type change func(*pr.Snapshot, *policy.Policy)

func build(changes ...change) (*pr.Snapshot, *policy.Policy) {
	pull := &pr.Snapshot{
		Repo: pr.Repo{Host: "github.com", Owner: "acme", Name: "shop"}, Number: 7, Title: "Handle empty carts", State: pr.Open,
		Author: pr.Actor{Login: "casey"}, Head: pr.Ref{Name: "topic", SHA: head}, Base: pr.Ref{Name: "main"},
		Viewer: pr.Known(robin), Permission: pr.Known(pr.Write), Draft: pr.Known(false), UpdatedAt: pr.Known(now.Add(-time.Hour)),
		Queue: pr.Known(pr.Queue{}), MergeOptions: pr.Known(pr.MergeOptions{Methods: []pr.MergeMethod{pr.MergeCommit, pr.Squash, pr.Rebase}}),
		BehindBy: pr.Known(3), Labels: pr.Known(pr.Labels{}), Parents: pr.Known([]pr.Dependency{}), Dependencies: pr.Known([]pr.Dependency{}),
	}
	config := new(*policyOf(""))
	usual := []change{
		files(1, 10), state(pr.MergeClean), ruleset(pr.BranchRules{}), classic(pr.BranchRules{}), checks(run("test", pr.Success)), suites(),
		reviews(pr.DecisionApproved, review(robin, pr.Approved)), requests(), threads(), comments(),
	}
	for _, apply := range append(usual, changes...) {
		apply(pull, config)
	}
	return pull, config
}

func judge(changes ...change) *Result {
	pull, config := build(changes...)
	return Judge(pull, config, pr.Fact[Requirements]{}, now)
}

func edit(apply func(*pr.Snapshot)) change {
	return func(pull *pr.Snapshot, _ *policy.Policy) { apply(pull) }
}

func configure(yaml string) change {
	return func(_ *pr.Snapshot, config *policy.Policy) { *config = *policyOf(yaml) }
}

var policies sync.Map

// policyOf loads each policy once, since that takes longer than judging.
func policyOf(yaml string) *policy.Policy {
	if known, ok := policies.Load(yaml); ok {
		return known.(*policy.Policy)
	}
	loaded, err := policy.Load(policy.Sources{Config: &policy.File{Name: "test.yml", Text: yaml}})
	if err != nil {
		panic(err)
	}
	policies.Store(yaml, loaded)
	return loaded
}

func state(merge pr.MergeState) change {
	return edit(func(pull *pr.Snapshot) { pull.Mergeability = pr.Known(pr.Mergeability{State: merge}) })
}

func ruleset(rules pr.BranchRules) change {
	return edit(func(pull *pr.Snapshot) { pull.Rulesets = pr.Known(rules) })
}

func classic(rules pr.BranchRules) change {
	return edit(func(pull *pr.Snapshot) { pull.Protection = pr.Known(rules) })
}

func requiring(names ...string) pr.BranchRules {
	var rules pr.BranchRules
	for _, name := range names {
		rules.Checks = append(rules.Checks, pr.RequiredCheck{Name: name})
	}
	return rules
}

func checks(all ...pr.Check) change {
	return edit(func(pull *pr.Snapshot) { pull.Checks = pr.Known(all) })
}

func suites(all ...pr.Suite) change {
	return edit(func(pull *pr.Snapshot) { pull.Suites = pr.Known(all) })
}

// run is a job of run 500 of the workflow CI.
func run(name string, result pr.CheckState) pr.Check {
	return pr.Check{
		ID: 1, Name: name, State: result, Started: now.Add(-time.Hour), App: pr.App{ID: 15368, Slug: "github-actions"},
		SuiteID: 500, Run: pr.WorkflowRun{ID: 500, Event: "pull_request", Workflow: "CI", WorkflowID: 1},
	}
}

func earlier(check pr.Check) pr.Check {
	check.Started, check.SuiteID, check.Run.ID = check.Started.Add(-time.Hour), 499, 499
	return check
}

func with(check pr.Check, apply func(*pr.Check)) pr.Check {
	apply(&check)
	return check
}

func suiteOf(check pr.Check) pr.Suite {
	return pr.Suite{ID: check.SuiteID, App: check.App, State: check.State, Run: check.Run}
}

func status(name string, result pr.CheckState, creator pr.Actor, description string) pr.Check {
	return pr.Check{Status: true, Name: name, State: result, Creator: creator, Description: description, Started: now}
}

func said(author pr.Actor, body string) pr.Comment {
	return pr.Comment{Author: author, Body: body, Commit: head, CreatedAt: now.Add(-time.Hour)}
}

func review(author pr.Actor, verdict pr.ReviewState) pr.Review {
	return pr.Review{Comment: said(author, ""), State: verdict, Writer: !author.Bot}
}

func reviews(decision pr.ReviewDecision, all ...pr.Review) change {
	return edit(func(pull *pr.Snapshot) { pull.ReviewDecision, pull.Reviews = pr.Known(decision), pr.Known(all) })
}

func requests(all ...pr.Request) change {
	return edit(func(pull *pr.Snapshot) { pull.Requests = pr.Known(all) })
}

func comments(all ...pr.Comment) change {
	return edit(func(pull *pr.Snapshot) { pull.Comments = pr.Known(all) })
}

func threads(openings ...pr.Comment) change {
	var all []pr.Thread
	for _, opening := range openings {
		all = append(all, pr.Thread{ID: "thread", Path: "src/cart.ts", Line: 3, Comments: []pr.Comment{opening}})
	}
	return edit(func(pull *pr.Snapshot) { pull.Threads = pr.Known(all) })
}

func files(count, linesEach int, more ...pr.File) change {
	for range count {
		more = append(more, pr.File{Path: "src/cart.ts", Additions: linesEach - 1, Deletions: 1})
	}
	return edit(func(pull *pr.Snapshot) { pull.Files = pr.Known(more) })
}

func behindBy(commits int) change {
	return edit(func(pull *pr.Snapshot) { pull.BehindBy = pr.Known(commits) })
}

func idle(duration time.Duration) change {
	return edit(func(pull *pr.Snapshot) { pull.UpdatedAt = pr.Known(now.Add(-duration)) })
}
