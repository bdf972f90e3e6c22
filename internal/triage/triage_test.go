package triage

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/triage/screen"
)

var (
	errRefused = errors.New("refused")
	robin      = pr.Actor{Login: "robin"}
	casey      = pr.Actor{Login: "casey"}
)

const (
	n8n     = "extends: n8n"
	summary = "## Summary\nAn empty cart no longer crashes the checkout page.\n"
)

// A change makes a contribution differ from one that passes every check.
type change func(*Facts)

func build(t *testing.T, config string, changes ...change) (Facts, *policy.Policy) {
	t.Helper()
	facts := Facts{
		Pull: &pr.Snapshot{
			Repo: pr.Repo{Host: "github.com", Owner: "acme", Name: "shop"}, Number: 7, State: pr.Open, Author: casey,
			Title: "fix(core): Handle empty carts", Body: summary + "\nFixes #3", Head: pr.Ref{SHA: strings.Repeat("1", 40)},
			Viewer: pr.Known(robin), Draft: pr.Known(false), Labels: pr.Known(pr.Labels{"cla-signed"}), Labellings: pr.Known([]pr.Labelling{}),
			Templates: pr.Known([]string{"## Summary\n<!-- What? -->\n"}), Closes: pr.Known([]pr.IssueRef{}),
			Reviews: pr.Known([]pr.Review{}), Threads: pr.Known([]pr.Thread{}), Comments: pr.Known([]pr.Comment{}),
			Permissions: map[string]pr.Fact[pr.Permission]{"casey": pr.Known(pr.Read)},
		},
		Owners: pr.Known(""), Patches: pr.Known([]diff.File{}), Screened: pr.Known(screen.Change{}),
		Duplicates: pr.Known([]pr.Mention{}), Ticket: pr.Known[*pr.Ticket](nil), Related: pr.Known([]pr.Ticket{}),
	}
	all(files(10, "packages/cart.ts", "packages/cart.test.ts"), all(changes...))(&facts)
	loaded, err := policy.Load(policy.Sources{Config: &policy.File{Name: "test.yml", Text: config}})
	if err != nil {
		t.Fatal(err)
	}
	return facts, loaded
}

func judged(t *testing.T, config string, changes ...change) *Result {
	t.Helper()
	facts, loaded := build(t, config, changes...)
	result, err := Judge(facts, loaded, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func all(changes ...change) change {
	return func(facts *Facts) {
		for _, apply := range changes {
			apply(facts)
		}
	}
}

func titled(text string) change { return func(facts *Facts) { facts.Pull.Title = text } }
func body(text string) change   { return func(facts *Facts) { facts.Pull.Body = text } }

func labels(names ...string) change {
	return func(facts *Facts) { facts.Pull.Labels = pr.Known[pr.Labels](names) }
}

func files(additions int, paths ...string) change {
	var changed []pr.File
	for _, path := range paths {
		changed = append(changed, pr.File{Path: path, Change: pr.Modified, Additions: additions})
	}
	return func(facts *Facts) { facts.Pull.Files = pr.Known(changed) }
}

func thread(author, text string, resolved bool) change {
	comments := []pr.Comment{{Author: pr.ParseActor(author), Body: text}}
	return func(facts *Facts) {
		facts.Pull.Threads = pr.Known([]pr.Thread{{Resolved: resolved, Comments: comments}})
	}
}

func comment(author pr.Actor, text string) change {
	return func(facts *Facts) {
		earlier, _ := facts.Pull.Comments.Get()
		facts.Pull.Comments = pr.Known(append(earlier, pr.Comment{Author: author, Body: text}))
	}
}

func TestChecks(t *testing.T) {
	const cubic = "cubic-dev-ai[bot]"
	for name, test := range map[string]struct {
		config string
		change change
		// fails is the one check that does, and asks a part of what the contributor is told.
		fails, asks string
	}{
		"all is well":         {n8n, all(), "", ""},
		"no preset asks less": {"", all(titled("stuff"), labels(), body(summary)), "", ""},
		"unsigned":            {n8n, labels(), "cla", "sign"},
		"no type":             {n8n, titled("Handle empty carts"), "title", "type"},
		"a small slip":        {n8n, titled("fix: handle empty carts."), "title", "`fix: Handle empty carts`"},
		"a revert":            {n8n, titled("revert: fix(core): Handle empty carts"), "", ""},
		// As in github.com/amannn/action-semantic-pull-request/issues/278.
		"GitHub's revert":   {n8n, titled(`Revert "fix(core): Handle empty carts"`), "", ""},
		"a heading is gone": {n8n, body("An empty cart no longer crashes the page.\n\nFixes #3"), "description", "Summary"},
		"only the template": {n8n, body("## Summary\n<!-- What? -->\nFixes #3"), "description", "say what"},
		"no test":           {n8n, files(10, "packages/cart.ts"), "tests", "regression test"},
		"moved out of the paths": {n8n, func(facts *Facts) {
			facts.Pull.Files = pr.Known([]pr.File{{Path: "scripts/cart.ts", OldPath: "packages/cart.ts", Change: pr.Renamed, Additions: 3}})
		}, "tests", "regression test"},
		"a comment in a test": {n8n, func(facts *Facts) {
			added := func(path, text string) diff.File {
				return diff.File{Path: path, Change: pr.Modified, Hunks: []diff.Hunk{{Lines: []diff.Line{{Op: diff.Add, Text: text}}}}}
			}
			facts.Patches = pr.Known([]diff.File{added("packages/cart.ts", "return 0;"), added("packages/cart.test.ts", "// Checks carts.")})
		}, "tests", "regression test"},
		"a chore needs none":  {n8n, all(titled("chore: Tidy the cart"), files(10, "packages/cart.ts")), "", ""},
		"outside the paths":   {n8n, files(10, "scripts/cart.ts"), "", ""},
		"Go's convention":     {"", files(10, "cart.go", "cart_test.go"), "", ""},
		"an open bot comment": {n8n, thread(cubic, "P1: The total can be negative.", false), "bots", "1 P1"},
		"a resolved one":      {n8n, thread(cubic, "P1: The total can be negative.", true), "", ""},
		"an addressed one":    {n8n, thread(cubic, "P1: The total can be negative.\n\n✅ Addressed in [abc1234]", false), "", ""},
		"a person's comment":  {n8n, thread("cubic-dev-ai", "P1: The total can be negative.", false), "", ""},
		"a fix with no issue": {n8n, body(summary + "\nhttps://community.n8n.io/t/1"), "link", "Fixes #NUMBER"},
		"an issue's URL":      {n8n, body(summary + "\nhttps://github.com/acme/shop/issues/3"), "", ""},
		"a feature's topic":   {n8n, all(titled("feat: Add carts"), body(summary+"\nhttps://community.n8n.io/t/1")), "", ""},
		"a look-alike forum":  {n8n, all(titled("feat: Add carts"), body(summary+"\nhttps://community.n8n.io.example.com/t/1")), "link", "topic"},
		"at the limit":        {n8n, files(1000, "README.md", "pnpm-lock.yaml"), "", ""},
		"over it":             {n8n, files(1001, "README.md"), "size", "split"},
	} {
		result := judged(t, test.config, test.change)
		var failed []string
		for _, evidence := range result.Evidence {
			if evidence.Status == Fail || evidence.Status == Unread {
				failed = append(failed, evidence.Check)
			}
		}
		if strings.Join(failed, " ") != test.fails || result.ReadyForReview != (test.fails == "") || !strings.Contains(result.MessageForUser, test.asks) {
			t.Errorf("%s: %q fail, and the message is %q", name, failed, result.MessageForUser)
		}
	}
}

// spoil keeps a fact's value, which says that all is well, and marks it as only a part.
func spoil[T any](fact *pr.Fact[T]) {
	value, _ := fact.Get()
	*fact = pr.Partial(value, errRefused)
}

func TestNothingUnreadIsReadyOrWritten(t *testing.T) {
	tracked := func(facts *Facts) { facts.Tracker = true }
	for name, unread := range map[string]change{
		"viewer": func(f *Facts) { spoil(&f.Pull.Viewer) }, "draft": func(f *Facts) { spoil(&f.Pull.Draft) },
		"labels": func(f *Facts) { spoil(&f.Pull.Labels) }, "files": func(f *Facts) { spoil(&f.Pull.Files) },
		"templates": func(f *Facts) { spoil(&f.Pull.Templates) }, "reviews": func(f *Facts) { spoil(&f.Pull.Reviews) },
		"threads": func(f *Facts) { spoil(&f.Pull.Threads) }, "comments": func(f *Facts) { spoil(&f.Pull.Comments) },
		"role": func(f *Facts) { f.Pull.Permissions = nil }, "owners": func(f *Facts) { spoil(&f.Owners) },
		"patches": func(f *Facts) { spoil(&f.Patches) }, "contents": func(f *Facts) { spoil(&f.Screened) },
		"ticket": func(f *Facts) { spoil(&f.Ticket) }, "related": func(f *Facts) { spoil(&f.Related) },
		"duplicates": func(f *Facts) { spoil(&f.Duplicates) },
		"claimant":   all(labels("cla-signed", labelInProgress), func(f *Facts) { spoil(&f.Pull.Labellings) }),
	} {
		result, err := judged(t, n8n+"\ntriage: {skip_insiders: true}", tracked, unread).Decide(Unattended(true))
		if err != nil || result.ReadyForReview || !result.Incomplete() || len(result.Plan.Steps) > 0 {
			t.Errorf("without %s: %+v: %v", name, result, err)
		}
	}
}

func TestUnreadContentsDoNotAskForTests(t *testing.T) {
	result := judged(t, "", files(1, "cart.go"), func(facts *Facts) { spoil(&facts.Screened) })
	checks, err := json.Marshal(result.Checks)
	if err != nil || !result.Incomplete() || !strings.Contains(string(checks), `"TestsNeeded":null`) {
		t.Errorf("got %s: %v", checks, err)
	}
}

func TestTheTeamOwnsMostFiles(t *testing.T) {
	for owners, want := range map[string]string{
		"":                 "Catalysts",
		"* @n8n-io/nobody": "Engineering",
		"* @n8n-io/ai\npackages/ @n8n-io/nodes\npackages/a.md @n8n-io/iam": "NODES",
	} {
		result := judged(t, n8n, files(1, "packages/a.md", "packages/b.md", "packages/c.md"), func(facts *Facts) { facts.Owners = pr.Known(owners) })
		if *result.Team != want {
			t.Errorf("%q: got %s, want %s", owners, *result.Team, want)
		}
	}
}

func TestWhatCallsForAnotherTriage(t *testing.T) {
	decided, err := judged(t, n8n, labels()).Decide(Unattended(false))
	if err != nil {
		t.Fatal(err)
	}
	sentBack := all(labels(labelNeedsInfo), comment(robin, decided.Plan.Steps[1].(plan.Comment).Body))
	review := []pr.Review{{Comment: pr.Comment{Author: casey, Body: "All done."}}}
	for name, test := range map[string]struct {
		change change
		again  bool
	}{
		"nothing":                {all(), false},
		"someone else's comment": {comment(pr.Actor{Login: "alex"}, "Me too."), false},
		"another label":          {labels(labelNeedsInfo, "bug"), false},
		"a push":                 {func(facts *Facts) { facts.Pull.Head.SHA = "2" }, true},
		"the title":              {titled("fix: Handle carts"), true},
		"the body":               {body(summary), true},
		"the CLA":                {labels(labelNeedsInfo, "cla-signed"), true},
		"a comment":              {comment(casey, "Signed."), true},
		"a reply in a thread":    {thread("casey", "Done.", false), true},
		"a review":               {func(facts *Facts) { facts.Pull.Reviews = pr.Known(review) }, true},
		"being put on hold":      {labels(labelPending), true},
		"unread comments":        {func(facts *Facts) { spoil(&facts.Pull.Comments) }, true},
	} {
		facts, config := build(t, n8n, sentBack, test.change)
		if skipped := SkipReason(facts.Pull, config, Options{}, false); (skipped == nil) != test.again {
			t.Errorf("after %s: %+v", name, skipped)
		}
	}
}

// This marker is on pull requests. It must be read for as long as v1 is.
func TestAStoredMarkerIsRecalled(t *testing.T) {
	const stored = `<!-- pullgate:triage v1 {"digest":"5c1f0a7be2d94436","data":{"seen":"db4a1c362da38231","waived":["size"],"handed":["a"],"told":["b"]}} -->`
	facts, config := build(t, n8n, comment(robin, "Thank you.\n\n"+stored))
	want := savedState{Seen: fingerprint(facts.Pull, facts.Pull.Title, config.Triage), Waived: []Waiver{WaiveSize}, Handed: []string{"a"}, Told: []string{"b"}}
	if got := loadState(facts.Pull, config); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if facts, _ = build(t, n8n, comment(casey, stored)); loadState(facts.Pull, config).Waived != nil {
		t.Error("the contributor has waived a check")
	}
}

func TestConsent(t *testing.T) {
	slip := titled("fix: handle empty carts")
	twin := func(facts *Facts) { facts.Duplicates = pr.Known([]pr.Mention{{Number: 2}}) }
	yes, no := Reply{Choice: Apply}, Reply{}
	for name, test := range map[string]struct {
		change  change
		replies []Reply
		// want is the kinds of step, and then a part of the plan's JSON.
		want, holds string
	}{
		"skip":                   {all(), []Reply{no}, "", ""},
		"an edited comment":      {labels(), []Reply{{Apply, "Please sign."}}, "label comment label", "Please sign."},
		"retitle and hand over":  {slip, []Reply{yes, yes}, "label retitle comment label", labelComplete},
		"retitle and skip":       {slip, []Reply{yes, no}, "label retitle", labelInProgress},
		"keep the title":         {slip, []Reply{no, yes}, "label comment label", labelNeedsInfo},
		"an edit that is worse":  {slip, []Reply{{Apply, "carts"}, yes}, "label retitle comment label", labelNeedsInfo},
		"not only the title":     {all(slip, files(1, "packages/a.ts")), []Reply{yes}, "label comment label", labelTestsNeeded},
		"close a duplicate":      {twin, []Reply{yes}, "label comment close label", "#2 already covers"},
		"it is not a duplicate":  {twin, []Reply{no, yes}, "label comment label", "team:cats"},
		"leave it to a teammate": {twin, []Reply{{Choice: Hold}}, "label", labelPending},
	} {
		replies := slices.Clone(test.replies)
		result, err := judged(t, n8n, test.change).Decide(func(Question) (reply Reply, _ error) {
			reply, replies = replies[0], replies[1:]
			return reply, nil
		})
		var kinds []string
		for _, step := range result.Plan.Steps {
			kinds = append(kinds, step.Kind())
		}
		steps, _ := json.Marshal(result.Plan)
		if err != nil || len(replies) > 0 || strings.Join(kinds, " ") != test.want || !strings.Contains(string(steps), test.holds) {
			t.Errorf("%s: %s: %v", name, steps, err)
		}
	}
}
