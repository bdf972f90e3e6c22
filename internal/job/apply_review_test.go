package job_test

import (
	"errors"
	"strings"
	"testing"

	"pullgate/internal/apply"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

func TestAReviewIsNotPostedOnAPullRequestThatChangesDuringItsPlan(t *testing.T) {
	push := func(pull *fake.Pull) { pull.Commits = append(pull.Commits, "One more") }
	approval := plan.Form{Event: plan.Approve, Body: "Fine."}
	for name, test := range map[string]struct {
		form   plan.Form
		change func(*fake.Pull)
	}{
		"an approval after a push":      {approval, push},
		"an approval after closing":     {approval, func(pull *fake.Pull) { pull.State = "CLOSED" }},
		"a refused anchor after a push": {plan.Form{Event: plan.CommentOnly, Body: "One.", Comments: []plan.Inline{{Path: "gone.go", Line: 1, Body: "Here."}}}, push},
	} {
		t.Run(name, func(t *testing.T) {
			server := fake.Start(t, fake.With(&fake.Pull{Reviews: []fake.Review{}}))
			runner, _ := runnerOn(t, server)
			server.After(func(request fake.Request) *fake.Reply {
				if request.IsWrite() && strings.HasSuffix(request.Path, "/comments") {
					server.Update(func(world *fake.World) { test.change(world.Pull(1)) })
				}
				return nil
			})
			on, head := pr.IssueRef{Repo: pr.Repo{Host: pr.DefaultHost, Owner: "acme", Name: "shop"}, Number: 1}, server.Pull(1).HeadOID
			_, err := apply.Plan(t.Context(), runner, plan.Plan{Pull: on, Head: head, State: pr.Open, Steps: []plan.Step{
				plan.Comment{On: on, Body: "First."},
				plan.Review{On: on, Commit: head, Form: test.form, Fallbacks: []plan.Form{{Event: plan.CommentOnly, Body: "Plainer."}}},
			}})
			if pull := server.Pull(1); !errors.Is(err, apply.ErrStale) || len(pull.Comments) != 1 || len(pull.Reviews) > 0 {
				t.Errorf("got %v, %d comments and %d reviews", err, len(pull.Comments), len(pull.Reviews))
			}
		})
	}
}

func TestARefusedLabelOrResolutionNamesItsPermission(t *testing.T) {
	world := fake.With(&fake.Pull{Threads: []fake.Thread{{}}})
	world.Tokens = map[string]fake.Token{fake.TokenWrite: {NoIssues: true, NoContents: true}}
	server := fake.Start(t, world)
	runner, _ := runnerOn(t, server)
	on := pr.IssueRef{Repo: pr.Repo{Host: pr.DefaultHost, Owner: "acme", Name: "shop"}, Number: 1}
	read, err := runner.Again(t.Context(), on, []forge.Part{forge.Threads})
	if err != nil {
		t.Fatal(err)
	}
	threads, _ := read.Snapshot.Threads.Get()
	receipts, err := apply.Plan(t.Context(), runner, plan.Plan{Pull: on, Head: read.Snapshot.Head.SHA, State: pr.Open, Steps: []plan.Step{
		plan.Resolve{On: on, Thread: threads[0].ID}, plan.Label{On: on, Add: []string{"new"}},
	}})
	if err == nil || !strings.Contains(err.Error(), "`issues: write`") || len(receipts) != 1 || !strings.Contains(receipts[0].Skipped, "`contents: write`") {
		t.Errorf("got %v and %v", receipts, err)
	}
}
