package mergejob_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
	mergejob "pullgate/internal/job/merge"
	"pullgate/internal/load"
	"pullgate/internal/merge"
)

// A rig merges on a fake GitHub. Its clock moves only while it sleeps.
type rig struct {
	*github.Server
	t   *testing.T
	now time.Time
	// asleep runs in each pause, as CI and other people would.
	asleep  func(*github.World)
	reports []string
}

func newRig(t *testing.T, token string, world github.World) *rig {
	r := &rig{t: t, now: time.Now().Truncate(time.Second), asleep: func(*github.World) {}}
	world.Now = r.now
	r.Server = github.Start(t, world)
	for _, variable := range append(r.Env(token), "GH_HOST=github.com", "GH_CONFIG_DIR="+t.TempDir(), "PULLGATE_JOURNAL=off") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return r
}

func (r *rig) pass(pause time.Duration) {
	r.now = r.now.Add(pause)
	r.Update(func(world *github.World) {
		world.Now = r.now
		r.asleep(world)
	})
}

func (r *rig) loader() *load.Loader {
	loader := load.New(load.Settings{Dir: r.t.TempDir(), Repo: github.DefaultRepo})
	loader.Now = func() time.Time { return r.now }
	loader.Sleep = func(_ context.Context, pause time.Duration) error {
		r.pass(pause)
		return nil
	}
	return loader
}

func (r *rig) report(line string) { r.reports = append(r.reports, line) }

func waiting() mergejob.Options {
	return mergejob.Options{Options: merge.Options{Wait: true}, Interval: 10 * time.Second, Timeout: 10 * time.Minute}
}

func (r *rig) plan(options mergejob.Options) *mergejob.Batch {
	r.t.Helper()
	options.Report = r.report
	batch, err := mergejob.Plan(r.t.Context(), r.loader(), load.Selection{All: true}, options)
	if err != nil {
		r.t.Fatal(err)
	}
	return batch
}

func (r *rig) run(batch *mergejob.Batch) merge.Results {
	r.t.Helper()
	if err := batch.Run(r.t.Context()); err != nil {
		r.t.Fatal(err)
	}
	return batch.Results()
}

func (r *rig) mergeAll(options mergejob.Options) merge.Results { return r.run(r.plan(options)) }

func (r *rig) auto() merge.Results {
	r.t.Helper()
	run, err := mergejob.Auto(r.t.Context(), r.loader(), mergejob.AutoOptions{Label: "automerge", Report: r.report})
	if err != nil {
		r.t.Fatal(err)
	}
	return run.Results
}

// want takes one "STATE TEXT" for each pull request, by number. The reason must hold the text.
func (r *rig) want(results merge.Results, want ...string) {
	r.t.Helper()
	slices.SortFunc(results, func(a, b *merge.Result) int { return a.Number - b.Number })
	if len(results) != len(want) {
		r.t.Fatalf("got %d results, want %d", len(results), len(want))
	}
	for i, result := range results {
		state, text, _ := strings.Cut(want[i], " ")
		merged := r.Pull(result.Number).State == "MERGED"
		if string(result.State) != state || !strings.Contains(result.Reason, text) || merged != (state == "merged") {
			r.t.Errorf("#%d is %s (merged: %t): %s\nwant %s", result.Number, result.State, merged, result.Reason, want[i])
		}
	}
}

// wantWrites takes the end of each write's path, in order.
func (r *rig) wantWrites(want ...string) {
	r.t.Helper()
	var got []string
	for _, request := range r.Requests() {
		if request.IsWrite() {
			got = append(got, strings.TrimPrefix(request.Path, "/repos/"+github.DefaultRepo+"/"))
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Errorf("the writes are %q, want %q", got, want)
	}
}

func (r *rig) change(number int, edit func(*github.Pull)) {
	r.Update(func(world *github.World) { edit(world.Pull(number)) })
}

// finishChecks is a CI that passes every head.
func finishChecks(world *github.World) {
	for _, pull := range world.Pulls {
		current := slices.IndexFunc(pull.Checks, func(check github.Check) bool { return check.Commit == "" })
		if current < 0 {
			pull.Checks = append(pull.Checks, github.Check{})
		} else if pull.Checks[current].Status != "COMPLETED" {
			pull.Checks[current].Status, pull.Checks[current].Conclusion = "COMPLETED", "SUCCESS"
		}
	}
}

func upToDateOnly(pulls ...*github.Pull) github.World {
	world := github.With(pulls...)
	world.Protection.Ruleset = &github.Rules{UpToDate: true, Checks: []github.RequiredCheck{{Name: "build"}}}
	return world
}

func withPolicy(policy string, world github.World) github.World {
	world.Files = map[string]string{".pullgate.yml": policy}
	return world
}

func failing(name string) []github.Check {
	return []github.Check{{Name: name, Conclusion: "FAILURE"}}
}
