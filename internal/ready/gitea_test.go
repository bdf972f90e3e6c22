package ready

import (
	"regexp"
	"testing"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

const giteaPull = "http://127.0.0.1:3000/git/acme/shop/pulls/7"

func onGitea() change {
	return edit(func(pull *pr.Snapshot) { pull.Dialect = pr.Dialect{Name: pr.Gitea, URL: "http://127.0.0.1:3000/git"} })
}

func giteaScenarios() []scenario {
	blocked := state(pr.MergeBlocked)
	reported := func(name string, result pr.CheckState) pr.Check { return status(name, result, robin, "") }
	return []scenario{
		is("Gitea: the advice is a link", Merge, "mergeable PASS", giteaPull, onGitea()),
		is("Gitea: conflicts", Fix, "mergeable FAIL", "tea pulls checkout 7 && git pull --no-rebase http://127.0.0.1:3000/git/acme/shop.git", onGitea(), state(pr.MergeDirty)),
		is("Gitea: a pattern that a check matches", Merge, "ci PASS", "", onGitea(), classic(requiring("CI*")), checks(reported("CI / test (push)", pr.Success))),
		is("Gitea: a pattern that nothing matches", Wait, "ci WARN pending", "lint* never reported", onGitea(), classic(requiring("test", "lint*"))),
		is("Gitea: a block does not hide a reported check", Wait, "ci PASS", "a required review", onGitea(), blocked,
			classic(requiring("test")), ruleset(pr.BranchRules{Approvals: 1}), reviews("")),
		is("Gitea: a pattern makes a flaky check required", Fix, "ci FAIL", "required", onGitea(), configure("ready: {ci: {allow_flaky: [ci/e2e]}}"),
			classic(requiring("ci*")), checks(reported("ci/e2e", pr.Failure))),
		is("Gitea: a pattern for the gate alone", Wait, "ci PASS", "Blocked by Gitea until pullgate/* passes", onGitea(), blocked, classic(requiring("pullgate/*"))),
		is("Gitea: a star matches the gate too", Wait, "ci PASS", "until pullgate/ready passes", onGitea(), blocked, classic(requiring("*")),
			checks(reported("test", pr.Success), reported("pullgate/ready", pr.Pending))),
	}
}

func TestNoReportOnGiteaNamesGitHub(t *testing.T) {
	github := regexp.MustCompile(`GitHub|\bgh\b`)
	for _, test := range scenarios() {
		result := judge(append(test.changes, onGitea())...)
		if report := result.Text(render.Terminal{}) + result.Markdown(); github.MatchString(report) {
			t.Errorf("%s:\n%s", test.name, report)
		}
	}
}
