package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

// A user runs pullgate against a fake GitHub, for tests whose input is too large
// or too odd for a script.
type user struct {
	t      *testing.T
	server *github.Server
	dir    string
	env    []string
	stdin  string
}

func newUser(t *testing.T, world github.World) *user {
	server := github.Start(t, world)
	return &user{t: t, server: server, dir: t.TempDir(), env: append(isolated(t, server), "PATH="+os.Getenv("PATH"))}
}

type ending struct {
	stdout, stderr string
	status         int
}

func (u *user) run(args ...string) ending { return u.exec("pullgate", args...) }

func (u *user) exec(program string, args ...string) ending {
	u.t.Helper()
	var stdout, stderr strings.Builder
	process := exec.CommandContext(u.t.Context(), program, args...)
	process.Dir, process.Env, process.Stdout, process.Stderr = u.dir, u.env, &stdout, &stderr
	process.Stdin = strings.NewReader(u.stdin)
	if err := process.Run(); process.ProcessState == nil {
		u.t.Fatal(err)
	}
	return ending{stdout.String(), stderr.String(), process.ProcessState.ExitCode()}
}
