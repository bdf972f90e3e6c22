package post_test

import (
	"os"
	"testing"

	"pullgate/internal/finding"
	"pullgate/internal/pr"
	"pullgate/internal/review"
	"pullgate/internal/review/post"
)

// The samples stand for pull requests that are still open. They are never regenerated.
func TestMarkersOfVersion1AreStillUnderstood(t *testing.T) {
	us := pr.Actor{Login: "github-actions", Bot: true}
	sample := func(name string) pr.Comment {
		return pr.Comment{Author: us, Body: string(must(os.ReadFile("testdata/v1/" + name + ".md")))}
	}
	repo := pr.Repo{Owner: "acme", Name: "shop"}
	pull := &pr.Snapshot{
		Repo: repo, Number: 1, Head: pr.Ref{SHA: "3d009e517bd7cbcba58d13a7a481c33e7d340c4f"}, Base: pr.Ref{Name: "main"},
		Viewer: pr.Known(us), Labels: pr.Known(pr.Labels{"ai:review-failed"}),
		Reviews:  pr.Known([]pr.Review{{Comment: sample("report-1")}, {Comment: sample("report-2")}}),
		Threads:  pr.Known([]pr.Thread{{ID: "thread", Comments: []pr.Comment{sample("finding")}}}),
		Comments: pr.Known([]pr.Comment{sample("conclusion")}),
		Issues:   pr.Known([]pr.Issue{{IssueRef: pr.IssueRef{Repo: repo, Number: 2}, Comments: pr.Known([]pr.Comment{sample("record")})}}),
	}
	config := configured(t, governance)
	prior := must(post.Recall(pull, config))

	want(t, "open", each(prior.Open, func(open finding.Finding) string { return string(open.Severity) + " " + open.Quote }),
		"high const value12 = 0;", "critical const value50 = 0;")
	want(t, "files, criteria", []int{len(prior.Reviewed), len(prior.Criteria)}, 2, 1)
	same := &review.Result{Complete: true, Judged: true, Findings: prior.Open, Criteria: prior.Criteria}
	want(t, "steps", must(post.Plan(same, pull, config, post.Options{})).Steps)
}
