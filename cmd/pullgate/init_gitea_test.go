package main

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
	"pullgate/internal/forge/gitea/giteatest"
)

// onGitea points a user at a repository on the real Gitea, with its administrator's token.
func (u *user) onGitea(repo *giteatest.Repo) *user {
	u.env = slices.DeleteFunc(u.env, func(variable string) bool {
		return strings.HasPrefix(variable, "GITHUB_") || strings.HasPrefix(variable, "GH_TOKEN")
	})
	u.env = append(u.env, "GITEA_URL="+repo.URL, "GITEA_TOKEN="+repo.Token(giteatest.Admin), "GH_REPO="+repo.FullName())
	return u
}

// statusOf returns the state of a status on a commit, or "".
func statusOf(repo *giteatest.Repo, commit, name string) string {
	var combined struct {
		Statuses []struct{ Context, Status string }
	}
	repo.Call(giteatest.Admin, http.MethodGet, "/commits/"+commit+"/status", nil, &combined)
	for _, status := range combined.Statuses {
		if status.Context == name {
			return status.Status
		}
	}
	return ""
}

func TestInitConnectsGiteaToTheServer(t *testing.T) {
	t.Parallel()
	repo := giteatest.NewRepo(t, nil)
	u := newUser(t, github.World{}).onGitea(repo)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	u.must(err)
	u.must(listener.Close())
	secrets := t.TempDir()
	command := "init --server http://" + listener.Addr().String() + " --secrets " + secrets

	admin := u.env
	u.env = append(slices.Clone(admin), "GITEA_TOKEN="+repo.Token(giteatest.Gate))
	u.expect(2, command, "only an administrator", "nothing was written")
	u.env = admin
	u.expect(0, command+" --dry-run", "would create a webhook")
	if saved, _ := os.ReadDir(secrets); len(saved) > 0 {
		t.Errorf("a dry run wrote %v", saved)
	}
	u.expect(0, command, "made  a webhook", "--listen "+listener.Addr().String())
	u.expect(0, command+" --require", "kept  "+secrets, "added the rule")
	var hooks []object
	if repo.Call(giteatest.Admin, http.MethodGet, "/hooks", nil, &hooks); len(hooks) != 1 {
		t.Errorf("after two runs the webhooks are %v", hooks)
	}

	// The server's token has just the scopes that init asks for. With no sweep, only webhooks can move the verdict.
	u.env = append(u.env, "GITEA_TOKEN="+repo.ScopedToken(giteatest.Gate, "write:repository", "write:issue", "read:user", "read:organization"))
	u.source(filepath.Join(secrets, "server.env"))
	u.expect(0, "doctor --jobs all", "✓ job:ready", "✓ job:merge", "✓ job:triage")
	server := exec.CommandContext(t.Context(), "pullgate", "serve", "--listen", listener.Addr().String(), "--sweep", "0")
	server.Dir, server.Env = u.dir, u.env
	u.must(server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	repo.Await("the server listens", func() bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
		return err == nil && connection.Close() == nil
	})
	pull := repo.Open(giteatest.Pull{})
	verdictIs := func(state string) {
		repo.Await("the verdict is "+state, func() bool { return statusOf(repo, pull.Head, "pullgate/ready") == state })
	}
	verdictIs("success")
	pull.Review(giteatest.Reviewer, "REQUEST_CHANGES")
	verdictIs("failure")
	if err := pull.Merge(giteatest.Author); err == nil {
		t.Error("Gitea merged past the required check")
	}
	pull.Review(giteatest.Reviewer, "APPROVED")
	verdictIs("success")
	repo.Status(pull.Head, "test", "failure")
	verdictIs("failure")
	pull.Push(giteatest.Files{"more.txt": "more\n"})
	repo.Await("the new head has a verdict", func() bool { return statusOf(repo, pull.Head, "pullgate/ready") != "" })
}

func TestRequiringTheCheckKeepsGiteasOtherRules(t *testing.T) {
	t.Parallel()
	repo := giteatest.NewRepo(t, nil)
	repo.Protect(object{"required_approvals": 2, "enable_status_check": true, "status_check_contexts": []string{"CI / *"}, "block_on_outdated_branch": true})
	u := newUser(t, github.World{}).onGitea(repo)
	u.expect(0, "init --require", "added the rule")
	u.expect(0, "init --require", "kept  the rule")
	var rule struct {
		Approvals int      `json:"required_approvals"`
		Checks    []string `json:"status_check_contexts"`
		Push      bool     `json:"enable_push"`
		UpToDate  bool     `json:"block_on_outdated_branch"`
	}
	repo.Call(giteatest.Admin, http.MethodGet, "/branch_protections/main", nil, &rule)
	if rule.Approvals != 2 || !rule.Push || !rule.UpToDate || !slices.Equal(rule.Checks, []string{"CI / *", "pullgate/ready"}) {
		t.Errorf("the rule is now %+v", rule)
	}
}

func TestDoctorNamesTheScopeThatGiteasTokenLacks(t *testing.T) {
	t.Parallel()
	repo := giteatest.NewRepo(t, nil)
	u := newUser(t, github.World{}).onGitea(repo)
	u.env = append(u.env, "GITEA_TOKEN="+repo.ScopedToken(giteatest.Gate, "write:repository", "read:issue", "read:user"))
	u.expect(1, "doctor --jobs ready,triage", "✓ job:ready", "✗ job:triage", "lacks the scope write:issue")
	u.env = append(u.env, "GITEA_TOKEN="+repo.ScopedToken(giteatest.Gate, "read:repository", "write:issue", "read:user"))
	u.expect(1, "doctor --jobs ready", "✗ job:ready", "lacks the scope write:repository")
	u.env = append(u.env, "GITEA_TOKEN="+repo.Token(giteatest.Outsider))
	u.expect(1, "doctor --jobs merge", "✗ job:merge", "is read")
}

// No runner of Gitea's own is installed. So Gitea shows that it starts the workflows, and act runs them against it.
func TestInitsWorkflowsRunOnGitea(t *testing.T) {
	r := newRunner(t, github.World{})
	repo := giteatest.NewRepo(t, nil)
	r.onGitea(repo).expect(0, "init --workflow --jobs all --action "+r.server.URL+"/"+actionRepo+"@"+releaseTag, "wrote .gitea/workflows/pullgate.yml")
	files := giteatest.Files{}
	written, err := filepath.Glob(filepath.Join(r.dir, ".gitea/workflows/*"))
	r.must(err)
	for _, path := range written {
		files[".gitea/workflows/"+filepath.Base(path)] = r.read(path)
	}
	repo.Commit("main", files)
	pull := repo.Open(giteatest.Pull{})
	const gateJob, reviewJob = "pullgate / gate (pull_request_target)", "pullgate review / review (pull_request)"
	repo.Await("Gitea queues the jobs", func() bool {
		return statusOf(repo, pull.Head, gateJob) != "" && statusOf(repo, pull.Head, reviewJob) != ""
	})
	repo.Status(pull.Head, reviewJob, "success")

	// Unlike Gitea's runner, act takes no address in "uses".
	gate := strings.Replace(files[".gitea/workflows/pullgate.yml"], "uses: "+r.server.URL+"/", "uses: ", 1)
	r.env = slices.DeleteFunc(r.env, func(variable string) bool { return strings.HasPrefix(variable, "GITEA_") })
	event := pullOpened()
	event["repository"] = object{"full_name": repo.FullName()}
	log, passed := r.act(gate, "pull_request_target", event, "--secret", "GITHUB_TOKEN="+repo.Token(giteatest.Gate), "--env", "GITEA_ACTIONS=true",
		"--env", "GITHUB_REPOSITORY="+repo.FullName(), "--env", "GITHUB_SERVER_URL="+repo.URL, "--env", "GITHUB_API_URL="+repo.URL+"/api/v1",
		"--local-repository", repo.URL+"/"+actionRepo+"@"+releaseTag+"="+r.source)
	if state := statusOf(repo, pull.Head, "pullgate/ready"); !passed || state != "success" || !strings.Contains(log, "Downloaded pullgate") {
		t.Errorf("published %q:\n%s", state, log)
	}
}
