package post_test

import (
	"os"
	"slices"
	"testing"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/review"
	"pullgate/internal/review/post"
)

func actions() pr.Actor { return pr.Actor{Login: "github-actions", Bot: true} }

// The samples stand for pull requests that are still open. They are never regenerated.
func sample(name string) pr.Comment {
	return pr.Comment{Author: actions(), Body: string(must(os.ReadFile("testdata/v1/" + name + ".md")))}
}

// sampled is the pull request of the samples that are not about its first reviews.
func sampled(reviews []pr.Review, comments ...string) *pr.Snapshot {
	return &pr.Snapshot{
		Repo: pr.Repo{Owner: "acme", Name: "shop"}, Number: 1, Head: pr.Ref{SHA: "0e1774c4e78051b9f175d45895e7c65793c02b3b"}, Base: pr.Ref{Name: "main"},
		Viewer: pr.Known(actions()), Labels: pr.Known(pr.Labels{}), Threads: pr.Known([]pr.Thread{}),
		Reviews: pr.Known(reviews), Comments: pr.Known(each(comments, sample)),
	}
}

func TestMarkersOfVersion1AreStillUnderstood(t *testing.T) {
	repo := pr.Repo{Owner: "acme", Name: "shop"}
	pull := &pr.Snapshot{
		Repo: repo, Number: 1, Head: pr.Ref{SHA: "3d009e517bd7cbcba58d13a7a481c33e7d340c4f"}, Base: pr.Ref{Name: "main"},
		Viewer: pr.Known(actions()), Labels: pr.Known(pr.Labels{"ai:review-failed"}),
		Reviews:  pr.Known([]pr.Review{{Comment: sample("report-1")}, {Comment: sample("report-2")}}),
		Threads:  pr.Known([]pr.Thread{{ID: "thread", Comments: []pr.Comment{sample("finding")}}}),
		Comments: pr.Known([]pr.Comment{sample("conclusion")}),
		Issues:   pr.Known([]pr.Issue{{IssueRef: pr.IssueRef{Repo: repo, Number: 2}, Comments: pr.Known([]pr.Comment{sample("record")})}}),
	}
	config := configured(t, governance)
	prior := must(post.ReadPrior(pull, config))

	want(t, "open", each(prior.Open, func(open finding.Finding) string { return string(open.Severity) + " " + open.Quote }),
		"high const value12 = 0;", "critical const value50 = 0;")
	want(t, "files, criteria", []int{len(prior.Reviewed), len(prior.Criteria)}, 2, 1)
	same := &review.Result{Complete: true, Judged: true, Findings: prior.Open, Criteria: prior.Criteria}
	want(t, "steps", must(post.Plan(same, pull, config, post.Options{})).Steps)
}

func TestContinuationsOfVersion1AreStillUnderstood(t *testing.T) {
	for _, name := range []string{"more", "more-1"} {
		want(t, name, lines(must(post.ReadPrior(sampled(nil, name), configured(t, ""))).Open), 53, 54)
	}
}

func TestAnEventAndAnEscalationOfVersion1AreNotRepeated(t *testing.T) {
	config := configured(t, "review: {comment_style: summary, decide: true}")
	// The summary is edited in place, which repeats nothing.
	posted := func(pull *pr.Snapshot, options post.Options) []string {
		same := &review.Result{Complete: true, Judged: true, Findings: must(post.ReadPrior(pull, config)).Open}
		kinds := each(must(post.Plan(same, pull, config, options)).Steps, plan.Step.Kind)
		return slices.DeleteFunc(kinds, func(kind string) bool { return kind == plan.Edit{}.Kind() })
	}
	want(t, "without the event", posted(sampled(nil, "summary"), post.Options{}), plan.Review{}.Kind())
	want(t, "with it", posted(sampled([]pr.Review{{Comment: sample("event")}}, "summary"), post.Options{}))

	capped := post.Options{Escalate: true, Round: 3}
	want(t, "without the escalation", posted(sampled(nil, "summary"), capped), plan.Comment{}.Kind())
	want(t, "with it", posted(sampled(nil, "summary", "escalation"), capped))
}
