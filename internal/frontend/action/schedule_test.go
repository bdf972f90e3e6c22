package action

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
)

// openPulls returns a world in which the last few pull requests have no result, and the others a passing one.
func openPulls(count, unjudged int) (world github.World) {
	for i := range count {
		pull := &github.Pull{}
		if i < count-unjudged {
			pull.Statuses = []github.Status{{
				Context: "pullgate/ready", State: "SUCCESS", Description: "MERGE: Nothing stands in the way.", Creator: "github-actions[bot]", CreatedAt: time.Now(),
			}}
		}
		world.Pulls = append(world.Pulls, pull)
	}
	return world
}

func (r *rig) withResults() (count int) {
	r.View(func(world *github.World) {
		for _, pull := range world.Pulls {
			if slices.ContainsFunc(pull.Statuses, func(status github.Status) bool { return status.Context == "pullgate/ready" }) {
				count++
			}
		}
	})
	return count
}

func TestTheScheduleSpendsHalfOfTheLimitOnTheStalest(t *testing.T) {
	const open, unjudged, hourly = 120, 20, 200
	r := newRig(t, github.TokenActions, openPulls(open, unjudged))
	r.Enforce(github.Limits{Hourly: hourly})
	r.set("INPUT_JOBS=ready")
	for run := range 2 {
		got := r.run(onSchedule())
		if used := r.Usage(); got.err != nil || r.withResults() != open || used.Points > hourly/2 || used.RESTRequests > hourly/2 || !strings.Contains(got.log, "left for a later run") {
			t.Errorf("after run %d, %d have results, for %+v: %v", run+1, r.withResults(), used, got)
		}
	}
}

// BenchmarkScheduleOf1000 is one hour's two runs with the Actions token's 1,000 points.
func BenchmarkScheduleOf1000(b *testing.B) {
	for name, unjudged := range map[string]int{"none judged": 1000, "100 unjudged": 100} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r := newRig(b, github.TokenActions, openPulls(1000, unjudged))
				r.Enforce(github.Limits{Hourly: 1000})
				r.set("INPUT_JOBS=ready")
				r.must(r.run(onSchedule()).err)
				r.must(r.run(onSchedule()).err)
				used := r.Usage()
				b.ReportMetric(float64(used.Points), "points")
				b.ReportMetric(float64(used.RESTRequests), "REST-requests")
				b.ReportMetric(float64(used.Refused), "refused")
				b.ReportMetric(float64(r.withResults()-(1000-unjudged)), "new-results")
			}
		})
	}
}

func TestOnlyTheScheduleRemindsAndOnlyOnce(t *testing.T) {
	began := time.Now().Add(-72 * time.Hour)
	asked := func(at time.Time) *github.Pull {
		return &github.Pull{CreatedAt: at, Events: []github.Event{{Requested: "carol", CreatedAt: at}}, Reviews: []github.Review{}, Requested: []string{"carol"}}
	}
	world := github.With(asked(began), asked(time.Now()))
	world.Files = map[string]string{".pullgate.yml": "nudge: {after: 2d}"}
	r := newRig(t, github.TokenActions, world)
	r.set("INPUT_JOBS=ready")
	for i, test := range []struct {
		on   trigger
		want int
	}{{onPull("synchronize"), 0}, {onSchedule(), 1}, {onSchedule(), 1}} {
		got := r.run(test.on)
		if said := r.Pull(1).Comments; got.err != nil || len(said) != test.want || len(r.Pull(2).Comments) > 0 {
			t.Errorf("after run %d it has said %v: %v", i+1, said, got)
		}
	}
}
