package github_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

func guarded(rules github.Rules, pull *github.Pull) github.World {
	world := github.With(pull)
	world.Protection = github.Protection{Ruleset: &rules, Classic: &rules}
	return world
}

func checks(fields string) string {
	return inPull(`commits(last:1){nodes{commit{statusCheckRollup{contexts(first:9){nodes{` + fields + `}}}}}}`)
}

func TestQueries(t *testing.T) {
	faulty := func(faults github.Faults) github.World { return github.World{Faults: faults} }
	pinned := github.Rules{Checks: []github.RequiredCheck{{Name: "build", App: "github-actions"}}}
	team := github.With(&github.Pull{Requested: []string{"acme/core"}})
	teamQuery := inPull(`reviewRequests(first:9){nodes{requestedReviewer{...on Team{combinedSlug}}}}`)
	tests := []struct {
		name         string
		world        github.World
		token, query string
		want         string
	}{
		{name: "the default is ready", query: inPull(`isDraft mergeable mergeStateStatus additions reviews(first:9){nodes{state}}`),
			want: `{"isDraft":false,"mergeable":"MERGEABLE","mergeStateStatus":"CLEAN","additions":4,"reviews":{"nodes":[{"state":"APPROVED"}]}}`},
		{name: "a missing required check blocks", world: guarded(pinned, &github.Pull{Checks: []github.Check{{App: "other"}}}),
			query: inPull(`mergeStateStatus`), want: `"BLOCKED"`},
		{name: "an optional failure is unstable", world: guarded(pinned, &github.Pull{Statuses: []github.Status{{Context: "x", State: "ERROR"}}}),
			query: inPull(`mergeStateStatus`), want: `"UNSTABLE"`},
		{name: "a stranger's approval does not count",
			world: guarded(github.Rules{Approvals: 1}, &github.Pull{Author: "eve", Fork: "eve", Reviews: []github.Review{{Author: "eve"}}}),
			query: inPull(`reviewDecision latestOpinionatedReviews(first:9,writersOnly:true){totalCount}`),
			want:  `"REVIEW_REQUIRED","latestOpinionatedReviews":{"totalCount":0}`},
		{name: "a comment hides a verdict only in latestReviews",
			world: github.With(&github.Pull{Reviews: []github.Review{{State: "CHANGES_REQUESTED"}, {State: "COMMENTED"}}}),
			query: inPull(`a:latestReviews(first:9){nodes{state}} b:latestOpinionatedReviews(first:9){nodes{state}}`),
			want:  `"a":{"nodes":[{"state":"COMMENTED"}]},"b":{"nodes":[{"state":"CHANGES_REQUESTED"}]}`},
		{name: "a fork is behind by its pull ref", world: github.With(&github.Pull{Fork: "eve", BehindBy: 70}),
			query: inPull(`baseRef{a:compare(headRef:"refs/pull/1/head"){behindBy} b:compare(headRef:"feature-1"){behindBy}}`),
			want:  `"a":{"behindBy":70},"b":null`},
		{name: "no checks give no rollup", world: github.With(&github.Pull{Checks: []github.Check{}}), query: checks(`__typename`),
			want: `"statusCheckRollup":null`},
		{name: "a check knows that it is required", world: guarded(pinned, &github.Pull{}),
			query: checks(`...on CheckRun{isRequired(pullRequestNumber:1)}`), want: `"isRequired":true`},
		{name: "bots and ghosts", world: github.With(&github.Pull{Author: github.Ghost, Comments: []github.Comment{{Author: "cubic[bot]"}}}),
			query: inPull(`author{login} comments(first:9){nodes{author{__typename login}}}`),
			want:  `"author":null,"comments":{"nodes":[{"author":{"__typename":"Bot","login":"cubic"}}]}`},
		{name: "binary and absent files", world: github.World{Repo: github.Repo{Files: map[string]string{"a/b": "\x00"}}},
			query: inRepo(`a:object(expression:"HEAD:a/b"){...on Blob{text isBinary}} b:object(expression:"main:c"){oid}`),
			want:  `{"data":{"repository":{"a":{"text":null,"isBinary":true},"b":null}}}`},
		{name: "search", world: github.With(&github.Pull{Labels: []string{"needs work"}}, &github.Pull{}),
			query: `{search(type:ISSUE,first:9,query:"repo:acme/shop is:pr -label:\"needs work\" discount"){issueCount nodes{...on PullRequest{number}}}}`,
			want:  `{"issueCount":1,"nodes":[{"number":2}]}`},
		{name: "an absent pull request", query: inRepo(`pullRequest(number:9){title}`),
			want: `"pullRequest":null}},"errors":[{"type":"NOT_FOUND","path":["repository","pullRequest"]`},

		{name: "a page needs a size", query: inPull(`labels{nodes{name}}`), want: `{"errors":[{"type":"MISSING_PAGINATION_BOUNDARIES"`},
		{name: "a page holds 100", query: inPull(`labels(first:101){nodes{name}}`), want: `{"errors":[{"type":"EXCESSIVE_PAGINATION"`},
		{name: "too many nodes", want: `"MAX_NODE_LIMIT_EXCEEDED"`,
			query: inRepo(`pullRequests(first:100){nodes{reviewThreads(first:100){nodes{comments(first:50){nodes{id}}}}}}`)},

		{name: "an app has no permission to show", token: github.TokenActions, query: `{viewer{login} repository(owner:"acme",name:"shop"){viewerPermission}}`,
			want: `{"viewer":{"login":"github-actions[bot]"},"repository":{"viewerPermission":null}}`},
		{name: "an app may not see protection", token: github.TokenApp, query: inPull(`baseRef{branchProtectionRule{pattern}}`),
			want: `"type":"FORBIDDEN","path":["repository","pullRequest","baseRef","branchProtectionRule"]`},
		{name: "a writer sees only reduced protection", world: guarded(pinned, &github.Pull{}),
			query: inPull(`baseRef{branchProtectionRule{pattern} refUpdateRule{requiredStatusCheckContexts}}`),
			want:  `{"branchProtectionRule":null,"refUpdateRule":{"requiredStatusCheckContexts":["build"]}}`},
		{name: "an admin sees the pinned app", world: guarded(pinned, &github.Pull{}), token: github.TokenAdmin,
			query: inPull(`baseRef{branchProtectionRule{requiredStatusChecks{app{databaseId}}}}`), want: `{"databaseId":15368}`},
		{name: "teams", world: team, query: teamQuery, want: `"acme/core"`},
		{name: "teams need read:org", world: team, token: github.TokenNoReadOrg, query: teamQuery, want: `{"errors":[{"type":"INSUFFICIENT_SCOPES"`},
		{name: "a fine-grained token has no checks", token: github.TokenFineGrained, query: checks(`__typename`), want: `"nodes":[null]`},
		{name: "workflow runs need a permission", token: github.TokenNoActions, query: checks(`...on CheckRun{checkSuite{workflowRun{event}}}`),
			want: `"checkSuite","workflowRun"],"extensions"`},

		{name: "an older server", world: faulty(github.Faults{Missing: []string{"PullRequest.isInMergeQueue"}}), query: inPull(`isInMergeQueue`),
			want: `{"errors":[{"path":["query","repository","pullRequest","isInMergeQueue"],"extensions":{"code":"undefinedField"`},
		{name: "a non-null field takes its parent along", world: faulty(github.Faults{Broken: []string{"PullRequest.reviewThreads"}}),
			query: inPull(`title reviewThreads(first:1){totalCount}`), want: `{"data":{"repository":{"pullRequest":null}}`},
		{name: "a null node", world: faulty(github.Faults{NullNodes: []string{"PullRequest.reviews"}}),
			query: inPull(`reviews(first:9){nodes{state}}`), want: `{"nodes":[null]}`},
		{name: "the primary limit is a 200", world: faulty(github.Faults{PrimaryLimit: 1}), query: inPull(`title`), want: `"RATE_LIMITED"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			ask(t, github.Start(t, test.world), cmp.Or(test.token, github.TokenWrite), test.query).expect(t, http.StatusOK, test.want)
		})
	}
}

func TestMergeabilityIsUnknownAtFirst(t *testing.T) {
	server := github.Start(t, github.With(&github.Pull{UnknownFor: 1}))
	for _, want := range []string{`"UNKNOWN","mergeStateStatus":"UNKNOWN"`, `"MERGEABLE","mergeStateStatus":"CLEAN"`} {
		ask(t, server, github.TokenRead, inPull(`mergeable mergeStateStatus`)).expect(t, http.StatusOK, want)
	}
}

func TestResolvingAThreadNeedsWriteAccess(t *testing.T) {
	server := github.Start(t, github.With(&github.Pull{Threads: []github.Thread{{ID: 7}}}))
	const id = "PullRequestReviewThread acme/shop 7"
	ask(t, server, github.TokenRead, inPull(`reviewThreads(first:1){nodes{id}}`)).expect(t, http.StatusOK, id)
	const mutation = `mutation{resolveReviewThread(input:{threadId:"` + id + `"}){thread{isResolved}}}`
	ask(t, server, github.TokenRead, mutation).expect(t, http.StatusOK, `"FORBIDDEN"`)
	ask(t, server, github.TokenWrite, mutation).expect(t, http.StatusOK, `"isResolved":true`)
	ask(t, server, github.TokenRead, `{node(id:"`+id+`"){...on PullRequestReviewThread{resolvedBy{login}}}}`).expect(t, http.StatusOK, `"maya"`)
}

func batch(size int) string {
	var fields strings.Builder
	for number := range size {
		fmt.Fprintf(&fields, `p%d:pullRequest(number:%[1]d){...Pull}`, number+1)
	}
	return inRepo(fields.String()) + `fragment Pull on PullRequest{title mergeStateStatus reviews(first:100){nodes{state author{login}}}
		commits(last:1){nodes{commit{statusCheckRollup{contexts(first:100){nodes{...on CheckRun{name conclusion}}}}}}}}`
}

func crowd(size int) github.World {
	pulls := make([]*github.Pull, size)
	for i := range pulls {
		pulls[i] = &github.Pull{}
	}
	return github.With(pulls...)
}

func TestLargeBatchesTimeOut(t *testing.T) {
	world := crowd(3)
	world.Faults.MaxBatch = 2
	server := github.Start(t, world)
	ask(t, server, github.TokenRead, batch(3)).expect(t, http.StatusBadGateway, "timeout")
	ask(t, server, github.TokenRead, batch(2)).expect(t, http.StatusOK, `"p2":{"title"`)
}

func BenchmarkStartWithAThousandPulls(b *testing.B) {
	for b.Loop() {
		github.Start(b, crowd(1000))
	}
}

func BenchmarkBatchOfTen(b *testing.B) {
	server, query := github.Start(b, crowd(1000)), batch(10)
	for b.Loop() {
		ask(b, server, github.TokenRead, query)
	}
}
