//go:build unix

package main

import (
	"net/http"
	"strings"
	"testing"

	"pullgate/internal/forge/gitea/giteatest"
)

func TestServeFollowsGiteasWebhooksAndSweepsUpTheRest(t *testing.T) {
	t.Parallel()
	const password = "for-the-dashboard"
	repo := giteatest.NewRepo(t, giteatest.Files{".gitea/pullgate.yml": "serve: {check: true}\n"})
	missed := repo.Open(giteatest.Pull{Title: "Opened before the server started"})
	repo.Status(missed.Head, "test", "failure")
	gate := startReplica(t, "pullgate", append(onGitea(t, repo), "PULLGATE_DASHBOARD_TOKEN="+password), "--repo", repo.FullName(), "--sweep", "24h")
	awaitGate := func(pull *giteatest.Pull, state string) {
		t.Helper()
		repo.Await("the gate is at "+state, func() bool { return strings.Contains(describe(repo, pull), "status pullgate/ready "+state) })
	}
	awaitGate(missed, "failure")

	repo.Call(giteatest.Admin, http.MethodPost, "/hooks", giteatest.Object{
		"type": "gitea", "active": true, "events": []string{"push", "status", "issue_comment", "pull_request"},
		"config": giteatest.Object{"url": gate.url + "/webhook", "content_type": "json", "secret": webhookSecret},
	}, nil)
	pull := repo.Open(giteatest.Pull{})
	repo.Status(pull.Head, "test", "success")
	pull.Review(giteatest.Reviewer, "APPROVED")
	awaitGate(pull, "success")
	pull.Review(giteatest.Second, "REQUEST_CHANGES")
	awaitGate(pull, "failure")
	if said := describe(repo, pull); strings.Count(said, "--- comment by gate") != 1 {
		t.Errorf("want one report of check:\n%s", said)
	}

	for path, want := range map[string]string{"/": missed.Title, "/pulls/" + repo.FullName() + "/1": missed.Link()} {
		if page := gate.get(path, password); !strings.Contains(page, want) || ofGitHub.MatchString(page) {
			t.Errorf("%s lacks %q, or speaks of GitHub:\n%s", path, want, page)
		}
	}
}
