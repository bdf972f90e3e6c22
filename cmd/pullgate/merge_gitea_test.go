//go:build unix

package main

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/forge/gitea/giteatest"
)

// A giteaServer is pullgate serve behind one webhook address, which stays the same over restarts.
type giteaServer struct {
	t       *testing.T
	env     []string
	db      string
	current atomic.Pointer[replica]
}

func serveGitea(t *testing.T, repo *giteatest.Repo) *giteaServer {
	s := &giteaServer{t: t, db: filepath.Join(t.TempDir(), "pullgate.db")}
	s.env = []string{"GITEA_URL=" + repo.URL, "GITEA_TOKEN=" + repo.Token(giteatest.Gate), "HOME=" + t.TempDir()}
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) {
			target, _ := url.Parse(s.current.Load().url) // It is a listener's address.
			request.SetURL(target)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(front.Close)
	s.start()
	repo.Call(giteatest.Admin, http.MethodPost, "/hooks", giteatest.Object{
		"type": "gitea", "active": true, "events": []string{"push", "pull_request", "status"},
		"config": giteatest.Object{"url": front.URL + "/webhook", "content_type": "json", "secret": webhookSecret},
	}, nil)
	return s
}

func (s *giteaServer) start() {
	s.current.Store(startReplica(s.t, "pullgate", s.env, "--db", s.db, "--sweep", "1m"))
}

func (s *giteaServer) killAndRestart() {
	killed := s.current.Load()
	if err := killed.process.Kill(); err != nil {
		s.t.Fatal(err)
	}
	killed.wait()
	s.start()
}

// labelledPulls has a low default, because Gitea checks every open pull request again after each merge.
var labelledPulls = flag.Int("pulls", 11, "how many pull requests the server gets to merge on Gitea; at least 11")

func TestTheServerMergesExactlyTheRightOnesOnGitea(t *testing.T) {
	t.Parallel()
	repo := giteatest.NewRepo(t, giteatest.Files{
		".pullgate.yml": "serve: {merge: true}\nmerge: {delete_branch: true}\nready: {ci: {allow_flaky: [test]}}\n",
		"price.txt":     "1\n",
	})
	repo.Protect(giteatest.Object{"enable_status_check": true, "status_check_contexts": []string{"test"}, "block_on_outdated_branch": true})
	var pulls []*giteatest.Pull
	open := func(pull giteatest.Pull) *giteatest.Pull {
		pulls = append(pulls, repo.Open(pull))
		return pulls[len(pulls)-1]
	}
	bottom := open(giteatest.Pull{})
	middle := open(giteatest.Pull{Base: bottom.Branch})
	open(giteatest.Pull{Base: middle.Branch})
	red := open(giteatest.Pull{})
	onRed := open(giteatest.Pull{Base: red.Branch})
	var rivals []int
	for price := range 3 {
		rivals = append(rivals, open(giteatest.Pull{Files: giteatest.Files{"price.txt": fmt.Sprintln(price + 2)}}).Number)
	}
	flaky, held := open(giteatest.Pull{}), open(giteatest.Pull{Title: "DO NOT MERGE: an experiment"})
	for len(pulls) < *labelledPulls-1 {
		open(giteatest.Pull{})
	}
	pushedTo := open(giteatest.Pull{By: giteatest.Outsider})

	server := serveGitea(t, repo)
	var label struct{ ID int64 }
	repo.Call(giteatest.Admin, http.MethodPost, "/labels", giteatest.Object{"name": "automerge", "color": "#cccccc"}, &label)
	for _, pull := range pulls {
		repo.Call(giteatest.Reviewer, http.MethodPost, fmt.Sprintf("/issues/%d/labels", pull.Number), giteatest.Object{"labels": []int64{label.ID}}, nil)
	}

	wantMerged, disturbed := len(pulls)-6, false // Two rivals conflict, and four must wait.
	runCI(t, repo, pulls, wantMerged, func(pull *giteatest.Pull) string {
		switch {
		case pull == red, pull == flaky && !disturbed:
			return "failure"
		case pull == pushedTo && !disturbed:
			return "pending"
		}
		return "success"
	}, func(merged int) {
		if merged >= wantMerged/2 && !disturbed {
			disturbed = true
			repo.Status(flaky.Head, "test", "success")
			pushedTo.Push(giteatest.Files{"late.txt": "Nobody has read this.\n"})
			server.killAndRestart()
		}
	})
	server.current.Load().drain(5 * time.Minute)

	updates, merges := updatesOf(repo), 0
	for _, pull := range pulls {
		var now struct {
			Merged bool
			Base   struct{ Ref string }
		}
		pull.Call(giteatest.Admin, http.MethodGet, "", nil, &now)
		unwanted := slices.Contains([]*giteatest.Pull{red, onRed, held, pushedTo}, pull)
		if now.Merged {
			merges++
		}
		if !slices.Contains(rivals, pull.Number) && now.Merged == unwanted || now.Merged && now.Base.Ref != "main" {
			t.Errorf("#%d: merged is %t, into %s", pull.Number, now.Merged, now.Base.Ref)
		}
		if count := updates[pull.Number]; count > 1 || count > 0 && !now.Merged {
			t.Errorf("#%d was updated %d times; merged is %t", pull.Number, count, now.Merged)
		}
	}
	var said []struct{ Body string }
	repo.Call(giteatest.Admin, http.MethodGet, fmt.Sprintf("/issues/%d/comments", pushedTo.Number), nil, &said)
	if merges != wantMerged || len(said) != 1 || !strings.Contains(said[0].Body, "no write access") {
		t.Errorf("%d were merged, want %d; the one that was pushed to has the comments %q", merges, wantMerged, said)
	}
	if t.Failed() {
		t.Logf("the merges and updates that were asked for, in order: %v", slices.DeleteFunc(repo.Writes(), func(request giteatest.Request) bool {
			return !strings.Contains(request.Path, "/pulls/")
		}))
	}
}

// runCI reports a result on each new head, until enough pull requests are merged.
func runCI(t *testing.T, repo *giteatest.Repo, pulls []*giteatest.Pull, enough int, result func(*giteatest.Pull) string, progress func(merged int)) {
	tested, merged := map[string]bool{}, 0
	for lastMerge := time.Now(); merged < enough; time.Sleep(time.Second) {
		open := 0
		for page := range len(pulls)/giteatest.PageSize + 1 {
			var listed []struct {
				Number int
				Head   struct{ SHA string }
			}
			repo.Call(giteatest.Admin, http.MethodGet, fmt.Sprintf("/pulls?state=open&page=%d", page+1), nil, &listed)
			for _, each := range listed {
				if open++; !tested[each.Head.SHA] {
					repo.Status(each.Head.SHA, "test", result(pulls[each.Number-1]))
				}
				tested[each.Head.SHA] = true
			}
		}
		if len(pulls)-open > merged {
			// A merge between two pages hides one pull request, so the count rises by one at a time.
			merged, lastMerge = merged+1, time.Now()
			t.Logf("%s: %d merged, after %d requests", lastMerge.Format(time.TimeOnly), merged, len(repo.Requests()))
		} else if time.Since(lastMerge) > 5*time.Minute {
			t.Fatalf("only %d were merged", merged)
		}
		progress(merged)
	}
}

// updatesOf counts the requests to update each pull request's branch.
func updatesOf(repo *giteatest.Repo) map[int]int {
	updates := map[int]int{}
	for _, request := range repo.Writes() {
		var number int
		_, rest, _ := strings.Cut(request.Path, "/pulls/")
		if _, err := fmt.Sscanf(rest, "%d/update", &number); err == nil {
			updates[number]++
		}
	}
	return updates
}
