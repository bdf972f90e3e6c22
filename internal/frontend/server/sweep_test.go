package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
	"pullgate/internal/frontend/server/store"
)

func isListing(request github.Request) bool { return strings.Contains(request.Body, "query Summaries") }

// known returns the stored pull requests, and stops the server.
func (r *rig) known() (names []string) {
	r.stop()
	opened, err := store.Open(r.t.Context(), r.config.Database)
	r.must(err)
	defer func() { r.must(opened.Close()) }()
	entries, err := opened.Entries(r.t.Context())
	r.must(err)
	for _, entry := range entries {
		names = append(names, fmt.Sprint(entry.Repo, "#", entry.Number))
	}
	return names
}

func TestASweepRereadsOnlyWhatChangedOrIsPending(t *testing.T) {
	t.Parallel()
	const pending, edited, failing, merged = 2, 3, 4, 5
	world := github.With(&github.Pull{}, &github.Pull{Checks: []github.Check{{Status: "QUEUED"}}}, &github.Pull{}, &github.Pull{}, &github.Pull{})
	asBoth(t, world, func(r *rig) {
		if !r.config.App.Registered() {
			r.config.Repos = []string{github.DefaultRepo}
		}
		r.sweep()
		r.want("readings of what is new", r.readings(5), "[1 1 1 1 1]")
		r.sweep()
		r.want("readings, though publishing has added a check to each", r.readings(5), "[1 2 1 1 1]")

		r.change(edited, func(pull *github.Pull) { pull.Draft, pull.UpdatedAt = true, time.Now() })
		r.change(failing, func(pull *github.Pull) { pull.Checks[0].Conclusion = "FAILURE" })
		r.change(merged, func(pull *github.Pull) { pull.State = "MERGED" })
		r.sweep()
		r.want("readings after changes that no delivery announced", r.readings(5), "[1 3 2 2 1]")
		r.want("verdicts", []string{r.verdict(1), r.verdict(pending), r.verdict(edited), r.verdict(failing)}, "[SUCCESS PENDING FAILURE FAILURE]")
		r.want("listings", r.count(isListing), 3)
		r.want("known", r.known(), "[acme/shop#1 acme/shop#2 acme/shop#3 acme/shop#4]")
	})
}

func TestASweepListsWithoutChecksWhereTheyAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, installed(github.World{Faults: github.Faults{Missing: []string{"PullRequest.statusCheckRollup"}}}))
	r.sweep()
	r.sweep()
	r.want("the verdict, and readings", fmt.Sprint(r.verdict(1), r.readings(1)), "SUCCESS[1]")
}

func TestASweepKeepsToItsAllowanceAndShowsWhatItLeftOut(t *testing.T) {
	t.Parallel()
	const hourlyLimit, open = 200, 80
	var world github.World
	for i := range open {
		world.Pulls = append(world.Pulls, &github.Pull{Title: fmt.Sprint("Change ", i+1)})
	}
	r := newRig(t, installed(world))
	r.github.Enforce(github.Limits{Hourly: hourlyLimit})
	for range 3 {
		r.sweep()
	}
	used := r.github.Usage()
	if used.Points > hourlyLimit*6/10 || used.RESTRequests > hourlyLimit*6/10 || used.Writes < 20 {
		t.Errorf("the sweeps used %+v", used)
	}
	r.shows("/", fmt.Sprintf(`class="faint">%d<`, open), fmt.Sprintf("%d pull requests not judged yet", open-used.Writes), "spent its allowance")
	r.shows("/pulls/acme/shop/1", "Change 1", "Not judged yet")

	// An event is not held to the allowance.
	r.announce(1)
	r.drain()
	r.want("its verdict", r.verdict(1), "SUCCESS")
}

func TestARenamedRepositoryIsListedOnce(t *testing.T) {
	t.Parallel()
	for name, notice := range map[string]func(*rig){
		"by a sweep": (*rig).sweep,
		"by an event": func(r *rig) {
			r.send(github.PullDelivery("acme/store", 0, 1))
			r.drain()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, github.With(&github.Pull{}, &github.Pull{})).start()
			r.announce(1, 2)
			r.drain()
			r.github.Update(func(world *github.World) { world.Name, world.FormerName = "acme/store", github.DefaultRepo })
			notice(r)
			r.want("known", r.known(), "[acme/store#1 acme/store#2]")
		})
	}
}

func TestAnAppFollowsItsInstallations(t *testing.T) {
	t.Parallel()
	r := newRig(t, installed(github.World{Others: []*github.Repo{{Name: "acme/docs", Pulls: []*github.Pull{{}}}}}))
	for _, step := range []struct {
		installation github.Installation
		want         string
	}{
		{github.Installation{ID: shop, Repos: []string{"acme/shop"}}, "[acme/shop#1]"},
		{github.Installation{ID: shop, Repos: []string{"acme/docs"}}, "[acme/docs#1]"},
		{github.Installation{ID: shop, Repos: []string{"acme/docs"}, Suspended: true}, "[]"},
	} {
		r.github.Update(func(world *github.World) { world.App.Installations[0] = step.installation })
		r.start().deliver("installation_repositories", `"action":"added"`)
		r.drain()
		r.want("known", r.known(), step.want)
	}
}

func TestARepositoryThatHasGoneIsForgotten(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.World{}).start()
	r.announce(1)
	r.drain()
	r.github.Update(func(world *github.World) { world.Name = "other/shop" })
	r.sweep()
	r.sweep()
	r.want("listings", r.count(isListing), 1)
	r.want("known", r.known(), "[]")
}
