package github_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

const shop = "/repos/acme/shop"

// busyWorld has something for every endpoint. Pull request 1 changes lines 2
// and 20 of a file, which gives two hunks.
func busyWorld() github.World {
	var before strings.Builder
	for line := range 20 {
		fmt.Fprintf(&before, "line %d\n", line+1)
	}
	after := strings.NewReplacer("line 2\n", "two\n", "line 20\n", "twenty\n").Replace(before.String())
	world := github.With(
		&github.Pull{
			Files:  []github.File{{Path: "a b/é.txt", Content: after}, {Path: "new.md", OldPath: "old.md"}},
			Labels: []string{"area/cart"}, Comments: []github.Comment{{ID: 5}}, Reviews: []github.Review{{ID: 6}}, Alerts: []github.Alert{{}},
			BehindBy: 3,
		},
		&github.Pull{Author: "maya", Files: []github.File{{Path: "big", Additions: 20_001}}},
	)
	world.Files = map[string]string{"a b/é.txt": before.String(), "old.md": "hello\n"}
	world.Issues = []*github.Issue{{}}
	world.Protection.Ruleset = &github.Rules{
		Approvals: 1, MergeQueue: true, RestrictUpdates: true, Checks: []github.RequiredCheck{{Name: "build", App: "github-actions"}, {Name: "lint"}},
	}
	return world
}

func TestREST(t *testing.T) {
	inline := func(anchor string) string {
		return `{"event":"COMMENT","body":"Hm.","comments":[{"path":"a b/é.txt","body":"Why?",` + anchor + `}]}`
	}
	const reviews = "POST " + shop + "/pulls/1/reviews"
	tests := []struct {
		token, line, body string
		status            int
		want              string
	}{
		{"", "GET /user", "", 200, `"login":"maya"`},
		{"", "GET /api/v3/user", "", 200, `"login":"maya"`},
		{github.TokenApp, "GET /user", "", 403, "by integration"},
		{github.TokenBad, "GET /user", "", 401, "Bad credentials"},
		{"", "GET /repos/acme/none/pulls/1", "", 404, "Not Found"},
		{"", "GET " + shop + "/pulls/3", "", 404, "Not Found"},
		{"", "GET " + shop + "/collaborators/bob/permission", "", 200, `"permission":"write"`},
		{"", "GET " + shop + "/rules/branches/main", "", 200, `[{"context":"build","integration_id":15368},{"context":"lint"}]`},
		{"", "GET " + shop + "/rules/branches/release/1", "", 200, `[]`},
		{"", "GET " + shop + "/code-scanning/alerts?ref=refs/pull/1/merge&state=open", "", 200, `"security_severity_level":"high"`},
		{"", "GET " + shop + "/contents/old.md", "", 200, `"content":"aGVsbG8K"`},
		{"", "GET " + shop + "/contents/a%20b", "", 200, `"name":"é.txt"`},
		{"", "GET " + shop + "/contents/a%20b/é.txt?ref=feature-1 raw", "", 200, "twenty\n"},
		{"", "GET " + shop + "/git/blobs/ce013625030ba8dba906f756967f9e9ca394464a", "", 200, `"content":"aGVsbG8K"`},
		{"", "GET " + shop + "/pulls/1", "", 200, `"mergeable_state":"blocked"`},
		{"", "GET " + shop + "/pulls/1 diff", "", 200, "-line 2\n+two\n"},
		{"", "GET " + shop + "/pulls/2 diff", "", 406, `"too_large"`},
		{"", "GET " + shop + "/pulls/1/files?per_page=1&page=2", "", 200, `"previous_filename":"old.md"`},
		{"", "GET " + shop + "/compare/main...feature-1", "", 200, `"behind_by":3`},
		{"", "GET " + shop + "/pulls/1/reviews", "", 200, `"APPROVED"`},
		{"", "GET " + shop + "/issues/1/comments", "", 200, `"id":5`},

		{"", "POST " + shop + "/issues/1/comments", `{"body":"` + strings.Repeat("é", 65_536) + `"}`, 201, `"login":"maya"`},
		{"", "POST " + shop + "/issues/1/comments", `{"body":"` + strings.Repeat("x", 65_537) + `"}`, 422, "too long"},
		{github.TokenReadOnly, "POST " + shop + "/issues/1/comments", `{"body":"Hi"}`, 403, "by integration"},
		{"", "PATCH " + shop + "/issues/comments/5", `{"body":"Hi"}`, 200, `"body":"Hi"`},
		{github.TokenRead, "PATCH " + shop + "/issues/comments/5", `{"body":"Hi"}`, 403, "not accessible"},
		{"", "POST " + shop + "/labels", `{"name":"bug"}`, 201, `"bug"`},
		{"", "POST " + shop + "/labels", `{"name":"Area/Cart"}`, 422, "already_exists"},
		{"", "POST " + shop + "/issues/1/labels", `["bug"]`, 200, `"bug"`},
		{"", "DELETE " + shop + "/issues/1/labels/area%2Fcart", "", 200, `[]`},
		{"", "DELETE " + shop + "/issues/1/labels/bug", "", 404, "does not exist"},
		{"", "PATCH " + shop + "/issues/3", `{"state":"closed"}`, 200, `"state":"closed"`},
		{"", "PATCH " + shop + "/pulls/1", `{"title":"Better"}`, 200, `"title":"Better"`},
		{"", "POST " + shop + "/statuses/HEAD_OID", `{"state":"success"}`, 201, `"context":"default"`},
		{"", "POST " + shop + "/statuses/HEAD_OID", `{"state":"success","description":"` + strings.Repeat("x", 141) + `"}`, 422, "140"},
		{"", "PUT " + shop + "/pulls/1/reviews/6/dismissals", `{"message":"Old."}`, 200, `"DISMISSED"`},
		{"", "POST " + shop + "/pulls/1/requested_reviewers", `{"reviewers":["carol"]}`, 201, `"carol"`},
		{"", "POST " + shop + "/pulls/1/requested_reviewers", `{"reviewers":["alice"]}`, 422, "author"},

		{"", reviews, inline(`"start_line":1,"line":5`), 200, `"COMMENTED"`},
		{"", reviews, inline(`"line":20,"side":"LEFT"`), 200, `"COMMENTED"`},
		{"", reviews, inline(`"line":6`), 422, "line must be part of the diff"},
		{"", reviews, inline(`"start_line":2,"line":20`), 422, "same hunk"},
		{"", reviews, `{}`, 200, `"PENDING"`},
		{"", "POST " + shop + "/pulls/2/reviews", `{"event":"APPROVE"}`, 422, "your own pull request"},
		{github.TokenActions, reviews, `{"event":"APPROVE"}`, 422, "not permitted to approve"},
	}
	for _, test := range tests {
		t.Run(fmt.Sprint(test.line, " ", test.status), func(t *testing.T) {
			server := github.Start(t, busyWorld())
			line := strings.ReplaceAll(test.line, "HEAD_OID", server.Pull(1).HeadOID)
			send(t, server, cmp.Or(test.token, github.TokenWrite), line, test.body).expect(t, test.status, test.want)
		})
	}
}

func TestWritesShowInGraphQL(t *testing.T) {
	server := github.Start(t, busyWorld())
	for line, body := range map[string]string{
		"POST " + shop + "/issues/1/labels":                    `{"labels":["bug"]}`,
		"PATCH " + shop + "/issues/comments/5":                 `{"body":"Edited"}`,
		"POST " + shop + "/statuses/" + server.Pull(1).HeadOID: `{"state":"pending","context":"gate"}`,
		"POST " + shop + "/pulls/1/reviews":                    `{"event":"REQUEST_CHANGES","body":"No.","comments":[{"path":"a b/é.txt","line":2,"body":"Why?"}]}`,
	} {
		send(t, server, github.TokenApp, line, body)
	}
	ask(t, server, github.TokenRead, inPull(`reviewDecision comments(first:9){nodes{editor{login}}}
		timelineItems(last:1,itemTypes:[LABELED_EVENT]){nodes{...on LabeledEvent{label{name}}}}
		reviewThreads(first:9){nodes{line comments(first:1){nodes{pullRequestReview{body}}}}}`)).
		expect(t, http.StatusOK, `"CHANGES_REQUESTED"`, `"editor":{"login":"pullgate"}`, `{"name":"bug"}`, `"line":2`, `{"body":"No."}`)

	statuses := checks(`...on StatusContext{context}`)
	ask(t, server, github.TokenRead, statuses).expect(t, http.StatusOK, `[{},{"context":"gate"}]`)
	server.Update(func(world *github.World) { world.Pull(1).Commits = append(world.Pull(1).Commits, "Push") })
	ask(t, server, github.TokenRead, statuses).expect(t, http.StatusOK, `[{}]`)
}

func TestListsLinkToTheNextPage(t *testing.T) {
	server := github.Start(t, github.With(&github.Pull{Comments: make([]github.Comment, 31)}))
	for page, hasNext := range map[string]bool{"1": true, "2": false} {
		link := send(t, server, github.TokenRead, "GET "+shop+"/issues/1/comments?page="+page, "").header.Get("Link")
		if strings.Contains(link, `page=2>; rel="next"`) != hasNext {
			t.Errorf("page %s has Link %q", page, link)
		}
	}
}
