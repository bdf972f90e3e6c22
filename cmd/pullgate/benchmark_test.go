//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
)

// roundTrip is added to each request, and is the unit in which times are reported.
const roundTrip = 100 * time.Millisecond

// usualWorld has pull requests of an everyday size, which are ready to merge.
func usualWorld(pulls int) github.World {
	world := github.World{Faults: github.Faults{Latency: roundTrip}}
	world.Files = map[string]string{".pullgate.yml": "ready:\n  age:\n    days: 14\n"}
	world.Protection.Ruleset = &github.Rules{Approvals: 1, Checks: []github.RequiredCheck{{Name: "job 0"}}}
	remark := strings.Repeat("This reads well to me. ", 20)
	for range pulls {
		pull := &github.Pull{BehindBy: 3, Comments: []github.Comment{{Body: remark}, {Author: "coderabbitai[bot]", Body: strings.Repeat(remark, 8)}}}
		for i := range 12 {
			pull.Checks = append(pull.Checks, github.Check{Name: fmt.Sprint("job ", i)})
		}
		for i := range 8 {
			pull.Files = append(pull.Files, github.File{Path: fmt.Sprintf("cart/part%d.go", i), Additions: 20, Deletions: 5})
		}
		for range 3 {
			pull.Threads = append(pull.Threads, github.Thread{Resolved: true, Comments: []github.Comment{{Body: remark}, {Author: "alice", Body: "Done."}}})
		}
		world.Pulls = append(world.Pulls, pull)
	}
	return world
}

func BenchmarkReady(b *testing.B) {
	binary := buildBinary(b)
	b.Run("one", func(b *testing.B) {
		server := github.Start(b, usualWorld(1))
		measure(b, server, checkout(b, server), append(isolated(b, server), "GH_REPO="), binary, "ready", "1")
	})
	for _, pulls := range []int{100, 500, 1000} {
		b.Run(fmt.Sprint("all-", pulls), func(b *testing.B) {
			server := github.Start(b, usualWorld(pulls))
			measure(b, server, b.TempDir(), isolated(b, server), binary, "ready", "--all")
		})
	}
}

func BenchmarkGH(b *testing.B) {
	if _, err := exec.LookPath("gh"); err != nil {
		b.Skip("gh is not installed")
	}
	script, err := filepath.Abs(filepath.Join("testdata", "same-checks.sh"))
	if err != nil {
		b.Fatal(err)
	}
	server := github.Start(b, usualWorld(1))
	env, dir := server.GHEnv(github.TokenWrite), checkout(b, server)
	// gh wants origin on its host, and git fetches from the fake's folder.
	run(b, dir, env, "git", "remote", "set-url", "origin", "http://github.localhost/"+github.DefaultRepo)
	run(b, dir, env, "git", "remote", "add", "folder", server.GitDir(github.DefaultRepo))
	b.Run("same-checks", func(b *testing.B) { measure(b, server, dir, env, "sh", script, "folder") })
	b.Run("pr-view", func(b *testing.B) { measure(b, server, dir, env, "gh", "pr", "view", "1") })
}

// checkout returns a clone that is on the branch of pull request 1.
func checkout(b *testing.B, server *github.Server) string {
	dir, env := b.TempDir(), isolated(b, server)
	run(b, dir, env, "git", "clone", "--quiet", "--branch", "feature-1", server.GitDir(github.DefaultRepo), ".")
	run(b, dir, env, "git", "remote", "set-url", "origin", "https://github.com/"+github.DefaultRepo)
	return dir
}

// measure times a whole process, which must succeed.
func measure(b *testing.B, server *github.Server, dir string, env []string, args ...string) {
	env = append(env, "PATH="+os.Getenv("PATH"))
	// A first run lets the fake record its replies. Working them out again would
	// take the processor from the program that is being measured.
	server.Replay()
	run(b, dir, env, args...)
	measureRequests(b, func() int { return len(server.Requests()) }, roundTrip, dir, env, args...)
}

// measureRequests times a process, in units of the latency that each of its requests has.
func measureRequests(b *testing.B, sent func() int, latency time.Duration, dir string, env []string, args ...string) {
	earlier := sent()
	var busy time.Duration
	for b.Loop() {
		ended := run(b, dir, env, args...)
		busy += ended.UserTime() + ended.SystemTime()
	}
	runs := float64(b.N)
	b.ReportMetric(float64(sent()-earlier)/runs, "requests")
	b.ReportMetric(float64(b.Elapsed())/float64(latency)/runs, "round-trips")
	b.ReportMetric(float64(busy.Milliseconds())/runs, "cpu-ms")
	reportPeak(b, args, func(args ...string) { run(b, dir, env, args...) })
}

// reportPeak runs a command once more, for its peak memory.
func reportPeak(b *testing.B, args []string, run func(args ...string)) {
	// A child of this process would inherit its peak, so GNU time stands between.
	if _, err := exec.LookPath("time"); err != nil {
		return
	}
	report := filepath.Join(b.TempDir(), "peak")
	run(append([]string{"time", "--quiet", "--format=%M", "--output=" + report}, args...)...)
	text, _ := os.ReadFile(report) // An unread report does not parse.
	kibibytes, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 64)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(kibibytes*1024/1e6, "peak-MB")
}

func run(b *testing.B, dir string, env []string, args ...string) *os.ProcessState {
	b.Helper()
	process := exec.CommandContext(b.Context(), args[0], args[1:]...)
	process.Dir, process.Env = dir, env
	if out, err := process.CombinedOutput(); err != nil {
		b.Fatalf("%v: %v\n%.2000s", args, err, out)
	}
	return process.ProcessState
}

// BenchmarkInbox lists 50 pull requests in 10 repositories: reviews to give, and merges to make.
func BenchmarkInbox(b *testing.B) {
	world := usualWorld(0)
	world.Pulls = []*github.Pull{}
	for i := range 10 {
		repo := usualWorld(5).Repo
		repo.Name = fmt.Sprint("acme/service-", i)
		for _, pull := range repo.Pulls[:3] {
			pull.Reviews, pull.Requested = []github.Review{}, []string{"maintainer"}
		}
		world.Others = append(world.Others, &repo)
	}
	world.Tokens = map[string]github.Token{github.TokenWrite: {Login: "maintainer"}}
	server := github.Start(b, world)
	measure(b, server, b.TempDir(), isolated(b, server), buildBinary(b), "inbox", "--jq", `if length != 50 then error("not 50") else empty end`)
}
