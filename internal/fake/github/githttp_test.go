package github

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAPushMovesThePullRequestsHead(t *testing.T) {
	for name, pull := range map[string]*Pull{"acme/shop": {Head: "topic"}, "zoe/shop": {Head: "topic", Fork: "zoe", MaintainerCanModify: true}} {
		server, dir := Start(t, With(pull)), t.TempDir()
		remote := func(token string) string {
			return strings.Replace(server.URL, "//", "//x:"+token+"@", 1) + "/" + name + ".git"
		}
		git := func(succeeds bool, args ...string) string {
			t.Helper()
			command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=Maya", "-c", "user.email=maya@example.com"}, args...)...)
			command.Dir, command.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "PATH=" + os.Getenv("PATH")}
			out, err := command.CombinedOutput()
			if (err == nil) != succeeds {
				t.Fatalf("git %s: %v: %s", args, err, out)
			}
			return strings.TrimSpace(string(out))
		}
		git(false, "clone", remote(TokenBad), ".")
		git(true, "clone", "--branch=topic", remote(TokenRead), ".")
		if slices.ContainsFunc(server.Requests(), Request.IsWrite) {
			t.Error("a clone counts as a write")
		}
		if err := os.WriteFile(filepath.Join(dir, "run.sh"), []byte("true\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		git(true, "add", ".")
		git(true, "commit", "--message", "Repair")
		git(false, "push", remote(TokenRead), "topic")
		git(true, "push", remote(TokenWrite), "topic")
		now := server.Pull(1)
		if now.HeadOID != git(true, "rev-parse", "HEAD") || len(now.Files) != 2 || now.Commits[len(now.Commits)-1] != "Repair" {
			t.Errorf("%s: got %+v", name, now)
		}

		server.Update(func(world *World) { world.Pull(1).Commits = append(world.Pull(1).Commits, "Someone else's") })
		git(true, "commit", "--allow-empty", "--message", "Too late")
		git(false, "push", remote(TokenWrite), "topic")
		git(true, "fetch", remote(TokenRead), "topic")
		if fetched := git(true, "rev-parse", "FETCH_HEAD"); fetched != server.Pull(1).HeadOID {
			t.Errorf("%s: fetched %s", name, fetched)
		}
	}
}
