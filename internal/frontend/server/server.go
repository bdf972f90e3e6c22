// Package server keeps pullgate's verdicts current for many repositories.
//
// A delivery from the forge is only a hint of where to look: the webhook turns it
// into tasks, and answers once they are stored. A task reads fresh state,
// so repeated and late deliveries do no harm. A sweep finds what no
// delivery announced. The server never runs a pull request's code.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/forge"
	"pullgate/internal/frontend/server/dashboard"
	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/policy"
)

// Config is what the operator chooses.
type Config struct {
	// Database is a SQLite file or a postgres:// URL.
	Database      string
	App           forge.App
	WebhookSecret string
	// DashboardToken turns the page on.
	DashboardToken string
	// Defaults is the policy below each repository's own.
	Defaults *policy.File
	// Repos are swept by a server with a token, even before a delivery names them.
	Repos []string
	// Model bounds one review, and DailyBudgetUSD a repository's in a day.
	Model          reviewjob.ModelOptions
	DailyBudgetUSD float64
	// SweepEvery is the time between sweeps. Zero turns them off.
	SweepEvery time.Duration
	Version    string
	Log        *slog.Logger

	// beat is the unit of the server's short waits. It is a second, except in tests.
	beat time.Duration
	// hour is the period of the rate limits. It is an hour, except in benchmarks.
	hour time.Duration
}

// The short waits, in beats.
const (
	// settleBeats lets a burst of events become one reading.
	settleBeats = 1
	graceBeats  = 20
)

// lease is how long work stays with a replica that has crashed.
const lease = 15 * time.Second

type server struct {
	Config
	db      *store.DB
	queue   *queue.Queue
	metrics *metrics
	// scarce says for each installation whether its rate limit is running low.
	scarce sync.Map
	// updated holds, for each repository, the pull requests that the last merge task left waiting for checks.
	updated sync.Map
	// probe is the last test of the database, which /readyz reuses for a moment.
	probe struct {
		sync.Mutex
		at  time.Time
		err error
	}
}

// Serve serves on a listener until the context ends, and then lets running
// work finish for a while. What is left is done after the next start.
func Serve(ctx context.Context, listener net.Listener, config Config) (err error) {
	defer func() { _ = listener.Close() }() // Once it has served, it is closed already.
	s := &server{Config: config}
	s.beat, s.hour = cmp.Or(s.beat, time.Second), cmp.Or(s.hour, time.Hour)
	if s.db, err = store.Open(ctx, config.Database); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.db.Close()) }()
	s.queue, err = queue.New(s.db, queue.Config{
		Lanes: laneSizes(), Work: s.work, Log: s.Log,
		Lease: lease, RerunDelay: settleBeats * s.beat, Grace: graceBeats * s.beat,
	})
	if err != nil {
		return err
	}
	for _, repo := range config.Repos {
		if err := s.db.SaveRepo(ctx, store.Repo{Name: repo}); err != nil {
			return err
		}
	}
	s.metrics = newMetrics(s.queue)
	return s.run(ctx, listener)
}

// run stops the web server before the queue, which stores its last deliveries.
func (s *server) run(ctx context.Context, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	web := &http.Server{
		Handler: s.routes(), ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 32 << 10,
	}
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWorking()
	group.Go(func() error { return s.queue.Run(working) })
	group.Go(func() error { return s.keepSweeping(ctx) })
	group.Go(func() error {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("cannot serve: %w", err)
		}
		return nil
	})
	s.Log.InfoContext(ctx, "listening", "address", listener.Addr().String(), "version", s.Version, "app", s.App.Registered(), "dashboard", s.DashboardToken != "")

	<-ctx.Done()
	s.Log.InfoContext(ctx, "stopping")
	closing, cancel := context.WithTimeout(working, 5*s.beat)
	defer cancel()
	if web.Shutdown(closing) != nil {
		_ = web.Close() // What it cuts off was never acknowledged.
	}
	stopWorking()
	return group.Wait()
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /webhook", newWebhook(s))
	mux.HandleFunc("GET /webhook", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "this address takes the forge's deliveries", http.StatusMethodNotAllowed)
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", s.readyz)
	mux.Handle("GET /metrics", s.metrics.handler())
	if s.DashboardToken != "" {
		mux.Handle("/", dashboard.Handler(s.DashboardToken, dashboardSource{s}, s.db))
	}
	return mux
}

// readyz says whether a delivery could be stored.
func (s *server) readyz(w http.ResponseWriter, request *http.Request) {
	if err := s.checkDatabase(request.Context()); err != nil {
		http.Error(w, "the database does not take writes", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

// checkDatabase writes at most once a beat, because anyone may ask for /readyz.
func (s *server) checkDatabase(ctx context.Context) error {
	s.probe.Lock()
	defer s.probe.Unlock()
	if time.Since(s.probe.at) > s.beat {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		if s.probe.err = s.db.CheckWritable(ctx); s.probe.err != nil {
			s.Log.ErrorContext(ctx, "the database does not take writes", "error", s.probe.err)
		}
		s.probe.at = time.Now()
	}
	return s.probe.err
}
