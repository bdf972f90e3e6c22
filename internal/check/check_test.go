package check

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

var (
	errRefused = errors.New("refused")
	shop       = pr.Repo{Host: "github.com", Owner: "acme", Name: "shop"}
	robin      = pr.Actor{Login: "robin"}
	casey      = pr.Actor{Login: "casey"}
)

// A change makes a pull request differ from one that meets every requirement.
type change func(*pr.Snapshot)

func judge(t *testing.T, config string, changes ...change) *Result {
	t.Helper()
	pull := &pr.Snapshot{
		Repo: shop, Number: 7, Title: "Handle empty carts", Body: "An empty cart no longer crashes the checkout page.", State: pr.Open,
		Author: casey, Head: pr.Ref{Name: "topic", SHA: strings.Repeat("1", 40)}, Base: pr.Ref{Name: "main"},
		Viewer: pr.Known(robin), Draft: pr.Known(false), Labels: pr.Known(pr.Labels{}), Templates: pr.Known([]string{}),
		Mergeability: pr.Known(pr.Mergeability{State: pr.MergeClean}), Rulesets: pr.Known(pr.BranchRules{}), Protection: pr.Known(pr.BranchRules{}),
		Suites: pr.Known([]pr.Suite{}), Requests: pr.Known([]pr.Request{}), Comments: pr.Known([]pr.Comment{}),
		ReviewDecision: pr.Known(pr.ReviewDecision("")), Closes: pr.Known([]pr.IssueRef{{Repo: shop, Number: 3}}),
		Permissions: map[string]pr.Fact[pr.Permission]{"robin": pr.Known(pr.Write), "casey": pr.Known(pr.Read)},
	}
	usual := []change{files("cart.go"), build(pr.Success), reviews(review("robin", pr.Approved)), issue("phase:review", "robin", "# VERDICT: PASS")}
	for _, apply := range append(usual, changes...) {
		apply(pull)
	}
	loaded, err := policy.Load(policy.Sources{Config: &policy.File{Name: "test.yml", Text: config}})
	if err != nil {
		t.Fatal(err)
	}
	result, err := Judge(pull, loaded)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func files(paths ...string) change {
	var all []pr.File
	for _, path := range paths {
		all = append(all, pr.File{Path: path, Additions: 10})
	}
	return func(pull *pr.Snapshot) { pull.Files = pr.Known(all) }
}

func build(state pr.CheckState) change {
	return func(pull *pr.Snapshot) { pull.Checks = pr.Known([]pr.Check{{Name: "build", State: state}}) }
}

func review(author string, state pr.ReviewState) pr.Review {
	return pr.Review{Comment: pr.Comment{Author: pr.ParseActor(author)}, State: state, Writer: author != "visitor"}
}

func reviews(all ...pr.Review) change {
	return func(pull *pr.Snapshot) { pull.Reviews = pr.Known(all) }
}

// issue sets issue 3's labels, and its comments as pairs of author and text.
func issue(labels string, said ...string) change {
	var comments []pr.Comment
	for pair := range slices.Chunk(said, 2) {
		comments = append(comments, pr.Comment{Author: pr.ParseActor(pair[0]), Body: pair[1]})
	}
	return read(pr.Issue{IssueRef: pr.IssueRef{Repo: shop, Number: 3}, URL: "u", Labels: pr.Known[pr.Labels](strings.Fields(labels)), Comments: pr.Known(comments)})
}

func read(issues ...pr.Issue) change {
	return func(pull *pr.Snapshot) { pull.Issues = pr.Known(issues) }
}

// body leaves the description as the only link.
func body(text string) change {
	return func(pull *pr.Snapshot) { pull.Body, pull.Closes = text, pr.Known([]pr.IssueRef{}) }
}

func policyChange(fact pr.Fact[pr.PolicyChange]) change {
	return func(pull *pr.Snapshot) { pull.PolicyChange = fact }
}

func throttled(state pr.CheckState) change {
	check := pr.Check{Status: true, Name: "CodeRabbit", State: state, Description: "Review rate limited"}
	return func(pull *pr.Snapshot) { pull.Checks = pr.Known([]pr.Check{check}) }
}

func all(changes ...change) change {
	return func(pull *pr.Snapshot) {
		for _, apply := range changes {
			apply(pull)
		}
	}
}

const (
	ghe    = "extends: ghe"
	custom = `check:
  custom:
    - {id: migration, when: 'changed("db/migrations/")', require: approvals >= 2, message: Get two approvals.}
    - {id: changelog, when: 'changed("api/**")', require: 'changed("CHANGELOG.md")'}
    - {id: built, when: '"slow" not in labels && !draft', require: '"build" in passed'}`
)

func TestRequirements(t *testing.T) {
	three := pr.IssueRef{Repo: shop, Number: 3}
	foreign := pr.IssueRef{Repo: pr.Repo{Host: "github.com", Owner: "other", Name: "lib"}, Number: 3}
	form := func(pull *pr.Snapshot) {
		pull.Templates = pr.Known([]string{"## Why\nSay why this change is needed.\n"})
	}
	for _, test := range []struct {
		id, config string
		change     change
		want       Status
		note       string
	}{
		{"linked-issue", "", all(), Pass, "#3"},
		// As in github.com/octoguide/bot/issues/639: GitHub links nothing on a stacked pull request.
		{"linked-issue", "", body("Resolved: #3"), Pass, "#3"},
		{"linked-issue", "", body("Closes https://github.com/acme/shop/issues/3"), Pass, "#3"},
		{"linked-issue", "", body("See #3"), Fail, "#3 is mentioned"},
		{"linked-issue", "", body("`Fixes #3` <!-- Fixes #3 -->"), Fail, "none"},
		{"linked-issue", "", all(body("Fixes #3"), read(pr.Issue{IssueRef: three, Absent: true})), Fail, "not an issue"},
		{"linked-issue", "", all(body("Fixes #3"), read(pr.Issue{IssueRef: three, Labels: pr.Unknown[pr.Labels](errRefused)})), Pending, "refused"},
		{"linked-issue", "", all(body("Fixes other/lib#3"), read(pr.Issue{IssueRef: foreign})), Pass, "cannot see"},
		{"linked-issue", ghe, body("GHE Thread: #3"), Pass, "#3"},
		{"linked-issue", "check: {skip: [linked-issue]}", body(""), Skip, "not required"},

		{"phase", ghe, all(func(pull *pr.Snapshot) { pull.Body = "Fixes #4" }), Pending, "not read"},
		{"linked-issue", "", all(body("Fixes #4")), Pending, "not read"},
		{"linked-issue", "", read(), Pass, "#3"},
		{"phase", ghe, issue("phase:dev review"), Pass, "REVIEW"},
		{"phase", ghe, issue("phase:dev phase:test"), Fail, "TEST"},
		{"phase", ghe, issue("needs-review devops"), Pending, "no phase"},
		{"phase", ghe, all(body("Fixes other/lib#3"), read(pr.Issue{IssueRef: foreign, URL: "u", Labels: pr.Known(pr.Labels{"review"})})), Pending, "this project"},

		{"verdict", ghe, issue("", "robin", "VERDICT: FAIL", "robin", "## Verdict: **PASS**"), Pass, "@robin"},
		{"verdict", ghe, issue("", "robin", "VERDICT: PASS", "robin", "VERDICT: FAIL", "casey", "VERDICT: PASS"), Fail, "@robin"},
		{"verdict", ghe, issue("", "robin", "> VERDICT: PASS\n\n```\nVERDICT: PASS\n```\nVERDICT: PASS/FAIL"), Pending, "none"},
		{"verdict", ghe, issue("", "robin", "VERDICT: PASS", "unread", "VERDICT: FAIL"), Pending, "role of @unread"},

		{"verdict", ghe, issue("", "robin", "VERDICT: FAIL", "robin", plan.WithMarker("VERDICT: PASS", plan.Marker{Job: "check"})), Fail, "@robin"},
		{"verdict", ghe, issue("", "robin", "VERDICT: FAIL OR WORSE\nTests: PASS\nVERDICT:\nVERDICT: SOON\nVERDICT: PASS or FAIL"), Fail, "@robin"},
		{"verdict", ghe, issue("", "robin", "VERDICT: PASS with thanks"), Pass, "@robin"},

		{"policy", "", policyChange(pr.Known(pr.PolicyChange{Fault: "line 1"})), Fail, "line 1"},
		{"policy", "", policyChange(pr.Unknown[pr.PolicyChange](errRefused)), Pending, "refused"},
		{"policy", "", policyChange(pr.Known(pr.PolicyChange{})), Pass, "changed"},

		{"ci", "", func(pull *pr.Snapshot) { spoil(&pull.Checks) }, Pending, "refused"},
		{"ci", "", throttled(pr.Failure), Pending, "no result yet"},
		{"ci", "", throttled(pr.Success), Pass, "all passing"},
		{"ci", "", build(pr.Failure), Fail, "build"},
		{"ci", "", build(pr.Cancelled), Fail, "build"},
		{"ci", "", build(pr.InProgress), Pending, "build"},
		{"ci", "ready: {ci: {must_run: [e2e]}}", all(), Pending, "e2e"},
		{"ci", "ready: {ci: {allow_flaky: [build]}}", build(pr.Failure), Pass, "flaky checks: build"},
		{"ci", "", func(pull *pr.Snapshot) { pull.Checks = pr.Known([]pr.Check{}) }, Skip, "no checks"},

		{"review-requested", "", all(reviews(), func(pull *pr.Snapshot) { pull.Requests = pr.Known([]pr.Request{{Team: "acme/core"}}) }), Pass, "@acme/core"},
		{"review-requested", "", reviews(review("casey", pr.Commented), review("owl[bot]", pr.Commented)), Fail, "nobody"},
		{"review-requested", "check: {default_reviewer: robin}", reviews(), Fail, "try @robin"},

		{"review-requested", "identities: [robin]", all(), Fail, "nobody"},
		{"review-requested", "", all(reviews(), func(pull *pr.Snapshot) { spoil(&pull.Requests) }), Pending, "refused"},
		{"review-requested", "", all(reviews(), func(pull *pr.Snapshot) { spoil(&pull.Reviews) }), Pending, "refused"},

		{"approved", "", func(pull *pr.Snapshot) { pull.ReviewDecision = pr.Known(pr.DecisionChangesRequested) }, Fail, "changes requested"},
		{"approved", "", reviews(review("visitor", pr.Approved), review("owl[bot]", pr.Approved)), Pending, "no approval"},
		{"approved", "", reviews(review("robin", pr.Approved), review("alex", pr.ChangesRequested)), Fail, "@alex"},
		{"approved", "", reviews(review("alex", pr.ChangesRequested), review("alex", pr.Approved)), Pass, "@alex"},

		{"description", "", body("<!-- Say what this changes, and why. -->"), Fail, "says nothing"},
		{"description", "", all(form, body("## Why\r\nSay why this change is needed.")), Fail, "says nothing"},
		{"description", "", all(form, body("## Why\r\nAn empty cart crashed the checkout page.")), Pass, "filled in"},

		{"mergeable", "", func(pull *pr.Snapshot) { pull.Mergeability = pr.Known(pr.Mergeability{State: pr.MergeDirty}) }, Fail, "main"},
		{"mergeable", "", func(pull *pr.Snapshot) { pull.Mergeability = pr.Known(pr.Mergeability{State: pr.MergeComputing}) }, Pending, "working"},

		{"mergeable", "", func(pull *pr.Snapshot) { pull.Mergeability = pr.Known(pr.Mergeability{Conflicting: true}) }, Fail, "main"},
		{"mergeable", "", func(pull *pr.Snapshot) { pull.Mergeability = pr.Known(pr.Mergeability{Assumed: true}) }, Skip, "not worked out"},

		{"migration", custom, func(pull *pr.Snapshot) { pull.Files = pr.Known([]pr.File{{Path: "a.sql", Change: pr.Renamed}}) }, Pending, "old name"},
		{"migration", custom, all(), Skip, "does not apply"},
		{"migration", custom, files("db/migrations/1.sql"), Fail, "Get two approvals."},
		{"migration", custom, all(files("db/migrations/1.sql"), reviews(review("robin", pr.Approved), review("alex", pr.Approved))), Pass, "met"},
		{"migration", custom, func(pull *pr.Snapshot) { pull.Files = pr.Partial([]pr.File{{Path: "a.go"}}, errRefused) }, Pending, "refused"},
		{"changelog", custom, files("api/v1/cart.go"), Fail, "CHANGELOG.md"},
		{"changelog", custom, files("api/v1/cart.go", "CHANGELOG.md"), Pass, "met"},
		{"built", custom, build(pr.Queued), Pending, "no result yet"},
		{"built", custom, build(pr.Failure), Fail, "passed"},
		{"odd", "check: {custom: [{id: odd, require: 'files[5] == title'}]}", all(), Pending, "out of range"},
	} {
		requirements := judge(t, test.config, test.change).Requirements
		got := requirements[slices.IndexFunc(requirements, func(each Requirement) bool { return each.ID == test.id })]
		if got.Status != test.want || !strings.Contains(got.Note, test.note) || got.Met() == (got.action != "") && got.ID != "phase" {
			t.Errorf("got %+v, want %s with %q", got, test.want, test.note)
		}
	}
}

// spoil keeps a fact's value, which says that all is well, and marks it as only a part.
func spoil[T any](fact *pr.Fact[T]) {
	value, _ := fact.Get()
	*fact = pr.Partial(value, errRefused)
}

func TestNothingUnreadIsReadyToMerge(t *testing.T) {
	const config = ghe + "\n" + custom
	if result := judge(t, config); result.Status != ReadyToMerge {
		t.Fatalf("with everything read: %+v", result.Requirements)
	}
	for name, unread := range map[string]change{
		"files": func(pull *pr.Snapshot) { spoil(&pull.Files) }, "labels": func(pull *pr.Snapshot) { spoil(&pull.Labels) },
		"checks": func(pull *pr.Snapshot) { spoil(&pull.Checks) }, "suites": func(pull *pr.Snapshot) { spoil(&pull.Suites) },
		"rulesets": func(pull *pr.Snapshot) { spoil(&pull.Rulesets) }, "reviews": func(pull *pr.Snapshot) { spoil(&pull.Reviews) },
		"decision": func(pull *pr.Snapshot) { spoil(&pull.ReviewDecision) }, "templates": func(pull *pr.Snapshot) { spoil(&pull.Templates) },
		"mergeability": func(pull *pr.Snapshot) { spoil(&pull.Mergeability) }, "links": func(pull *pr.Snapshot) { spoil(&pull.Closes) },
		"draft": func(pull *pr.Snapshot) { spoil(&pull.Draft) }, "roles": func(pull *pr.Snapshot) { pull.Permissions = nil },
		"issues": func(pull *pr.Snapshot) { pull.Issues = pr.Unknown[[]pr.Issue](errRefused) },
		"the issue's comments": func(pull *pr.Snapshot) {
			issues, _ := pull.Issues.Get()
			spoil(&issues[0].Comments)
		},
	} {
		if result := judge(t, config, unread); result.Status != PendingReview || len(result.Actions) == 0 {
			t.Errorf("without %s: %s, %q", name, result.Status, result.Actions)
		}
	}
}

func TestNothingIsPostedWhereCommentsAreUnread(t *testing.T) {
	result := judge(t, ghe, func(pull *pr.Snapshot) { spoil(&pull.Comments) })
	err := result.Propose(Archive{})
	if err == nil || len(result.Plan.Steps) != 1 || result.Plan.Steps[0].String() != "comment on acme/shop#3" {
		t.Errorf("got %v: %v", result.Plan.Steps, err)
	}
}

func TestAReportIsNamedForItsTimeAndZone(t *testing.T) {
	for zone, want := range map[*time.Location]string{
		time.UTC:                    "GHE_REPORTS/20260302120000UTC_pr_7_validation_(Cerberus).md",
		time.FixedZone("+01", 3600): "GHE_REPORTS/20260302120000GMT+01_pr_7_validation_(Cerberus).md",
	} {
		result := judge(t, ghe)
		if err := result.Propose(Archive{Open: true, Now: time.Date(2026, 3, 2, 12, 0, 0, 0, zone)}); err != nil {
			t.Fatal(err)
		}
		if got := result.Plan.Steps[0].(plan.File).Path; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
