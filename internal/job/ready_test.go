package job_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	fake "pullgate/internal/fake/github"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/ready"
)

// runnerOn returns a runner whose clock moves only while it sleeps, and its sleeps.
func runnerOn(t *testing.T, server *fake.Server) (*load.Loader, *[]time.Duration) {
	for _, variable := range append(server.Env(fake.TokenWrite), "GH_HOST=github.com", "GH_CONFIG_DIR="+t.TempDir()) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	runner, now := load.New(load.Settings{Dir: t.TempDir(), Repo: fake.DefaultRepo}), time.Now()
	var sleeps []time.Duration
	runner.Now = func() time.Time { return now }
	runner.Sleep = func(_ context.Context, pause time.Duration) error {
		sleeps, now = append(sleeps, pause), now.Add(pause)
		return nil
	}
	return runner, &sleeps
}

func copiesOf(count int, pull fake.Pull) fake.World {
	var world fake.World
	for range count {
		world.Pulls = append(world.Pulls, new(pull))
	}
	return world
}

func TestAHundredPullsTakeAtMostTwelveRequests(t *testing.T) {
	server := fake.Start(t, copiesOf(100, fake.Pull{}))
	runner, _ := runnerOn(t, server)
	var done, total int
	runner.Progress = func(read, all int) { done, total = read, all }
	rows, err := readyjob.Run(t.Context(), runner, load.Selection{All: true}, readyjob.Options{})
	if err != nil || len(rows) != 100 || done != 100 || total != 100 {
		t.Fatalf("%d rows, and progress ended at %d of %d: %v", len(rows), done, total, err)
	}
	for _, row := range rows {
		if row.Err != nil || row.Result.Number != row.Pull.Number || row.Result.Verdict != ready.Merge {
			t.Errorf("#%d: %+v", row.Pull.Number, row)
		}
	}
	if sent := len(server.Requests()); sent > 12 {
		t.Errorf("sent %d requests", sent)
	}
}

func TestAListCutShortKeepsItsRowsAndIsAnError(t *testing.T) {
	server := fake.Start(t, copiesOf(101, fake.Pull{}))
	server.Before(func(request fake.Request) *fake.Reply {
		if strings.Contains(request.Body, `"after":`) {
			return &fake.Reply{Status: 403}
		}
		return nil
	})
	runner, _ := runnerOn(t, server)
	if rows, err := readyjob.Run(t.Context(), runner, load.Selection{All: true}, readyjob.Options{}); len(rows) != 100 || err == nil {
		t.Errorf("%d rows: %v", len(rows), err)
	}
}

func TestWatchPollsPolitely(t *testing.T) {
	for pulls, want := range map[int][]int{
		1: {16, 24, 36, 54, 81, 96, 93}, // It slows while nothing changes, and stops on time.
		9: {64, 64, 64, 64, 81, 63},
	} {
		runner, sleeps := runnerOn(t, fake.Start(t, copiesOf(pulls, fake.Pull{Checks: []fake.Check{{Status: "QUEUED"}}})))
		shown := 0
		watch := readyjob.WatchOptions{Interval: 16 * time.Second, Timeout: 400 * time.Second, Show: func([]ready.Row) { shown++ }}
		if _, err := readyjob.Watch(t.Context(), runner, load.Selection{All: true}, readyjob.Options{}, watch); err != nil {
			t.Fatal(err)
		}
		var seconds []int
		for _, sleep := range *sleeps {
			seconds = append(seconds, int(sleep.Seconds()))
		}
		if !slices.Equal(seconds, want) || shown != 1 {
			t.Errorf("%d pull requests: slept %v, want %v; shown %d times", pulls, seconds, want, shown)
		}
	}
}

func count[T any](items []T, matches func(T) bool) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(item) }))
}
