//go:build linux

package main

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"testing"
	"time"

	"pullgate/internal/forge/gitea/giteatest"
)

var giteaLatency = flag.Duration("latency", 300*time.Millisecond, "what BenchmarkGitea adds to each request")

// BenchmarkGitea runs ready on a real Gitea behind a slow proxy. Unlike the fake's,
// Gitea's own work is part of the time, and it shares the processor with pullgate.
func BenchmarkGitea(b *testing.B) {
	binary := buildBinary(b)
	ready := func(b *testing.B, repo *giteatest.Repo, args ...string) {
		env := append(onGitea(b, repo), "PATH="+os.Getenv("PATH"))
		measureRequests(b, func() int { return len(repo.Requests()) }, *giteaLatency, b.TempDir(), env, append([]string{binary, "ready", "-R", repo.FullName()}, args...)...)
	}
	b.Run("one", func(b *testing.B) {
		repo := usualRepo(b, 1)
		run(b, b.TempDir(), onGitea(b, repo), binary, "ready", "-R", repo.FullName(), "1")
		requests := repo.Requests()
		b.Run("pullgate", func(b *testing.B) { ready(b, repo, "1") })
		b.Run("one-after-another", func(b *testing.B) {
			for b.Loop() {
				for _, request := range requests {
					resend(b, repo, request)
				}
			}
			b.ReportMetric(float64(len(requests)), "requests")
			b.ReportMetric(float64(b.Elapsed())/float64(*giteaLatency)/float64(b.N), "round-trips")
		})
	})
	b.Run("all-100", func(b *testing.B) {
		repo := usualRepo(b, 100)
		ready(b, repo, "--all")
		b.ReportMetric(float64(repo.Peak()), "at-once")
	})
}

// usualRepo has a policy, a branch rule, and pull requests that are ready to merge and one commit behind.
func usualRepo(b *testing.B, pulls int) *giteatest.Repo {
	repo := giteatest.NewRepo(b, giteatest.Files{".pullgate.yml": "ready:\n  age:\n    days: 14\n"})
	repo.Protect(giteatest.Object{"required_approvals": 1, "enable_status_check": true, "status_check_contexts": []string{"job 0"}})
	for range pulls {
		files := giteatest.Files{}
		for i := range 4 {
			files[fmt.Sprintf("cart/part%d.go", i)] = repeated(500, "// Line %d.\n")
		}
		pull := repo.Open(giteatest.Pull{Files: files})
		for i := range 4 {
			repo.Status(pull.Head, fmt.Sprint("job ", i), "success")
		}
		repo.Comment(giteatest.Second, pull.Number, repeated(500, "Part %d reads well to me. "))
		pull.Review(giteatest.Reviewer, "APPROVED")
	}
	repo.Commit("main", giteatest.Files{"later.txt": "later\n"})
	for number := 1; number <= pulls; number++ {
		repo.Await("Gitea has checked the pull request", func() bool {
			var pull struct{ Mergeable bool }
			repo.Call(giteatest.Admin, http.MethodGet, fmt.Sprint("/pulls/", number), nil, &pull)
			return pull.Mergeable
		})
	}
	time.Sleep(time.Minute) // For that long after a commit to the base, a read takes a further look for conflicts.
	repo.Delay(*giteaLatency)
	return repo
}

func resend(b *testing.B, repo *giteatest.Repo, sent giteatest.Request) {
	request, err := http.NewRequestWithContext(b.Context(), sent.Method, repo.URL+sent.Path+"?"+sent.Query, nil)
	if err != nil {
		b.Fatal(err)
	}
	request.Header.Set("Authorization", "token "+repo.Token(giteatest.Gate))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		b.Fatal(err)
	}
}
