package inboxjob_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/apply"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge/gitea/giteatest"
	inboxjob "pullgate/internal/job/inbox"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/ready"
	"pullgate/internal/ready/inbox"
)

func TestLongListsAreReadToTheirEnds(t *testing.T) {
	var world fake.World
	for i := range 115 {
		world.Pulls = append(world.Pulls, &fake.Pull{Draft: i < 112})
	}
	server := fake.Start(t, world)
	for _, variable := range append(server.Env(fake.TokenWrite), "GH_HOST=github.com", "GH_CONFIG_DIR="+t.TempDir()) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	for _, options := range []inboxjob.Options{{}, {Org: "acme"}, {Repo: fake.DefaultRepo}} {
		list, err := inboxjob.Run(t.Context(), load.New(load.Settings{Dir: t.TempDir()}), options)
		if err != nil || !list.Complete() || len(list.Items) != 3 {
			t.Errorf("%+v: got %+v, %v", options, list, err)
		}
	}
}

func onGitea(t *testing.T, repo *giteatest.Repo, who string) *load.Loader {
	for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_HOST", "GITHUB_API_URL", "GITHUB_SERVER_URL"} {
		t.Setenv(name, "")
	}
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	t.Setenv("GITEA_URL", repo.URL)
	t.Setenv("GITEA_TOKEN", repo.Token(who))
	return load.New(load.Settings{Dir: t.TempDir()})
}

func TestOnGitea(t *testing.T) {
	repo := giteatest.NewRepo(t, giteatest.Files{".pullgate.yml": "nudge: {after: 1s}"})
	repo.Protect(giteatest.Object{"required_approvals": 1})
	open := func(by, state string) *giteatest.Pull {
		pull := repo.Open(giteatest.Pull{By: by})
		repo.Status(pull.Head, "test", state)
		return pull
	}
	asked, team, red := open(giteatest.Author, "success"), open(giteatest.Author, "success"), open(giteatest.Reviewer, "failure")
	green, others := open(giteatest.Author, "success"), open(giteatest.Author, "success")
	asked.Request(giteatest.Reviewer)
	team.Call(giteatest.Admin, http.MethodPost, "/requested_reviewers", giteatest.Object{"team_reviewers": []string{"writers"}}, nil)
	green.Review(giteatest.Second, "APPROVED")
	others.Request(giteatest.Second)
	repo.Label(giteatest.Admin, red.Number, "urgent")

	t.Run("inbox", func(t *testing.T) {
		want := []string{fmt.Sprint(red.Number, " author"), fmt.Sprint(asked.Number, " reviewer"), fmt.Sprint(team.Number, " reviewer"), fmt.Sprint(green.Number, " maintainer")}
		for _, test := range []struct {
			who     string
			options inboxjob.Options
			want    []string
		}{
			{giteatest.Reviewer, inboxjob.Options{}, want},
			{giteatest.Reviewer, inboxjob.Options{Org: giteatest.Org}, want},
			{giteatest.Gate, inboxjob.Options{Repo: repo.FullName(), User: giteatest.Reviewer}, want},
			{giteatest.Outsider, inboxjob.Options{Repo: repo.FullName()}, nil},
		} {
			list, err := inboxjob.Run(t.Context(), onGitea(t, repo, test.who), test.options)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, item := range list.Items {
				if item.Row.Pull.Repo.Name == repo.Name {
					got = append(got, fmt.Sprint(item.Row.Pull.Number, " ", item.Turn.Role))
				}
			}
			if !slices.Equal(got, test.want) || !list.Complete() {
				t.Errorf("%s with %+v: got %q, want %q; gaps %q", test.who, test.options, got, test.want, list.Gaps)
			}
		}
		for _, options := range []inboxjob.Options{{Org: "nowhere"}, {User: "nowhere"}, {Repo: "acme/nowhere"}} {
			if _, err := inboxjob.Run(t.Context(), onGitea(t, repo, giteatest.Gate), options); err == nil || !strings.Contains(err.Error(), "nowhere") {
				t.Errorf("%+v: got %v", options, err)
			}
		}
	})

	t.Run("nudge", func(t *testing.T) { nudgeTwice(t, repo, asked) })
}

// nudgeTwice expects one reminder, from the first run.
func nudgeTwice(t *testing.T, repo *giteatest.Repo, asked *giteatest.Pull) {
	for run, want := range []int{1, 0} {
		loader := onGitea(t, repo, giteatest.Gate)
		var todo plan.Plan
		_, err := readyjob.Run(t.Context(), loader, load.Selection{Names: []string{asked.Link()}}, readyjob.Options{Judged: func(read load.Pull, result *ready.Result) {
			todo, _ = inbox.Nudge(read.Snapshot, result, read.Policy, time.Now().Add(time.Hour))
		}})
		if err != nil {
			t.Fatal(err)
		}
		if receipts, err := apply.Plan(t.Context(), loader, todo); err != nil || len(receipts) != want {
			t.Errorf("run %d: got %v, %v", run+1, receipts, err)
		}
	}
}
