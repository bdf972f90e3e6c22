// Package server keeps pullgate's verdicts current for many repositories.
//
// A delivery from GitHub is only a hint of where to look: the webhook turns it
// into tasks, and answers once they are stored. A task reads fresh state through
// package job, so repeated and late deliveries do no harm. A sweep finds what no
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
	store   *store.DB
	queue   *queue.Queue
	metrics *metrics
}

// Serve serves on a listener until the context ends, and then lets running
// work finish for a while. What is left is done after the next start.
func Serve(ctx context.Context, listener net.Listener, config Config) (err error) {
	defer func() { _ = listener.Close() }() // Once it has served, it is closed already.
	s := &server{Config: config}
	s.beat = cmp.Or(s.beat, time.Second)
	if s.store, err = store.Open(ctx, config.Database); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.store.Close()) }()
	s.queue, err = queue.New(s.store, queue.Config{
		Lanes: laneSizes(), Work: s.work, Log: s.Log,
		Lease: lease, RerunDelay: settleBeats * s.beat, Grace: graceBeats * s.beat,
	})
	if err != nil {
		return err
	}
	for _, repo := range config.Repos {
		if err := s.store.SaveRepo(ctx, store.Repo{Name: repo}); err != nil {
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
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", s.readyz)
	mux.Handle("GET /metrics", s.metrics.handler())
	if s.DashboardToken != "" {
		mux.Handle("/", dashboard.Handler(s.DashboardToken, s.store))
	}
	return mux
}

// readyz says whether a delivery could be stored.
func (s *server) readyz(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithTimeout(request.Context(), 2*time.Second)
	defer cancel()
	if err := s.store.Ping(ctx); err != nil {
		s.Log.ErrorContext(ctx, "the database does not answer", "error", err)
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
