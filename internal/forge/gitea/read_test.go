package gitea

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pullgate/internal/forge"
	"pullgate/internal/forge/forgetest"
	"pullgate/internal/forge/gitea/giteatest"
	"pullgate/internal/pr"
)

type (
	files  = giteatest.Files
	fields = giteatest.Object
)

func TestAConflictIsSeenRightAfterThePushThatCausesIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, files{"a.txt": "one\n"})
	pull := r.Open(giteatest.Pull{Files: files{"a.txt": "two\n"}})
	r.Commit("main", files{"a.txt": "three\n"})
	read := r.settled(r.client, pull)
	equal(t, "mergeability", known(t, read.Mergeability), pr.Mergeability{State: pr.MergeDirty, Conflicting: true})
	equal(t, "behind", known(t, read.BehindBy), 1)
}

func TestADraftIsNeverCalledAConflict(t *testing.T) {
	t.Parallel()
	r := newRig(t, files{"a.txt": "one\n"})
	apart, overlapping := r.Open(giteatest.Pull{Title: "WIP: Apart"}), r.Open(giteatest.Pull{Title: "WIP: Overlapping", Files: files{"a.txt": "two\n"}})
	r.Commit("main", files{"a.txt": "three\n"})
	equal(t, "apart", known(t, r.read(apart).Mergeability), pr.Mergeability{State: pr.MergeClean})
	merge, err := r.read(overlapping).Mergeability.Get()
	equal(t, "overlapping", merge, pr.Mergeability{State: pr.MergeDraft})
	wantError(t, err, "whether a draft has conflicts")
}

func TestFilesBelongToTheHeadThatWasJustPushed(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{By: giteatest.Outsider})
	pull.Push(files{"late.txt": "late\n"})
	read := r.settled(r.client, pull)
	equal(t, "head, fork and files", []any{read.Head.SHA, read.Fork, read.HeadRepo, len(known(t, read.Files))}, []any{pull.Head, true, "oscar/" + r.Name, 2})
}

func TestRefusalsThatNoOtherPartShowsAreNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{Files: files{"deploy/Keys.yml": "x\n"}})
	issue := r.Issue("Agree first", "")
	r.Call(giteatest.Admin, http.MethodPost, "/issues/1/dependencies", fields{"owner": giteatest.Org, "repo": r.Name, "index": issue}, nil)
	r.Protect(fields{"protected_file_patterns": "deploy/*.yml", "require_signed_commits": true})
	equal(t, "for a writer", known(t, r.read(pull).Mergeability).Reason, "it depends on #2, still open")
	equal(t, "for an administrator", known(t, r.readWith(r.as(giteatest.Admin), pull).Mergeability).Reason,
		"it depends on #2, still open; it changes protected files: deploy/Keys.yml; main takes only signed commits, and "+pr.Short(pull.Head)+" has no verified signature")
}

func TestARuleThatLetsOnlyOthersMergeBlocksAWriterButNotAReader(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{})
	r.Protect(fields{"enable_merge_whitelist": true, "merge_whitelist_usernames": []string{giteatest.Reviewer}})
	for who, want := range map[string]pr.MergeState{giteatest.Gate: pr.MergeBlocked, giteatest.Reviewer: pr.MergeClean, giteatest.Outsider: pr.MergeClean} {
		equal(t, who, known(t, r.readWith(r.as(who), pull).Mergeability).State, want)
	}
}

func TestAMergedPullRequestKeepsItsBaseAndBranch(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{Branch: "fix/total"})
	before := r.read(pull)
	r.Await("it merges", func() bool { return pull.Merge(giteatest.Gate) == nil })
	r.Call(giteatest.Admin, http.MethodDelete, "/branches/fix/total", nil, nil)
	after := r.read(pull)
	equal(t, "snapshot", []any{after.State, after.Head, after.BaseCommit(), known(t, after.Files)}, []any{pr.Merged, before.Head, before.BaseCommit(), known(t, before.Files)})
}

func TestReviewsPastAPageAreReadThoughDraftsHideAmongThem(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{})
	pull.Review(giteatest.Outsider, pending, fields{"path": "change-1.txt", "new_position": 1, "body": "Not yet said."})
	for range giteatest.PageSize {
		pull.Review(giteatest.Second, commented)
	}
	pull.Request(giteatest.Second)
	pull.Review(giteatest.Reviewer, rejected)
	read := r.read(pull)
	equal(t, "reviews and threads", []int{len(known(t, read.Reviews)), len(known(t, read.Threads))}, []int{giteatest.PageSize + 1, 0})
	equal(t, "decision", known(t, read.ReviewDecision), pr.DecisionChangesRequested)
	equal(t, "requests", known(t, read.Requests), []pr.Request{{Reviewer: pr.Actor{Login: giteatest.Second}}})
}

func TestTheTimelineIsReadPastPagesOfInlineComments(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	pull := r.Open(giteatest.Pull{})
	var comments []fields
	for i := range 2 * giteatest.PageSize {
		comments = append(comments, fields{"path": "change-1.txt", "new_position": 1 + i%2, "body": fmt.Sprint("Remark ", i)})
	}
	pull.Review(giteatest.Reviewer, commented, comments...)
	r.Label(giteatest.Reviewer, pull.Number, "late")
	read := r.read(pull)
	equal(t, "labellings", mapped(known(t, read.Labellings), func(added pr.Labelling) string { return added.Label + " by " + added.By.Login }), []string{"late by bob"})
	equal(t, "the comments on each line", mapped(known(t, read.Threads), func(thread pr.Thread) int { return len(thread.Comments) }), []int{giteatest.PageSize, giteatest.PageSize})
}

func TestAMemberOfAReadOnlyTeamIsNeverTakenForAWriter(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	var team struct{ ID int }
	reader := "reader-" + r.Name
	r.API(giteatest.Admin, http.MethodPost, "/admin/users", fields{"username": reader, "email": reader + "@example.com", "password": "loopback-only-9"}, nil)
	r.API(giteatest.Admin, http.MethodPost, "/orgs/acme/teams", fields{"name": reader, "permission": "read", "units": []string{"repo.code", "repo.pulls"}}, &team)
	r.API(giteatest.Admin, http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", team.ID, reader), nil, nil)
	r.API(giteatest.Admin, http.MethodPut, fmt.Sprintf("/teams/%d/repos/%s", team.ID, r.FullName()), nil, nil)

	role := func(client *Client, login string) pr.Fact[pr.Permission] {
		return client.PermissionOf(t.Context(), r.repo, pr.Actor{Login: login})
	}
	_, err := role(r.client, reader).Get()
	wantError(t, err, "administrator's token")
	equal(t, "a writer, for a writer", known(t, role(r.client, giteatest.Reviewer)), pr.Write)
	equal(t, "the reader, for an administrator", known(t, role(r.as(giteatest.Admin), reader)), pr.Read)
	equal(t, "a writer, for an administrator", known(t, role(r.as(giteatest.Admin), giteatest.Reviewer)), pr.Write)
}

func TestSearchTestsWhatGiteaWouldIgnore(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.Open(giteatest.Pull{Title: "WIP: First"})
	second := r.Open(giteatest.Pull{By: giteatest.Reviewer})
	r.Label(giteatest.Reviewer, second.Number, "needs review")
	search := func(query string) ([]int, error) {
		found, err := r.client.search(t.Context(), r.repo, query)
		return mapped(found, func(pull pr.Selector) int { return pull.Number }), err
	}
	for query, want := range map[string][]int{
		`label:"needs review"`: {2}, `-label:"needs review"`: {1}, "author:bob is:open": {2}, "author:@me": nil, "draft:true": {1}, "is:merged": nil,
		"repo:" + r.FullName() + " no:label": {1},
	} {
		equal(t, query, known(t, pr.Partial(search(query))), want)
	}
	_, err := search("milestone:next")
	wantError(t, err, `"milestone:next"`, "label:")
}

func TestAMissingScopeIsNamedAndLeavesTheRestKnown(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	read := r.readWith(connect(r.URL, r.ScopedToken(giteatest.Gate, "read:repository"), forge.Options{}), r.Open(giteatest.Pull{}))
	_, err := read.Comments.Get()
	wantError(t, err, "GITEA_TOKEN lacks the scope read:issue")
	_, err = read.Viewer.Get()
	wantError(t, err, "read:user")
	equal(t, "files", len(known(t, read.Files)), 1)
}

func TestAWrongAddressIsNamed(t *testing.T) {
	t.Parallel()
	answering := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	reply := func(status int, kind, text string) string {
		return answering(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			w.WriteHeader(status)
			fmt.Fprint(w, text)
		})
	}
	elsewhere := answering(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another server was followed") })
	gone := httptest.NewServer(nil)
	gone.Close()
	for want, address := range map[string]string{
		"HTML (status 200)":       reply(http.StatusOK, "text/html", "<h1>Sign in</h1>"),
		"HTML (status 404)":       reply(http.StatusNotFound, "text/html", "<h1>Not here</h1>"),
		"404 Not Found":           reply(http.StatusNotFound, "text/plain", "404 page not found"),
		"other than the expected": reply(http.StatusOK, "text/plain", "hello"),
		"a redirect to":           answering(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere, http.StatusFound) }),
		"no answer from Gitea":    gone.URL,
	} {
		client := connect(address, "token", forgetest.Options())
		batch := client.Read(t.Context(), pr.Repo{Owner: "acme", Name: "shop"}, []int{1}, forge.Want{Files: []string{".pullgate.yml"}})
		wantError(t, batch.Pulls[0].Err, want, "GITEA_URL")
		_, err := batch.Files.Get()
		wantError(t, err, want)
	}
}

func TestRequestsAreBounded(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.Open(giteatest.Pull{})
	r.Open(giteatest.Pull{})
	r.client.Read(t.Context(), r.repo, []int{1, 2, 3, 4, 5, 6}, forge.Want{Parts: forgetest.AllParts()})
	if sent := len(r.Requests()); sent < 2*maxRequests || r.Peak() > maxRequests {
		t.Errorf("%d requests, %d at once", sent, r.Peak())
	}
}

func TestAJobOfActionsIsKnownByItsStatus(t *testing.T) {
	client := connect("https://git.example/code", "token", forge.Options{})
	status := wireStatus{Context: "CI / test (linux) (pull_request)", Status: "pending", Description: "Has started running", URL: "/code/acme/shop/actions/runs/7/jobs/0"}
	check := client.check(status, "pending")
	equal(t, "job", []any{check.State, check.Run}, []any{pr.InProgress, pr.WorkflowRun{ID: 7, URL: "https://git.example/code/acme/shop/actions/runs/7", Workflow: "CI", Event: "pull_request"}})
	status.Creator = wireUser{ID: 4, Login: "oscar"}
	equal(t, "a person's imitation", client.check(status, "pending").Run, pr.WorkflowRun{})
	equal(t, "a warning that an older server minds", client.check(wireStatus{Status: "warning"}, "warning").State, pr.Failure)
}

func TestFrontMatterIsNoPartOfATemplate(t *testing.T) {
	equal(t, "with", withoutFrontMatter("---\r\nname: Fix\r\n---\r\n## Why\r\n"), "## Why\n")
	plain := strings.Join([]string{"## Why", "---", "## How", "---", ""}, "\n")
	equal(t, "without", withoutFrontMatter(plain), plain)
}
