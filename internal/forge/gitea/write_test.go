package gitea

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pullgate/internal/forge/gitea/giteatest"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

func (r *rig) review(pull *giteatest.Pull, event plan.Event) plan.Review {
	form := plan.Form{Event: event, Body: marked("Report."), Comments: []plan.Inline{{Path: pull.Branch + ".txt", Line: 1, Body: marked("Finding.")}}}
	comment := form
	comment.Event = plan.CommentOnly
	return plan.Review{On: r.ref(pull), Commit: pull.Head, Form: form, Fallbacks: []plan.Form{comment, {Body: marked("Plain.")}}}
}

func TestAWriterWithdrawsItsOwnObjectionSoThatGiteaMerges(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.Protect(fields{"block_on_rejected_reviews": true, "block_on_official_review_requests": true})
	pull := r.Open(giteatest.Pull{})
	r.apply(r.review(pull, plan.RequestChanges))
	read := r.settled(r.client, pull)
	wantError(t, pull.Merge(giteatest.Author), "requested changes")

	dismiss := plan.Dismiss{On: r.ref(pull), ID: known(t, read.Reviews)[0].ID, Message: "It is fixed."}
	r.apply(dismiss)
	writes := len(r.Writes())
	r.apply(dismiss)
	read = r.read(pull)
	equal(t, "writes of the second run", len(r.Writes())-writes, 0)
	equal(t, "state, requests and threads", []any{known(t, read.Reviews)[0].State, len(known(t, read.Requests)), len(known(t, read.Threads))}, []any{pr.Dismissed, 0, 1})
	equal(t, "Gitea's refusal", pull.Merge(giteatest.Author), nil)
}

func TestAnotherAccountsReviewIsDismissedOnlyByAnAdministrator(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{})
	pull.Review(giteatest.Reviewer, rejected)
	dismiss := plan.Dismiss{On: r.ref(pull), ID: known(t, r.read(pull).Reviews)[0].ID, Message: "It is fixed."}
	equal(t, "skipped", strings.Contains(r.apply(dismiss).Skipped, "administrator"), true)
	r.client = r.as(giteatest.Admin)
	r.apply(dismiss)
	equal(t, "state", known(t, r.read(pull).Reviews)[0].State, pr.Dismissed)
}

func TestAReviewMindsDrafts(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	draft := func(text string) *giteatest.Pull {
		pull := r.Open(giteatest.Pull{})
		pull.Call(giteatest.Gate, http.MethodPost, "/reviews", fields{"event": pending, "body": "Draft.", "comments": []fields{{"path": pull.Branch + ".txt", "new_position": 1, "body": text}}}, nil)
		r.apply(r.review(pull, plan.CommentOnly))
		return pull
	}
	counts := func(pull *giteatest.Pull) []int {
		read := r.read(pull)
		return []int{len(known(t, read.Reviews)), len(known(t, read.Threads)), len(known(t, read.Comments))}
	}
	equal(t, "reviews, threads and comments after our interrupted review", counts(draft(marked("Finding."))), []int{1, 1, 0})
	equal(t, "reviews, threads and comments beside a person's draft", counts(draft("A private thought.")), []int{0, 0, 1})
}

func TestAVerdictOnOnesOwnPullRequestBecomesAComment(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{By: giteatest.Gate})
	r.apply(r.review(pull, plan.Approve))
	read := r.read(pull)
	equal(t, "states", mapped(known(t, read.Reviews), func(review pr.Review) []any { return []any{review.State, review.Writer} }), [][]any{{pr.Commented, true}})
	equal(t, "threads", len(known(t, read.Threads)), 1)
}

func TestAnEditByAPersonVoidsOurMarkerAndIsRepaired(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{})
	say := func() []plan.Step {
		read := r.read(pull)
		return known(t, pr.Partial(plan.IdentityOf(read, nil))).Upsert(r.ref(pull), known(t, read.Comments), plan.Marker{Job: "test"}, "It is blocked.")
	}
	r.apply(say()[0])
	comment := known(t, r.read(pull).Comments)[0]
	r.Call(giteatest.Author, http.MethodPatch, fmt.Sprint("/issues/comments/", comment.ID), fields{"body": strings.Replace(comment.Body, "blocked", "fine", 1)}, nil)

	repair := say()
	equal(t, "the repair", mapped(repair, plan.Step.Kind), []string{"edit"})
	r.apply(repair[0])
	equal(t, "steps after our own edit", len(say()), 0)
}

func TestAQuotedKeywordClosesNoIssue(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	quoted, meant := r.Issue("Quoted", ""), r.Issue("Meant", "")
	pull := r.Open(giteatest.Pull{})
	quoting := marked(fmt.Sprintf("The code says that it fixes #%d and more.", quoted))
	r.apply(plan.Comment{On: r.ref(pull), Body: quoting})
	r.apply(r.review(pull, plan.CommentOnly))
	inline := known(t, r.read(pull).Threads)[0].Opening().ID
	r.apply(plan.EditInline{On: r.ref(pull), ID: inline, Body: quoting})
	var stored []struct{ Body string }
	pull.Call(giteatest.Admin, http.MethodGet, fmt.Sprintf("/reviews/%d/comments", known(t, r.read(pull).Reviews)[0].ID), nil, &stored)
	equal(t, "the edited keyword has a second space", strings.Contains(stored[0].Body, "fixes  #"), true)
	r.Comment(giteatest.Reviewer, pull.Number, fmt.Sprintf("It also fixes #%d and more.", meant))
	r.Await("it merges", func() bool { return pull.Merge(giteatest.Gate) == nil })
	for number, want := range map[int]string{quoted: "open", meant: "closed"} {
		var issue wireIssue
		r.Call(giteatest.Admin, http.MethodGet, fmt.Sprint("/issues/", number), nil, &issue)
		equal(t, issue.Title, issue.State, want)
	}
}

func TestABodyIsReadAsItWasWritten(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"fixes", "Closes:", " ", "  ", "#1", "a/b!2", "https://x/1", "\n", "```", "````", "word"})
	rapid.Check(t, func(t *rapid.T) {
		sent := body(marked(strings.Join(rapid.SliceOf(pieces).Draw(t, "words"), "")))
		var read body
		if encoded, err := json.Marshal(sent); err != nil || json.Unmarshal(encoded, &read) != nil || read != sent {
			t.Fatalf("%q was sent as %s and read as %q", sent, encoded, read)
		}
	})
}

func TestALabelOfTheOrganisationIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{})
	r.API(giteatest.Admin, http.MethodPost, "/orgs/acme/labels", fields{"name": strings.ToUpper(r.Name), "color": "#cccccc"}, nil)
	r.apply(plan.Label{On: r.ref(pull), Add: []string{r.Name}})
	equal(t, "labels", known(t, r.read(pull).Labels), pr.Labels{strings.ToUpper(r.Name)})
	r.apply(plan.Label{On: r.ref(pull), Remove: []string{r.Name}})
	equal(t, "labels left, and writes", []int{len(known(t, r.read(pull).Labels)), len(r.Writes())}, []int{0, 2})
}

func TestResolvingIsTriedUnlessTheVersionIsKnownToLackIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	resolve := plan.Resolve{On: r.ref(r.Open(giteatest.Pull{})), Thread: "1"}
	for version, writes := range map[string]int{"1.25.5": 0, "11.0.0+gitea-1.22.0": 1} {
		before := len(r.Writes())
		r.client = r.as(giteatest.Gate)
		_, _ = r.client.version.get(struct{}{}, func() (string, error) { return version, nil })
		equal(t, version, []any{strings.Contains(r.apply(resolve).Skipped, "no API to resolve"), len(r.Writes()) - before}, []any{true, writes})
	}
}
