package server

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pullgate/internal/fake/database"
	"pullgate/internal/fake/github"
	"pullgate/internal/forge/forges"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/policy"
)

const (
	secret = "It's a Secret to Everybody"
	// shop is the installation that has the default repository.
	shop = 11
)

// A rig is a server beside a fake GitHub.
type rig struct {
	t      testing.TB
	github *github.Server
	config Config
	url    string
	stop   func()
}

// newRig returns a server that has not started. It is an App if the world has installations.
func newRig(t testing.TB, world github.World) *rig {
	r := &rig{t: t, github: github.Start(t, world)}
	r.config = Config{
		Database: database.SQLite(t), WebhookSecret: secret, Model: reviewjob.ModelOptions{Model: "none", BudgetUSD: 1}, DailyBudgetUSD: 10,
		Log: slog.New(slog.NewTextHandler(t.Output(), nil)), beat: 20 * time.Millisecond, DashboardToken: "sesame",
	}
	var err error
	if len(world.App.Installations) > 0 {
		connectWith(r.github.Env(""), func() { r.config.App, err = forges.RegisteredApp(github.OwnAppID, github.AppKey()) })
	} else {
		connectWith(r.github.Env(github.TokenWrite), func() { r.config.App, err = forges.TokenApp() })
	}
	r.must(err)
	return r
}

func installed(world github.World) github.World {
	world.App.Installations = append(world.App.Installations, github.Installation{ID: shop, Repos: []string{github.DefaultRepo}})
	return world
}

// asBoth runs a test with a token and as an App.
func asBoth(t *testing.T, world github.World, test func(*rig)) {
	t.Run("token", func(t *testing.T) { test(newRig(t, world)) })
	t.Run("app", func(t *testing.T) { test(newRig(t, installed(world))) })
}

// setenv is for a test that reviews. It also gets a cache of its own, and cannot run in parallel.
func (r *rig) setenv(variables ...string) {
	for _, variable := range append(variables, "PULLGATE_CACHE_DIR="+r.t.TempDir()) {
		name, value, _ := strings.Cut(variable, "=")
		r.t.Setenv(name, value)
	}
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) withDefaults(text string) *rig {
	r.config.Defaults = &policy.File{Name: "org.yml", Text: text}
	return r
}

func (r *rig) start() *rig {
	listener, err := new(net.ListenConfig).Listen(r.t.Context(), "tcp", "127.0.0.1:0")
	r.must(err)
	ctx, cancel := context.WithCancel(r.t.Context())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, listener, r.config) }()
	r.url, r.stop = "http://"+listener.Addr().String(), sync.OnceFunc(func() {
		cancel()
		r.must(<-ended)
	})
	r.t.Cleanup(r.stop)
	return r
}

func (r *rig) get(path string, header ...string) (status int, body string) {
	r.t.Helper()
	return r.ask(http.MethodGet, path, nil, header...)
}

// shows checks that a page of the dashboard has each text, or lacks it if it starts with "!".
func (r *rig) shows(path string, texts ...string) {
	r.t.Helper()
	_, page := r.get(path, "Authorization", "Bearer sesame")
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(page, text) == absent {
			r.t.Errorf("%s should have %q: %t\n%s", path, text, !absent, page)
		}
	}
}

// ask takes headers as pairs of a name and a value.
func (r *rig) ask(method, path string, body io.Reader, header ...string) (status int, answer string) {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.url+path, body)
	r.must(err)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	r.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	r.must(err)
	return response.StatusCode, string(text)
}

func (r *rig) send(delivery github.Delivery) int {
	r.t.Helper()
	status, err := delivery.Send(r.t.Context(), http.DefaultClient, r.url+"/webhook", secret)
	r.must(err)
	return status
}

// deliver sends an event of the default repository, which must be queued.
func (r *rig) deliver(event, fields string, values ...any) {
	r.t.Helper()
	r.want(event, r.send(github.NewDelivery(github.DefaultRepo, shop, event, fmt.Sprintf(fields, values...))), http.StatusAccepted)
}

func (r *rig) announce(numbers ...int) {
	r.t.Helper()
	for _, number := range numbers {
		r.want("the answer", r.send(github.PullDelivery(github.DefaultRepo, shop, number)), http.StatusAccepted)
	}
}

func (r *rig) change(number int, edit func(*github.Pull)) {
	r.github.Update(func(world *github.World) { edit(world.Pull(number)) })
}

// metric sums the series that start with a text.
func (r *rig) metric(prefix string) (sum float64) {
	r.t.Helper()
	_, all := r.get("/metrics")
	for line := range strings.Lines(all) {
		if strings.HasPrefix(line, prefix) {
			value, err := strconv.ParseFloat(strings.Fields(line)[1], 64)
			r.must(err)
			sum += value
		}
	}
	return sum
}

func (r *rig) runs(task kind, ending string) int {
	return int(r.metric(fmt.Sprintf("pullgate_runs_total{ending=%q,task=%q}", ending, task)))
}

func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	for end := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			r.t.Fatal("gave up waiting until " + what)
		}
	}
}

// drain waits until no task waits or runs.
func (r *rig) drain() {
	r.t.Helper()
	r.until("no task is left", func() bool { return r.metric("pullgate_tasks") == 0 })
}

// sweep restarts the server, which then sweeps once.
func (r *rig) sweep() {
	r.t.Helper()
	if r.stop != nil {
		r.stop()
	}
	r.config.SweepEvery = 100 * 365 * 24 * time.Hour
	r.start().until("a sweep has begun", func() bool { return r.runs(discover, "done") > 0 })
	r.drain()
}

func (r *rig) want(what string, got, want any) {
	r.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// history returns all that was published under a name, oldest first.
func history(pull github.Pull, name string) (states []string) {
	for _, status := range pull.Statuses {
		if status.Context == name && cmp.Or(status.Commit, pull.HeadOID) == pull.HeadOID {
			states = append(states, status.State)
		}
	}
	for _, check := range pull.Checks {
		if check.Name == name {
			states = append(states, cmp.Or(check.Conclusion, "PENDING"))
		}
	}
	return states
}

// verdict returns what a pull request shows as pullgate/ready, or "".
func (r *rig) verdict(number int) string {
	states := append([]string{""}, history(r.github.Pull(number), "pullgate/ready")...)
	return states[len(states)-1]
}

// isReading reports whether a request reads a pull request for its verdict.
func isReading(request github.Request, number int) bool {
	return strings.Contains(request.Body, "mergeStateStatus") && strings.Contains(request.Body, fmt.Sprintf("pull%d:", number))
}

func (r *rig) count(matches func(github.Request) bool) int {
	return len(slices.DeleteFunc(r.github.Requests(), func(request github.Request) bool { return !matches(request) }))
}

// readings counts those of the first pull requests.
func (r *rig) readings(pulls int) (counts []int) {
	for number := 1; number <= pulls; number++ {
		counts = append(counts, r.count(func(request github.Request) bool { return isReading(request, number) }))
	}
	return counts
}

// holdReading keeps back the answer to the first reading of #1, until it is released.
func (r *rig) holdReading() (release func()) {
	const number = 1
	released, first := make(chan struct{}), make(chan struct{}, 1)
	first <- struct{}{}
	r.github.After(func(request github.Request) *github.Reply {
		if isReading(request, number) {
			select {
			case <-first:
				<-released
			default:
			}
		}
		return nil
	})
	release = sync.OnceFunc(func() { close(released) })
	r.t.Cleanup(release)
	r.announce(number)
	r.until("the reading is under way", func() bool { return len(first) == 0 })
	return release
}
