package github

import (
	"fmt"
	"strings"
	"testing"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

func busyWorld() fake.World {
	world := fake.With(&fake.Pull{Requested: []string{"acme/core"}, Threads: []fake.Thread{{}}, Comments: []fake.Comment{{}}})
	world.Protection.Ruleset = &fake.Rules{Approvals: 2, Checks: []fake.RequiredCheck{{Name: "build", App: "github-actions"}}}
	return world
}

func TestARefusalCostsOnlyItsSectionAndIsRemembered(t *testing.T) {
	forbidden := func(fields ...string) fake.Faults { return fake.Faults{Forbidden: fields} }
	missing := func(fields ...string) fake.Faults { return fake.Faults{Missing: fields} }
	tests := []struct {
		name, token string
		faults      fake.Faults
		unknown     []forge.Part
	}{
		{"a non-null field", fake.TokenWrite, forbidden("PullRequest.reviewThreads"), []forge.Part{forge.Threads}},
		{"two of them", fake.TokenWrite, forbidden("PullRequest.isDraft", "PullRequest.comments"), []forge.Part{forge.Draft, forge.Comments}},
		{"a nullable field", fake.TokenWrite, forbidden("PullRequest.reviewDecision"), []forge.Part{forge.Decision}},
		{"a null that would mean no checks", fake.TokenWrite, forbidden("Commit.statusCheckRollup"), []forge.Part{forge.Checks}},
		{"a non-null field of the repository", fake.TokenWrite, forbidden("Repository.squashMergeAllowed"), []forge.Part{forge.MergeOptions}},
		{"a non-null field of the root", fake.TokenWrite, forbidden("Query.viewer"), []forge.Part{forge.Viewer}},
		// As in github.com/kurone-kito/jsonresume-types/issues/89: unreadable is not unprotected.
		{"classic protection", fake.TokenWrite, forbidden("Ref.refUpdateRule"), []forge.Part{forge.Protection}},
		{"no read:org", fake.TokenNoReadOrg, fake.Faults{}, nil},
		{"no actions:read", fake.TokenNoActions, fake.Faults{}, nil},
		{"no checks:read", fake.TokenFineGrained, fake.Faults{}, []forge.Part{forge.Checks, forge.Suites}},
		{"a server without newer fields", fake.TokenWrite, missing("PullRequestReviewComment.copilotCodeReviewSeverity", "PullRequestReview.isMinimized"), nil},
		{"a server without merge queues", fake.TokenWrite, missing("PullRequest.isMergeQueueEnabled", "PullRequest.mergeQueueEntry"), nil},
		{"a server without compare", fake.TokenWrite, missing("Ref.compare"), []forge.Part{forge.Behind}},
		{"a null node", fake.TokenWrite, fake.Faults{NullNodes: []string{"PullRequest.reviews"}}, []forge.Part{forge.Reviews}},
		{"a null node in a thread", fake.TokenWrite, fake.Faults{NullNodes: []string{"PullRequestReviewThread.comments"}}, []forge.Part{forge.Threads}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			world := busyWorld()
			world.Faults = test.faults
			r := newRig(t, world, test.token)
			wantUnknown(t, r.pull(), test.unknown...)
			first := r.sent()
			wantUnknown(t, r.pull(), test.unknown...)
			r.wantSent(first + 1)
		})
	}
}

func TestAPassingErrorIsNotRemembered(t *testing.T) {
	r := newRig(t, fake.With(&fake.Pull{Broken: []string{"comments"}}, &fake.Pull{}, &fake.Pull{Broken: []string{"title"}}), fake.TokenWrite)
	outcomes := r.read(1, 2, 3, 4)
	wantUnknown(t, outcomes[0].Pull, forge.Comments)
	wantUnknown(t, outcomes[1].Pull)
	if outcomes[2].Err == nil || outcomes[3].Err == nil {
		t.Errorf("a broken and an absent pull request gave %+v", outcomes[2:])
	}
	r.server.Update(func(world *fake.World) { world.Pull(1).Broken = nil })
	wantUnknown(t, r.pull())
}

func TestAnErrorWithNoPathIsTracedToItsSection(t *testing.T) {
	const problem = `"errors":[{"message":"Something went wrong while executing your query."}]`
	for name, data := range map[string]string{
		"with no data": `null`,
		// Taken at its word, this says that the commit has no checks.
		"beside a null": `{"repository":{"pull1":{"headRefOid":"HEAD","state":"OPEN",
			"checks":{"nodes":[{"commit":{"oid":"HEAD","statusCheckRollup":null}}]}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, busyWorld(), fake.TokenWrite)
			body := fmt.Sprintf(`{"data":%s,%s}`, strings.ReplaceAll(data, "HEAD", r.server.Pull(1).HeadOID), problem)
			r.server.Before(func(request fake.Request) *fake.Reply {
				if strings.Contains(request.Body, "statusCheckRollup") {
					return &fake.Reply{Body: body}
				}
				return nil
			})
			wantUnknown(t, r.pull(), forge.Checks)
		})
	}
}

func TestRulesetsFallBackOnREST(t *testing.T) {
	for _, faults := range []fake.Faults{{Broken: []string{"Ref.rules"}}, {Missing: []string{"Ref.rules"}}} {
		world := busyWorld()
		world.Faults = faults
		rules := known(t, newRig(t, world, fake.TokenWrite).pull().Rulesets)
		want := pr.RequiredCheck{Name: "build", AppID: int64(fake.AppID("github-actions"))}
		if rules.Approvals != 2 || len(rules.Checks) != 1 || rules.Checks[0] != want {
			t.Errorf("%+v: read %+v", faults, rules)
		}
	}
}

func TestRulesetsAreAbsentOnlyIfNeitherAPIKnowsThem(t *testing.T) {
	tests := []struct {
		faults  fake.Faults
		status  int
		unknown []forge.Part
	}{
		{fake.Faults{Missing: []string{"Ref.rules"}}, 404, nil},
		{fake.Faults{Missing: []string{"Ref.rules"}}, 403, []forge.Part{forge.Rulesets}},
		{fake.Faults{Forbidden: []string{"Ref.rules"}}, 404, []forge.Part{forge.Rulesets}},
	}
	for _, test := range tests {
		r := newRig(t, fake.World{Faults: test.faults}, fake.TokenWrite)
		r.server.Before(func(request fake.Request) *fake.Reply {
			if request.IsGraphQL() {
				return nil
			}
			return &fake.Reply{Status: test.status, Body: `{"message":"No."}`}
		})
		wantUnknown(t, r.pull(), test.unknown...)
	}
}

// As in github.com/kurone-kito/jsonresume-types/issues/89.
func TestARepositoryWithOnlyRulesetsIsKnownToLackClassicProtection(t *testing.T) {
	for _, token := range []string{fake.TokenAdmin, fake.TokenRead, fake.TokenApp} {
		if rules, err := newRig(t, busyWorld(), token).pull().Rules(); err != nil || rules.Approvals != 2 {
			t.Errorf("%s: read %+v: %v", token, rules, err)
		}
	}
}

func TestAFileIsAbsentOnlyWithoutAnError(t *testing.T) {
	for _, body := range []string{
		`{"data":{"repository":{"file0":null}},"errors":[{"message":"No.","path":["repository","file0"]}]}`,
		`{"data":{"repository":{"file0":null}},"errors":[{"message":"No."}]}`,
		`{"data":{"repository":{}}}`,
		`{"data":null}`,
		`<html>Sign in</html>`,
	} {
		r := newRig(t, fake.World{}, fake.TokenWrite)
		r.answerFirst(1, fake.Reply{Body: body})
		if _, err := r.ReadFiles(t.Context(), shop(), "HEAD", []string{"CODEOWNERS"}); err == nil {
			t.Errorf("no error from %s", body)
		}
	}
}
