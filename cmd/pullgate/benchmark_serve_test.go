//go:build linux

package main

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/fake/database"
	"pullgate/internal/fake/github"
)

var loadTime = flag.Duration("load", time.Minute, "how long BenchmarkServe/load sends deliveries")

func BenchmarkServe(b *testing.B) {
	binary := buildBinary(b)
	b.Run("idle", func(b *testing.B) { benchmarkIdle(b, binary) })
	b.Run("command", func(b *testing.B) { benchmarkCommand(b, binary) })
	b.Run("burst", func(b *testing.B) { benchmarkBurst(b, binary) })
	b.Run("load", func(b *testing.B) { benchmarkLoad(b, binary, database.SQLite(b)) })
	b.Run("postgres", func(b *testing.B) { benchmarkLoad(b, binary, database.Postgres(b)) })
}

func serveOnePull(b *testing.B, binary string) (*github.Server, *replica) {
	world := usualWorld(1)
	world.App.Installations = []github.Installation{{ID: 1, Repos: []string{github.DefaultRepo}}}
	server := github.Start(b, world)
	return server, startReplica(b, binary, append(isolated(b, server), asApp(b)...), "--sweep", "0")
}

func (r *replica) mustDeliver(delivery github.Delivery) {
	if !r.deliver(delivery) {
		r.t.Error("a delivery was not acknowledged")
	}
}

// benchmarkIdle times an event until GitHub has its verdict.
func benchmarkIdle(b *testing.B, binary string) {
	server, gate := serveOnePull(b, binary)
	published := make(chan time.Time, 1)
	server.After(func(request github.Request) *github.Reply {
		if request.IsWrite() && strings.Contains(request.Path, "/check-runs") {
			published <- time.Now()
		}
		return nil
	})
	var waits []time.Duration
	for b.Loop() {
		server.Update(func(world *github.World) { world.Pull(1).Draft = !world.Pull(1).Draft })
		sent := time.Now()
		gate.mustDeliver(github.PullDelivery(github.DefaultRepo, 1, 1))
		gate.drain(time.Minute)
		if len(published) == 0 {
			b.Fatal("no verdict was published")
		}
		waits = append(waits, (<-published).Sub(sent))
	}
	b.ReportMetric(percentile(waits, 50).Seconds(), "median-s")
	b.ReportMetric(slices.Max(waits).Seconds(), "slowest-s")
}

// benchmarkCommand times a comment's event until GitHub has the reply. An override reads the most.
func benchmarkCommand(b *testing.B, binary string) {
	server, gate := serveOnePull(b, binary)
	replied := make(chan time.Time, 1)
	server.After(func(request github.Request) *github.Reply {
		if request.IsWrite() && strings.HasSuffix(request.Path, "/comments") {
			replied <- time.Now()
		}
		return nil
	})
	const body = "/pullgate override size It is generated."
	var waits []time.Duration
	for b.Loop() {
		server.Update(func(world *github.World) {
			world.Pull(1).Comments = append(world.Pull(1).Comments, github.Comment{Body: body, CreatedAt: time.Now()})
		})
		comments := server.Pull(1).Comments
		fields := fmt.Sprintf(`"action":"created","issue":{"number":1,"pull_request":{}},"comment":{"id":%d,"body":%q,"user":{"login":"bob"}}`, comments[len(comments)-1].ID, body)
		sent := time.Now()
		gate.mustDeliver(github.NewDelivery(github.DefaultRepo, 1, "issue_comment", fields))
		if gate.drain(time.Minute); len(replied) == 0 {
			b.Fatal("there was no reply")
		}
		waits = append(waits, (<-replied).Sub(sent))
	}
	b.ReportMetric(percentile(waits, 50).Seconds(), "median-s")
	b.ReportMetric(slices.Max(waits).Seconds(), "slowest-s")
}

// benchmarkBurst sends 50 events in a second, of which half name only the head commit.
func benchmarkBurst(b *testing.B, binary string) {
	server, gate := serveOnePull(b, binary)
	deliveries := []github.Delivery{
		github.PullDelivery(github.DefaultRepo, 1, 1),
		github.NewDelivery(github.DefaultRepo, 1, "status", fmt.Sprintf(`"sha":%q`, server.Pull(1).HeadOID)),
	}
	most := 0
	for b.Loop() {
		earlier := len(server.Requests())
		atRate(50, 50, func(i int) { gate.mustDeliver(deliveries[i%2]) })
		gate.drain(time.Minute)
		most = max(most, len(slices.DeleteFunc(server.Requests()[earlier:], func(request github.Request) bool {
			return !strings.Contains(request.Body, "mergeStateStatus")
		})))
	}
	b.ReportMetric(float64(most), "most-reads")
	b.ReportMetric(float64(len(server.Requests()))/float64(b.N), "requests")
}

// benchmarkLoad announces 10,000 pull requests over and over, while they are
// judged. It takes many installations for GitHub's limits to allow that.
func benchmarkLoad(b *testing.B, binary, address string) {
	const perSecond, installations, pullsEach, dashboardToken = 500, 500, 20, "sesame"
	server := manyInstallations(b, installations, pullsEach)
	env := append(isolated(b, server), append(asApp(b), "PULLGATE_DASHBOARD_TOKEN="+dashboardToken)...)
	gate := startReplica(b, binary, env, "--db", address, "--sweep", "0")
	// GitHub's own payloads for a pull request are about this long.
	padding := strings.Repeat(`"comments_url":"https://api.github.com/repos/acme/shop/issues/1/comments",`, 340)
	deliveries := int(loadTime.Seconds() * perSecond)
	// Collecting the fake's large heap would take the processors from what is being measured.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(4 << 30))
	runtime.GC()
	var refused atomic.Int64
	var waits []time.Duration
	for b.Loop() {
		waits = atRate(deliveries, perSecond, func(i int) {
			id, number := i%installations+1, i/installations%pullsEach+1
			if !gate.deliver(github.NewDelivery(repoOf(id), id, "pull_request", fmt.Sprintf(`"pull_request":{%s"number":%d}`, padding, number))) {
				refused.Add(1)
			}
		})
	}
	b.ReportMetric(float64(refused.Load()), "refused")
	b.ReportMetric(gate.metric("process_cpu_seconds_total")/loadTime.Seconds(), "cores")
	b.ReportMetric(percentile(waits, 50).Seconds()*1000, "p50-ms")
	b.ReportMetric(percentile(waits, 99).Seconds()*1000, "p99-ms")
	b.ReportMetric(slices.Max(waits).Seconds()*1000, "slowest-ms")
	b.ReportMetric(gate.drain(30*time.Minute).Seconds(), "backlog-s")
	b.ReportMetric(gate.metric(`pullgate_runs_total{ending="done"`), "verdicts")

	open := min(deliveries, installations*pullsEach)
	if page := gate.get("/?verdict=merge", dashboardToken); !strings.Contains(strings.ReplaceAll(page, ",", ""), fmt.Sprintf(" of %d<", open)) {
		b.Errorf("the dashboard does not show %d pull requests that can merge", open)
	}
	b.ReportMetric(peakMegabytes(b, gate.process), "peak-MB")
}

func repoOf(installation int) string { return fmt.Sprintf("team-%d/shop", installation) }

// manyInstallations takes writes without keeping them, since the fake goes over its whole world after each.
func manyInstallations(b *testing.B, installations, pullsEach int) *github.Server {
	world := github.World{Faults: github.Faults{Latency: roundTrip}, Tokens: map[string]github.Token{}}
	for id := 1; id <= installations; id++ {
		repo := usualWorld(pullsEach).Repo
		repo.Name = repoOf(id)
		world.Others = append(world.Others, &repo)
		world.Tokens[github.InstallationToken(id)] = github.Token{Login: "pullgate[bot]"}
	}
	server := github.Start(b, world)
	server.Replay()
	server.Before(func(request github.Request) *github.Reply {
		var id int
		if _, err := fmt.Sscanf(request.Path, "/app/installations/%d/access_tokens", &id); err == nil {
			return &github.Reply{Status: http.StatusCreated, Body: fmt.Sprintf(`{"token":%q,"expires_at":"2999-01-01T00:00:00Z"}`, github.InstallationToken(id))}
		} else if strings.HasSuffix(request.Path, "/check-runs") && request.IsWrite() {
			return &github.Reply{Status: http.StatusCreated, Body: "{}"}
		}
		return nil
	})
	return server
}

// atRate makes calls on time, however slow the earlier ones are. It returns how
// long each took from when it was due, so that a late sender hides nothing.
func atRate(calls, perSecond int, call func(i int)) []time.Duration {
	var running sync.WaitGroup
	took, started := make([]time.Duration, calls), time.Now()
	for i := range calls {
		due := started.Add(time.Duration(i) * time.Second / time.Duration(perSecond))
		time.Sleep(time.Until(due))
		running.Go(func() {
			call(i)
			took[i] = time.Since(due)
		})
	}
	running.Wait()
	return took
}

func percentile(times []time.Duration, percent int) time.Duration {
	slices.Sort(times)
	return times[len(times)*percent/100]
}

func peakMegabytes(b *testing.B, process *os.Process) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid)) // An unread status does not parse.
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	peak, _, _ = strings.Cut(peak, "kB")
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(peak), 64)
	if err != nil {
		b.Fatal(err)
	}
	return kibibytes * 1024 / 1e6
}
