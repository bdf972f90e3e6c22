package job_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pullgate/internal/diff"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/load"
	"pullgate/internal/source"
)

func cartWorld(pull fake.Pull) fake.World {
	pull.Number, pull.Head, pull.Files = 1, "topic", []fake.File{{Path: "src/cart.go", Content: "two\n"}}
	world := fake.With(&pull)
	world.Files = texts{"src/cart.go": "one\n", "src/AGENTS.md": "cents\n", "lib/far.go": "far\n"}
	return world
}

const cartChanged = "src/cart.go +1 -1"

func gitRequests(server *fake.Server) int {
	return len(slices.DeleteFunc(server.Requests(), func(request fake.Request) bool { return !request.IsGit() }))
}

func (d *checkout) cloneTopic(server *fake.Server) {
	d.git("clone", "--branch=topic", server.GitDir(fake.DefaultRepo), ".")
}

func TestTheCurrentBranchIsItsPullRequestOnlyAtTheSameCommit(t *testing.T) {
	d := emptyCheckout(t)
	server := d.serve(cartWorld(fake.Pull{Title: "Count twice"}))
	d.cloneTopic(server)
	if opened := d.want(source.Scope{}, cartChanged); opened.Pull == nil || opened.Repo == nil || gitRequests(server) > 0 {
		t.Errorf("got %+v after %d fetches", opened, gitRequests(server))
	}
	d.git("branch", "release", "origin/main")
	d.commit(texts{"more.go": "x\n"})
	if opened := d.want(source.Scope{}, "more.go +1 -0", cartChanged); opened.Pull != nil || opened.Change.Title != "Count twice" {
		t.Errorf("got %+v", opened)
	}

	server.Before(func(fake.Request) *fake.Reply { return &fake.Reply{Status: http.StatusForbidden} })
	d.wantError(source.Scope{}, "403", "--base")
	t.Setenv("GH_TOKEN", "")
	if d.wantError(source.Scope{}, "main, release"); !strings.Contains(d.told.String(), "no token") {
		t.Errorf("said %s", &d.told)
	}
}

func TestConventionsAreThoseOfTheBasesTip(t *testing.T) {
	d := emptyCheckout(t)
	server := d.serve(cartWorld(fake.Pull{}))
	d.cloneTopic(server)
	server.Update(func(world *fake.World) { world.Files["src/AGENTS.md"] = "euros\n" })
	d.wantText(d.want(source.Scope{Pull: "1"}, cartChanged).Change.Base, "src/AGENTS.md", "euros\n")
}

// As in github.com/anthropics/claude-code-action/issues/962.
func TestAForksHeadIsFetchedOnceAndPinned(t *testing.T) {
	d := emptyCheckout(t)
	server := d.serve(cartWorld(fake.Pull{Fork: "zoe", BehindBy: 2}))
	opened, err := source.Open(t.Context(), d.runner(), source.Scope{Pull: "1"})
	d.must(err)
	defer func() { d.must(opened.Close()) }()
	if sent := server.Requests(); len(sent) != 1 {
		t.Errorf("opening took %d requests", len(sent))
	}
	server.Update(func(world *fake.World) { world.Pull(1).Files[0].Content = "three\n" })
	d.must(opened.Load(t.Context()))
	d.wantText(opened.Change.Head, "src/cart.go", "two\n")

	fetches := gitRequests(server)
	d.wantText(d.want(source.Scope{Pull: "1"}, cartChanged).Change.Head, "src/cart.go", "three\n")
	if opened.Repo == nil || gitRequests(server) != fetches {
		t.Errorf("%d requests of git's, then %d: %s", fetches, gitRequests(server), &d.told)
	}
	d.dir = os.Getenv("PULLGATE_CACHE_DIR")
	for path := range d.fingerprint() {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), fake.TokenWrite) || strings.Contains(string(content), "Basic ") {
			t.Errorf("%s holds the token", path)
		}
	}
}

func TestRunsShareTheCache(t *testing.T) {
	d := emptyCheckout(t)
	d.serve(cartWorld(fake.Pull{}))
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			opened, err := source.Open(t.Context(), load.New(load.Settings{Dir: d.dir, Repo: d.repo}), source.Scope{Pull: "1"})
			if err != nil {
				t.Error(err)
			} else if err := errors.Join(opened.Load(t.Context()), opened.Close()); err != nil || opened.Repo == nil {
				t.Errorf("it was not fetched: %v", err)
			}
		})
	}
	runs.Wait()
}

func TestTheTokenFollowsNoRedirectOrRewrite(t *testing.T) {
	d := emptyCheckout(t)
	server, other := d.serve(cartWorld(fake.Pull{})), fake.Start(t, cartWorld(fake.Pull{}))
	d.git("config", "--global", "url."+other.URL+".insteadOf", server.URL)
	server.Before(func(request fake.Request) *fake.Reply {
		if !request.IsGit() {
			return nil
		}
		return &fake.Reply{Status: http.StatusFound, Header: http.Header{"Location": {other.URL + request.URL}}}
	})
	if opened := d.want(source.Scope{Pull: "1"}, cartChanged); opened.Repo != nil || len(other.Requests()) > 0 || gitRequests(server) == 0 {
		t.Errorf("the other server got %d requests", len(other.Requests()))
	}
}

// As in github.com/reviewdog/reviewdog/issues/1696.
func TestALargePullRequestComesThroughTheAPI(t *testing.T) {
	d, world := emptyCheckout(t), cartWorld(fake.Pull{})
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	var want []string
	for i := range 310 {
		path := fmt.Sprintf("many/%03d.go", i)
		world.Pulls[0].Files, want = append(world.Pulls[0].Files, fake.File{Path: path, Content: "x\n"}), append(want, path+" +1 -0")
	}
	server := d.serve(world)
	change := d.want(source.Scope{Pull: "1"}, append(want, cartChanged)...).Change
	sent := len(server.Requests())
	d.wantText(change.Head, "src/cart.go", "two\n")
	d.wantText(change.Base, "src/AGENTS.md", "cents\n")
	if _, err := change.Base.Read(t.Context(), "CLAUDE.md"); !errors.Is(err, fs.ErrNotExist) || len(server.Requests()) != sent || sent > 17 || gitRequests(server) > 0 {
		t.Errorf("%d requests, then %d: %v", sent, len(server.Requests()), err)
	}
	d.wantText(change.Head, "lib/far.go", "far\n")
	if found, err := change.Head.Search(t.Context(), diff.Query{Words: []string{"two"}}); len(found) != 1 || !errors.Is(err, diff.ErrPartialTree) {
		t.Errorf("found %v: %v", found, err)
	}
}

func TestAPartialCloneIsNotTakenForAnEmptyChange(t *testing.T) {
	d := emptyCheckout(t)
	server := d.serve(cartWorld(fake.Pull{}))
	d.git("clone", "--filter=blob:none", "--no-checkout", "--branch=topic",
		"--upload-pack=git -c uploadpack.allowFilter=true upload-pack", "file://"+server.GitDir(fake.DefaultRepo), ".")
	d.wantError(source.Scope{Base: "main"}, "unable to read")
	d.want(source.Scope{Pull: "1"}, cartChanged)
}

func TestCriteriaComeFromLinkedIssues(t *testing.T) {
	d, world := emptyCheckout(t), cartWorld(fake.Pull{Body: "Fixes #5, fixes #6, fixes #99 and fixes acme/hidden#1"})
	world.Issues = []*fake.Issue{
		{Number: 5, Body: "## Acceptance Criteria\nAll of:\n- [x] Adds up\n- [ ] Rounds\n## Other\n- [ ] No"},
		{Number: 6, Body: "Nothing."},
		{Number: 7, Body: "**Acceptance criteria**\n\n- Is fast"},
	}
	d.cloneTopic(d.serve(world))
	criteria := func(opened *source.Source) (list []string) {
		for _, each := range opened.Change.Criteria {
			list = append(list, fmt.Sprintf("%s #%d %s", each.ID, each.Issue.Number, each.Text))
		}
		return list
	}
	opened := d.want(source.Scope{Pull: "1", Issue: 7}, cartChanged)
	if got := criteria(opened); !slices.Equal(got, []string{"C1 #5 Adds up", "C2 #5 Rounds", "C3 #7 Is fast"}) || len(opened.Notes) != 3 || len(opened.Gaps) != 1 {
		t.Errorf("got %q, notes %q and gaps %q", got, opened.Notes, opened.Gaps)
	}
	if got := criteria(d.want(source.Scope{Base: "main", Issue: 7}, cartChanged)); !slices.Equal(got, []string{"C1 #7 Is fast"}) {
		t.Errorf("got %q", got)
	}
	d.wantError(source.Scope{Base: "main", Issue: 99}, "no issue #99")
	t.Setenv("GH_TOKEN", "")
	if gaps := d.want(source.Scope{Base: "main", Issue: 7}, cartChanged).Gaps; len(gaps) != 1 {
		t.Errorf("gaps %q", gaps)
	}
	if _, err := os.Stat(filepath.Join(os.Getenv("PULLGATE_CACHE_DIR"), "repositories")); err == nil {
		t.Error("the checkout had the commits, yet they were fetched")
	}
}
