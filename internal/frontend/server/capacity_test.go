package server

import (
	"flag"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"pullgate/internal/fake/github"
)

// speedUp is how much faster than the clock these benchmarks run. The server's waits,
// its pacing and the fake's rate limits all shrink by it, and the figures are scaled back.
// A busy machine needs a lower one, since the work itself does not shrink.
var speedUp = flag.Int("speed-up", 10, "how much faster than the clock the capacity benchmarks run")

func newLimitedRig(b *testing.B, world github.World) *rig {
	r := newRig(b, installed(world))
	r.config.Log, r.config.beat, r.config.hour = slog.New(slog.NewTextHandler(b.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})), time.Second/time.Duration(*speedUp), time.Hour/time.Duration(*speedUp)
	r.config.SweepEvery = r.config.hour / 6
	r.github.Enforce(github.Limits{Hour: r.config.hour})
	return r
}

func (r *rig) reportUsage(b *testing.B) {
	used := r.github.Usage()
	b.ReportMetric(float64(used.Points), "points")
	b.ReportMetric(float64(used.RESTRequests), "REST-requests")
	b.ReportMetric(float64(used.Writes), "writes")
	b.ReportMetric(float64(used.Refused), "refused")
}

// BenchmarkCapacityFillIn starts an empty server on 1,000 open pull requests.
func BenchmarkCapacityFillIn(b *testing.B) {
	const open = 1000
	for b.Loop() {
		var world github.World
		for range open {
			world.Pulls = append(world.Pulls, &github.Pull{})
		}
		r := newLimitedRig(b, world)
		started := time.Now()
		for r.start(); r.github.Usage().Writes < open; time.Sleep(r.config.beat) {
			if time.Since(started) > 2*r.config.hour {
				b.Fatalf("%d have a verdict after two hours", r.github.Usage().Writes)
			}
		}
		b.ReportMetric(time.Since(started).Minutes()*float64(*speedUp), "minutes")
		r.reportUsage(b)
		r.stop()
	}
}

// BenchmarkCapacityHour pushes three times to each of 150 pull requests, evenly over an hour.
// A push starts some checks, which end one by one over six minutes.
func BenchmarkCapacityHour(b *testing.B) {
	const pulls, pushes = 150, 3
	for _, checks := range []int{3, 12} {
		b.Run(fmt.Sprint(checks, " checks"), func(b *testing.B) {
			for b.Loop() {
				var world github.World
				for range pulls {
					world.Pulls = append(world.Pulls, &github.Pull{})
				}
				r := newLimitedRig(b, world)
				r.start()
				delays := make([]time.Duration, pulls*pushes)
				var all sync.WaitGroup
				for i := range delays {
					all.Go(func() {
						time.Sleep(r.config.hour * time.Duration(i) / (pulls * pushes))
						delays[i] = r.pushAndPass(i%pulls+1, checks) * time.Duration(*speedUp)
					})
				}
				all.Wait()
				slices.Sort(delays)
				b.ReportMetric(delays[len(delays)/2].Seconds(), "median-delay-s")
				b.ReportMetric(delays[len(delays)-1].Seconds(), "worst-delay-s")
				onTime, _ := slices.BinarySearch(delays, 10*time.Minute)
				b.ReportMetric(float64(len(delays)-onTime), "over-10-minutes")
				r.reportUsage(b)
				r.stop()
			}
		})
	}
}

// pushAndPass returns the time from the end of the last check to the passing gate. It gives up after ten minutes.
func (r *rig) pushAndPass(number, checks int) time.Duration {
	r.change(number, func(pull *github.Pull) {
		pull.Commits, pull.Checks, pull.Reviews, pull.UpdatedAt = append(pull.Commits, "Go on"), nil, []github.Review{{}}, time.Now()
		for i := range checks {
			pull.Checks = append(pull.Checks, github.Check{Name: fmt.Sprint("check ", i), Status: "IN_PROGRESS"})
		}
	})
	head := r.github.Pull(number).HeadOID
	r.announce(number)
	for i := range checks {
		time.Sleep(r.config.hour / 10 / time.Duration(checks))
		r.change(number, func(pull *github.Pull) { pull.Checks[i].Status, pull.Checks[i].Conclusion = "COMPLETED", "SUCCESS" })
		r.deliver("check_run", `"action":"completed","check_run":{"name":"check %d","head_sha":%q,"pull_requests":[{"number":%d,"base":{"repo":{"id":1}}}]}`, i, head, number)
	}
	ended := time.Now()
	for r.verdict(number) != "SUCCESS" && time.Since(ended) < r.config.hour/6 {
		time.Sleep(r.config.beat)
	}
	if r.verdict(number) != "SUCCESS" {
		r.t.Logf("#%d still shows %q", number, history(r.github.Pull(number), "pullgate/ready"))
	}
	return time.Since(ended)
}
