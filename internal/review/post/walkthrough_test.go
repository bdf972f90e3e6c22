package post_test

import (
	"testing"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/finding"
	"pullgate/internal/review"
	"pullgate/internal/review/walkthrough"
)

func guided(summary string, groups ...string) edit {
	return func(result *review.Result) {
		result.Outline, result.Walkthrough = finding.Outline{Summary: summary}, walkthrough.Walkthrough{Summary: summary}
		for _, title := range groups {
			group := walkthrough.Group{Group: finding.Group{Title: title, Paths: []string{cart}}, Owners: []string{"@acme/web"}}
			result.Walkthrough.Groups = append(result.Walkthrough.Groups, group)
		}
	}
}

func TestAWalkthroughIsKeptCurrentAndNeverRepeated(t *testing.T) {
	for _, yaml := range []string{"", summary} {
		r := newRig(t, fake.TokenWrite, yaml)
		r.post(guided("Adds carts.", "The core"))
		r.push()
		r.post(guided("Adds carts and taxes.", "The core"))

		times(t, r.posted(), "The core", 1)
		times(t, r.posted(), "Adds carts.", 0)
		mentions(t, r.posted(), "Adds carts and taxes.", "`@acme/web`")
		want(t, "comments", []int{len(r.pull().Comments)}, 1)
		want(t, "remembered", []string{r.recall().Outline.Summary}, "Adds carts and taxes.")
	}
}

func TestASmallChangesSentenceAndARemarkAreSaidOnceWithNoThread(t *testing.T) {
	remarked := func(result *review.Result) {
		result.Remarks = []finding.Remark{{Path: cart, Line: 12, Quote: "value12", Claim: "Name it </details> for @bob."}}
	}
	r := newRig(t, fake.TokenWrite, governance)
	r.post(guided("Exports the values."), remarked)
	r.push()
	r.post(guided("Exports the values."), remarked)

	for phrase, count := range map[string]int{"Exports the values.": 1, "Name it": 1, "</details>": 1, "@bob": 0} {
		times(t, r.posted(), phrase, count)
	}
	want(t, "the first review", r.states()[:1], "APPROVED")
	want(t, "threads", r.resolved())
}
