package server

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/model"
	"pullgate/internal/frontend/server/store"
)

// limit refuses some requests for a time, as a spent rate limit does.
func (r *rig) limit(lasts time.Duration, matches func(github.Request) bool) {
	end := time.Now().Add(lasts)
	r.github.Before(func(request github.Request) *github.Reply {
		if left := time.Until(end); left > 0 && matches(request) {
			return github.RateLimited(request, left)
		}
		return nil
	})
}

func isREST(request github.Request) bool { return strings.HasPrefix(request.Path, "/repos/") }

// gates returns what each of the first pull requests shows as ready and as check.
func (r *rig) gates(pulls int) string {
	var all []string
	for number := 1; number <= pulls; number++ {
		checks := append([]string{""}, history(r.github.Pull(number), "pullgate/check")...)
		all = append(all, r.verdict(number)+"/"+checks[len(checks)-1])
	}
	return strings.Join(all, " ")
}

// startPassing starts a server on which three pull requests pass both gates.
func (r *rig) startPassing() {
	r.withDefaults("{serve: {check: true}, check: {enforcement_level: strict, skip: [linked-issue, description]}}").start().announce(1, 2, 3)
	r.drain()
	if gates := r.gates(3); gates != "SUCCESS/SUCCESS SUCCESS/SUCCESS SUCCESS/SUCCESS" {
		r.t.Fatal(gates, r.github.Pull(1).Comments)
	}
}

func threePulls() github.World { return github.With(&github.Pull{}, &github.Pull{}, &github.Pull{}) }

func TestAnEventThatCannotBeReadWithdrawsBothPasses(t *testing.T) {
	t.Parallel()
	for name, breakReads := range map[string]func(*rig){
		"a spent limit": func(r *rig) { r.limit(time.Hour, github.Request.IsGraphQL) },
		"errors": func(r *rig) {
			r.github.Before(func(request github.Request) *github.Reply {
				if request.IsGraphQL() {
					return &github.Reply{Status: 400, Body: "{}"}
				}
				return nil
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			asBoth(t, threePulls(), func(r *rig) {
				r.startPassing()
				r.stop() // What stands is remembered.
				breakReads(r)
				r.start().announce(1)
				r.until("the first is withdrawn", func() bool { return r.gates(1) == "PENDING/PENDING" })
				r.deliver("check_run", `"check_run":{"name":"build","head_sha":%q,"pull_requests":[]}`, r.github.Pull(2).HeadOID)
				r.until("only those with events are withdrawn", func() bool { return r.gates(3) == "PENDING/PENDING PENDING/PENDING SUCCESS/SUCCESS" })
			})
		})
	}
}

func TestAnAppWithdrawsByGraphQLWhileRESTIsSpent(t *testing.T) {
	t.Parallel()
	r := newRig(t, installed(threePulls()))
	r.startPassing()
	r.limit(time.Hour, isREST)
	r.change(1, func(pull *github.Pull) { pull.Checks[0].Conclusion = "FAILURE" })
	r.announce(1)
	r.until("both fail", func() bool { return r.gates(1) == "FAILURE/FAILURE" })
}

func TestWithdrawalsGoFirstWhenALimitEnds(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.With(&github.Pull{Draft: true}, &github.Pull{}))
	r.config.beat = time.Second
	r.start().announce(1, 2)
	r.drain()
	r.limit(5*time.Second, isREST)
	r.change(1, func(pull *github.Pull) { pull.Draft = false })
	r.change(2, func(pull *github.Pull) { pull.Draft = true })
	r.announce(1, 2)
	r.drain()
	writes := slices.DeleteFunc(r.github.Requests(), func(request github.Request) bool { return !request.IsWrite() })
	r.want("the verdicts", []string{r.verdict(1), r.verdict(2)}, "[SUCCESS FAILURE]")
	r.want("the new pass is the last write", strings.Contains(writes[len(writes)-1].Body, `"success"`), true)
}

func TestASweepThatFailsWithdrawsNothing(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*rig){
		"a limit on reading": func(r *rig) {
			r.limit(time.Hour, func(request github.Request) bool { return strings.Contains(request.Body, "mergeStateStatus") })
		},
		"an unreadable pull request": func(r *rig) { r.change(1, func(pull *github.Pull) { pull.Broken = []string{"body"} }) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, threePulls())
			r.startPassing()
			fault(r)
			r.stop()
			r.config.SweepEvery = time.Hour
			r.start().until("a reading has failed", func() bool { return r.runs(judge, "delayed")+r.runs(judge, "retried") > 0 })
			r.want("the gates", r.gates(3), "SUCCESS/SUCCESS SUCCESS/SUCCESS SUCCESS/SUCCESS")
		})
	}
}

type pacingLog struct{ paced, blamed atomic.Bool }

func (l *pacingLog) Write(line []byte) (int, error) {
	l.paced.CompareAndSwap(false, strings.Contains(string(line), "spacing out its writes"))
	l.blamed.CompareAndSwap(false, strings.Contains(string(line), "rate limit is spent"))
	return len(line), nil
}

func TestPacedWritesHoldUpNoWithdrawalAndAreNotBlamedOnGitHub(t *testing.T) {
	t.Parallel()
	const count = 55 // With three writes each, these are more than a minute takes.
	var world github.World
	var all []int
	for i := range count {
		world.Pulls, all = append(world.Pulls, &github.Pull{}), append(all, i+1)
	}
	var log pacingLog
	r := newRig(t, world).withDefaults("serve: {check: true}")
	r.config.Log, r.config.hour = slog.New(slog.NewTextHandler(&log, nil)), 1000*time.Hour
	r.start().announce(1)
	r.drain()
	r.announce(all[1:]...)
	r.until("a write is paced", log.paced.Load)
	r.change(1, func(pull *github.Pull) { pull.Draft = true })
	r.announce(1)
	r.until("a pass is still withdrawn", func() bool { return r.verdict(1) == "FAILURE" })
	r.want("GitHub is blamed", log.blamed.Load(), false)
}

func TestAFloodOfEventsOnOnePullRequestIsThrottled(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.With(&github.Pull{}, &github.Pull{})).start()
	r.announce(1)
	r.drain()
	r.exec(fmt.Sprint(`UPDATE pulls SET busy_until = `, time.Now().Add(time.Hour).UnixMilli()))
	for range 3 {
		r.announce(1, 2)
	}
	r.until("it waits, and the other is served", func() bool { return r.runs(judge, "delayed") > 0 && r.verdict(2) == "SUCCESS" })
	r.want("its readings and its verdict", fmt.Sprint(r.readings(1), r.verdict(1)), "[1]PENDING")
}

func TestEachVerdictCountsTowardsTheThrottle(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.World{})
	run := &taskRun{server: &server{Config: r.config}}
	run.beat = time.Second
	var pull store.Pull
	for range verdictBurst {
		r.must(run.throttle(t.Context(), &pull))
	}
	r.want("the backlog", time.Until(pull.BusyUntil).Round(time.Minute), 30*time.Minute)
}

func TestATaskThatCrashesTwiceIsSetAsideUntilAPush(t *testing.T) {
	for _, crashing := range []kind{judge, reviewPull} {
		t.Run(string(crashing), func(t *testing.T) {
			r := newRig(t, installed(github.With(pullWith("return firstTry;"))))
			reviewer := r.withModel(func(call model.Call) model.Reply {
				return model.Reply{Text: `{"findings": []}`, Hang: strings.Contains(call.Text(), "firstTry")}
			})
			if r.start(); crashing == judge {
				r.holdReading()
			} else {
				r.announce(1)
				r.until("it passes, and is being reviewed", func() bool { return len(reviewer.Calls()) > 0 && r.verdict(1) == "SUCCESS" })
			}
			r.stop()
			r.exec(`UPDATE river_job SET attempt = 2 WHERE id IN (SELECT job_id FROM tasks)`) // As two crashes leave it.
			readings := r.readings(1)
			r.start().drain()
			r.announce(1)
			r.drain()
			r.want("the verdict and the readings", fmt.Sprint(r.verdict(1), r.readings(1)), fmt.Sprint("PENDING", readings))
			r.shows("/", "stopped the server twice")

			r.change(1, func(pull *github.Pull) { pull.Files = pullWith("return gross;").Files })
			r.announce(1)
			r.drain()
			r.want("the verdict after a push", r.verdict(1), "SUCCESS")
		})
	}
}

func TestACheckRunIsRewrittenOnlyForANewResultOrReason(t *testing.T) {
	t.Parallel()
	r := newRig(t, installed(github.With(&github.Pull{Draft: true}))).start()
	r.announce(1)
	r.drain()
	r.change(1, func(pull *github.Pull) { pull.Checks = append(pull.Checks, github.Check{Name: "lint"}) })
	r.announce(1)
	r.drain()
	r.want("readings and writes", fmt.Sprint(r.readings(1), r.count(func(request github.Request) bool { return request.IsWrite() && isREST(request) })), "[2] 1")
}
