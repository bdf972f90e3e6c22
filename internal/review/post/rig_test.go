package post_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/diff"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/finding"
	"pullgate/internal/forge"
	"pullgate/internal/forge/github"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/review"
	"pullgate/internal/review/post"
	"pullgate/internal/rules/ledger"
)

const (
	cart       = "src/cart.ts"
	governance = "extends: [governance]\n"
	summary    = "review: {comment_style: summary}\n"
)

// A rig posts reviews on pull request 1 of a fake GitHub. It changes lines 11
// to 30 of a file of 60, so that its diff shows lines 8 to 33, and closes issue 2.
type rig struct {
	t       *testing.T
	server  *fake.Server
	client  *github.Client
	config  *policy.Policy
	notes   bytes.Buffer
	options post.Options
}

func source(changedFrom, changedTo int) string {
	var text strings.Builder
	for line := 1; line <= 60; line++ {
		if changedFrom <= line && line <= changedTo {
			text.WriteString("export ")
		}
		fmt.Fprintf(&text, "const value%d = 0;\n", line)
	}
	return text.String()
}

func newRig(t *testing.T, token, yaml string, changes ...func(*fake.World)) *rig {
	t.Helper()
	world := fake.With(&fake.Pull{Number: 1, Files: []fake.File{{Path: cart, Content: source(11, 30)}}, Reviews: []fake.Review{}})
	world.Files, world.Issues = map[string]string{cart: source(0, 0)}, []*fake.Issue{{Number: 2}}
	for _, change := range changes {
		change(&world)
	}
	r := &rig{t: t, server: fake.Start(t, world), config: configured(t, yaml), options: post.Options{Now: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)}}
	address := must(url.Parse(r.server.URL + "/"))
	r.client = must(github.NewClient(
		github.Endpoint{Host: pr.DefaultHost, REST: address, GraphQL: address.JoinPath("graphql"), Token: token},
		forge.Options{Log: slog.New(slog.NewTextHandler(&r.notes, nil)), Sleep: func(context.Context, time.Duration) error { return nil }},
	))
	return r
}

func configured(t *testing.T, yaml string) *policy.Policy {
	t.Helper()
	config, err := policy.Load(policy.Sources{Config: &policy.File{Name: "test.yml", Text: yaml}})
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) read() *pr.Snapshot {
	ctx, repo := r.t.Context(), pr.Repo{Host: pr.DefaultHost, Owner: "acme", Name: "shop"}
	outcome := r.client.Read(ctx, repo, []int{1}, forge.Want{Parts: []forge.Part{
		forge.Viewer, forge.Files, forge.Rulesets, forge.Protection, forge.Checks, forge.Suites,
		forge.Reviews, forge.Requests, forge.Threads, forge.Comments, forge.Labels,
	}}).Pulls[0]
	pull := must(outcome.Pull, outcome.Err)
	pull.Issues = pr.Partial(r.client.Issues(ctx, []pr.IssueRef{{Repo: repo, Number: 2}}))
	pull.Permissions = map[string]pr.Fact[pr.Permission]{}
	for _, account := range ledger.RolesNeeded(pull, r.config) {
		pull.Permissions[account.String()] = r.client.PermissionOf(ctx, repo, account)
	}
	return pull
}

func (r *rig) recall() review.Prior { return must(post.ReadPrior(r.read(), r.config)) }

// An edit makes a result differ from a complete review that found nothing.
type edit func(*review.Result)

func found(findings ...finding.Finding) edit {
	return func(result *review.Result) { result.Findings = append(result.Findings, findings...) }
}

func fixed(findings ...finding.Finding) edit {
	return func(result *review.Result) { result.Fixed = findings }
}

func incomplete(result *review.Result) {
	result.Complete, result.Gaps = false, []string{"the budget ran out"}
}

func unjudged(result *review.Result) { result.Judged, result.Reviewed = false, nil }

func defect(line int, severity finding.Severity) finding.Finding {
	return finding.Finding{
		ID: plan.Digest(fmt.Sprint(line))[:12], Severity: severity, Lens: finding.Correctness, Path: cart, Line: line, Source: "model",
		Quote: fmt.Sprintf("const value%d = 0;", line), Claim: fmt.Sprintf("Claim Z%dZ.", line), Failure: fmt.Sprintf("Failure Y%dY.", line), Fix: "Count from one.",
	}
}

func (r *rig) result(pull *pr.Snapshot, edits ...edit) *review.Result {
	files := must(r.client.Patches(r.t.Context(), pull))
	result := &review.Result{Head: pull.Head.SHA, Complete: true, Judged: true, Change: diff.Change{Files: files}, Reviewed: map[string]string{}, Usage: review.Usage{Model: "test-model"}}
	for _, file := range files {
		result.Reviewed[file.Path] = file.Digest()
	}
	for _, apply := range edits {
		apply(result)
	}
	return result
}

func (r *rig) plan(edits ...edit) plan.Plan {
	pull := r.read()
	return must(post.Plan(r.result(pull, edits...), pull, r.config, r.options))
}

func (r *rig) apply(steps ...plan.Step) {
	r.t.Helper()
	for _, step := range steps {
		if verdict, ok := step.(plan.Conclusion); ok {
			step = verdict.Given(must(r.client.Reviews(r.t.Context(), verdict.Pull)))
		}
		receipt, err := r.client.Apply(r.t.Context(), step)
		fmt.Fprintln(&r.notes, receipt.URL)
		if receipt.Skipped != "" {
			fmt.Fprintf(&r.notes, "cannot %s, so a person has to: %s\n", step, receipt.Skipped)
		}
		if err != nil {
			r.t.Fatalf("cannot %s: %v", step, err)
		}
	}
}

// post posts a result, and checks that a second run would then have nothing to do.
func (r *rig) post(edits ...edit) {
	r.t.Helper()
	r.apply(r.plan(edits...).Steps...)
	r.wantNothing(edits...)
}

func (r *rig) wantNothing(edits ...edit) {
	r.t.Helper()
	if steps := r.plan(edits...).Steps; len(steps) > 0 {
		r.t.Fatalf("still to do: %v", steps)
	}
}

func (r *rig) update(change func(*fake.Pull)) {
	r.server.Update(func(world *fake.World) { change(world.Pull(1)) })
}

func (r *rig) push() {
	r.update(func(pull *fake.Pull) {
		pull.Files = append(pull.Files, fake.File{Path: fmt.Sprintf("src/more%d.ts", len(pull.Files)), Content: "export {};\n"})
	})
}

func (r *rig) pull() fake.Pull { return r.server.Pull(1) }

// issue returns the linked issue, without the comment that announces the pull request.
func (r *rig) issue() (issue fake.Issue) {
	r.server.View(func(world *fake.World) { issue = *world.Issue(2) })
	issue.Comments = slices.DeleteFunc(slices.Clone(issue.Comments), func(comment fake.Comment) bool { return strings.HasPrefix(comment.Body, "## PR Created") })
	return issue
}

func (r *rig) states() []string {
	return each(r.pull().Reviews, func(review fake.Review) string { return review.State })
}

func (r *rig) resolved() []bool {
	return each(r.pull().Threads, func(thread fake.Thread) bool { return thread.Resolved })
}

// posted returns every body on the pull request.
func (r *rig) posted() string {
	pull := r.pull()
	return strings.Join(slices.Concat(
		each(pull.Reviews, func(review fake.Review) string { return review.Body }),
		each(pull.Comments, func(comment fake.Comment) string { return comment.Body }),
		each(pull.Threads, func(thread fake.Thread) string { return thread.Comments[0].Body }),
	), "\n")
}

// refuse answers reviews that hold a text with a 422.
func (r *rig) refuse(holding, reason string) {
	r.server.Before(func(request fake.Request) *fake.Reply {
		if request.IsWrite() && strings.HasSuffix(request.Path, "/reviews") && strings.Contains(request.Body, holding) {
			return &fake.Reply{Status: 422, Body: `{"message":"Unprocessable Entity","errors":["` + reason + `"]}`}
		}
		return nil
	})
}

func each[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func lines(findings []finding.Finding) []int {
	return each(findings, func(found finding.Finding) int { return found.Line })
}

func want[T comparable](t *testing.T, what string, got []T, wanted ...T) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func mentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func times(t *testing.T, text, phrase string, count int) {
	t.Helper()
	if got := strings.Count(text, phrase); got != count {
		t.Errorf("%q appears %d times, want %d", phrase, got, count)
	}
}
