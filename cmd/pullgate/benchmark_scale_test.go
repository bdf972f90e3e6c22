//go:build linux

package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/model"
)

var times = flag.Int("times", 10, "how many times the usual size the large inputs of BenchmarkScale and BenchmarkSavedFiles are")

// A dimension is one way in which a pull request is large.
type dimension struct {
	name  string
	usual int
	grow  func(pull *github.Pull, size int)
	// jobs are those that read it.
	jobs []string
}

func dimensions() []dimension {
	return []dimension{
		{"files", 300, func(pull *github.Pull, size int) {
			for i := range size - len(pull.Files) {
				code := fmt.Sprintf("export function step%d(order) {\n  return step%d(order) + 1;\n}\n", i, i/2)
				pull.Files = append(pull.Files, github.File{Path: fmt.Sprintf("packages/area%d/step%d.ts", i/20, i), Content: code})
			}
		}, []string{"ready", "check", "triage", "review", "fix"}},
		{"checks", 100, func(pull *github.Pull, size int) {
			for i := range size {
				// Every other one is a second attempt.
				pull.Checks = append(pull.Checks, github.Check{Name: fmt.Sprint("shard ", i/2), Workflow: fmt.Sprint("Suite ", i/10), Conclusion: []string{"FAILURE", "SUCCESS", "SKIPPED"}[i%3]})
			}
		}, []string{"ready", "check"}},
		{"threads", 200, func(pull *github.Pull, size int) {
			for i := range size {
				opening := github.Comment{Author: []string{"bob", "coderabbitai[bot]", "cubic-dev-ai[bot]"}[i%3], Body: fmt.Sprintf("P%d: **Case %d is not handled.**\n\nSee `step%[2]d`.", i%4, i)}
				pull.Threads = append(pull.Threads, github.Thread{Resolved: i%2 == 0, Comments: []github.Comment{opening, {Author: "alice", Body: "Is it?"}}})
			}
		}, []string{"ready", "check", "triage", "review"}},
		{"body", 6_500, func(pull *github.Pull, size int) {
			pull.Body = repeated(size, "## Part %[1]d\n\nIt *mends* `step%[1]d`: see [this](https://example.com/%[1]d). <!-- Why? -->\n\n- [x] Item %[1]d, as in #2\n\n")
			pull.Comments = append(pull.Comments, github.Comment{Author: "coderabbitai[bot]", Body: pull.Body})
		}, []string{"ready", "check", "triage", "review"}},
		{"line", 500_000, func(pull *github.Pull, size int) {
			pull.Files = append(pull.Files, github.File{Path: "packages/table.ts", Content: repeated(size, `const key%[1]d = look("entry %[1]d", [1, 2]); `) + "\n"})
		}, []string{"triage", "review", "fix"}},
	}
}

// repeated fills a number of bytes with numbered copies of a text.
func repeated(size int, format string) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()[:size]
}

// BenchmarkScale runs each job on a pull request of the usual size, and on one that
// is ten times as large in one way. The fakes answer at once.
func BenchmarkScale(b *testing.B) {
	binary, findings := buildBinary(b), filepath.Join(b.TempDir(), "findings.json")
	const answer = `{"findings": [{"path": "packages/cart.ts", "quote": "items < 1", "severity": "high", "claim": "It is off by one.", "failure": "One item is none."}]}`
	if err := os.WriteFile(findings, []byte(answer), 0o600); err != nil {
		b.Fatal(err)
	}
	flags := map[string][]string{
		"check":  {"--dry-run"},
		"triage": {"--dry-run", "--preset=n8n"},
		"review": {"--dry-run", "--no-cache", "--max-budget-usd=1000"},
		"fix":    {"--dry-run", "--trust-fork", "--model=none", "--findings=" + findings, "--check=true", "--agent=echo >> packages/cart.ts"},
	}
	for _, each := range dimensions() {
		for _, size := range []int{each.usual, *times * each.usual} {
			b.Run(fmt.Sprint(each.name, "=", size), func(b *testing.B) {
				world := contribution()
				world.Faults.Latency = 0
				each.grow(world.Pulls[0], size)
				server := github.Start(b, world)
				provider := model.Start(b, model.World{Answer: model.Script(model.Reply{Text: `{"findings": []}`})})
				env, dir := slices.Concat(isolated(b, server), provider.Env()), b.TempDir()
				run(b, dir, env, "git", "clone", "--quiet", "--config", "remote.origin.fetch=+refs/pull/*/head:refs/remotes/origin/pull/*", server.GitDir(github.DefaultRepo), ".")
				run(b, dir, env, "git", "remote", "set-url", "origin", "https://github.com/"+github.DefaultRepo)
				server.Replay()
				for _, job := range each.jobs {
					b.Run(job, func(b *testing.B) {
						measureEnding(b, dir, env, "", append([]string{binary, job, "1"}, flags[job]...))
					})
				}
			})
		}
	}
}

// BenchmarkSavedFiles reads each kind of file at two sizes, offline.
func BenchmarkSavedFiles(b *testing.B) {
	binary, env := buildBinary(b), append(isolated(b, github.Start(b, github.World{})), "GH_TOKEN=")
	for _, each := range []struct {
		name, command string
		usual         int
	}{
		{"configuration", "config --check pullgate.yml", 500},
		{"snapshot", "ready --from snapshot.json", 2000},
		{"diff", "review --model none --diff change.diff", 1000},
		{"findings", "review --diff change.diff --findings findings.json", 200},
		{"findings-in-one-file", "review --diff long.diff --findings long.json", 200},
	} {
		for _, count := range []int{each.usual, *times * each.usual} {
			b.Run(fmt.Sprint(each.name, "=", count), func(b *testing.B) {
				list := func(format string) string {
					var items strings.Builder
					for i := range count {
						fmt.Fprintf(&items, format, i, i/20)
					}
					return items.String()
				}
				dir := b.TempDir()
				for name, text := range map[string]string{
					"pullgate.yml": "bots:\n" + list("  bot%[1]d: {logins: [login%[1]d], checks: [check%[2]d]}\n"),
					"snapshot.json": `{"schema": 1, "taken_at": "2030-01-01T00:00:00Z", "pull": {"number": 1, "state": "OPEN", "head": {"sha": "abc"},` +
						`"checks": {"known": true, "value": [` + list(`{"name": "shard %d", "state": "FAILURE", "suite_id": %d},`) + `]},` +
						`"rulesets": {"known": true, "value": {"checks": [` + list(`{"name": "shard %d of %d"},`) + `]}},` +
						`"threads": {"known": true, "value": [` + list(`{"id": "T%d", "path": "area%d.ts", "comments": [{"author": {"login": "bob"}, "body": "Why?"}]},`) + "]}}}",
					"long.diff": fmt.Sprintf("--- /dev/null\n+++ b/long.ts\n@@ -0,0 +1,%d @@\n", count) + list("+const step%[1]d = order / size%[1]d;\n"),
					// Half are on lines of their own, and half on the first.
					"long.json": "[" + list(`{"path": "long.ts", "quote": "size%[1]d;", "severity": "high", "claim": "It may be 0.", "failure": "It is infinite."},`+
						`{"path": "long.ts", "quote": "size0;", "severity": "high", "claim": "case%[1]d", "failure": "input%[1]d"},`) + "]",
					"change.diff":   list("--- /dev/null\n+++ b/area%[2]d/step%[1]d.ts\n@@ -0,0 +1,2 @@\n+export const step%[1]d = (order) =>\n+  order / size%[1]d;\n"),
					"findings.json": "[" + list(`{"path": "area%[2]d/step%[1]d.ts", "quote": "order / size%[1]d", "severity": "high", "claim": "size%[1]d may be 0.", "failure": "It is infinite."},`) + "]",
				} {
					if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
						b.Fatal(err)
					}
				}
				measureEnding(b, dir, env, "", append([]string{binary}, strings.Fields(each.command)...))
			})
		}
	}
}

// BenchmarkLimits times the refusal of each file that is past a stated limit.
func BenchmarkLimits(b *testing.B) {
	binary, env := buildBinary(b), isolated(b, github.Start(b, github.World{}))
	for _, each := range refusals() {
		b.Run(each.name, func(b *testing.B) {
			measureEnding(b, b.TempDir(), env, each.want, append([]string{binary}, each.arguments(b)...))
		})
	}
	b.Run("endless diff", func(b *testing.B) {
		measureEnding(b, b.TempDir(), env, "limit of 256 MiB", []string{binary, "review", "--diff", "/dev/zero"})
	})
}

// measureEnding times a whole process. It must end with an error that holds the
// refusal, or without one with any verdict.
func measureEnding(b *testing.B, dir string, env []string, refusal string, args []string) {
	env = append(env, "PATH="+os.Getenv("PATH"))
	var busy time.Duration
	once := func(args ...string) {
		process := exec.CommandContext(b.Context(), args[0], args[1:]...)
		process.Dir, process.Env = dir, env
		out, err := process.CombinedOutput()
		status := process.ProcessState.ExitCode()
		if refusal == "" && !slices.Contains([]int{0, 1, 8}, status) || !strings.Contains(string(out), refusal) {
			b.Fatalf("%v: %v\n%.2000s", args, err, out)
		}
		busy += process.ProcessState.UserTime() + process.ProcessState.SystemTime()
	}
	once(args...) // The fake records its replies.
	for busy = 0; b.Loop(); {
		once(args...)
	}
	b.ReportMetric(float64(busy.Milliseconds())/float64(b.N), "cpu-ms")
	reportPeak(b, args, once)
}
