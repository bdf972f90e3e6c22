package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/fake/database"
	"pullgate/internal/frontend/server/dashboard"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, address string) *DB {
	t.Helper()
	s, err := Open(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	database.Each(t, func(t *testing.T, address string) {
		must(t, open(t, address).Exec(t.Context(), `INSERT INTO migrations (version) VALUES (999)`))
		if _, err := Open(t.Context(), address); err == nil || !strings.Contains(err.Error(), "version 999") {
			t.Errorf("got %v", err)
		}
	})
}

func TestOnlyADurableWriteWaitsForTheDisk(t *testing.T) {
	const normal, full = 1, 2
	s := open(t, database.SQLite(t))
	var modes [2]int
	must(t, s.WriteDurably(t.Context(), func(tx *sql.Tx) error { return tx.QueryRowContext(t.Context(), `PRAGMA synchronous`).Scan(&modes[0]) }))
	must(t, s.Write(t.Context(), func(tx *sql.Tx) error { return tx.QueryRowContext(t.Context(), `PRAGMA synchronous`).Scan(&modes[1]) }))
	if modes != [2]int{full, normal} {
		t.Errorf("got the modes %v", modes)
	}
}

func TestReplicasMayStartTogether(t *testing.T) {
	address := database.Postgres(t)
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() {
			if s, err := Open(t.Context(), address); err != nil || s.Close() != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
}

func TestABadAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{"", ":memory:", "mysql://gate:hunter2@127.0.0.1/gate", "postgres://gate:hunter2@127.0.0.1:port/gate", t.TempDir()} {
		if _, err := Open(t.Context(), address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", address, err)
		}
	}
}

func TestAPullRequestIsKeptUntilItIsSeenClosed(t *testing.T) {
	database.Each(t, func(t *testing.T, address string) {
		ctx, s, now := t.Context(), open(t, address), time.Now()
		saved := Pull{Number: 7, Revision: Revision{"abc", "main"}, ReadAt: now, Reviewable: true}
		must(t, s.SavePull(ctx, "Acme/Shop", saved, dashboard.Entry{}, []byte(`{}`)))
		must(t, s.MarkReviewed(ctx, "acme/shop", 7, saved.Revision))
		must(t, s.SavePull(ctx, "acme/shop", saved, dashboard.Entry{}, []byte(`{"schema":1}`)))
		must(t, s.SavePull(ctx, "acme/shop", saved, dashboard.Entry{Error: "502"}, nil))
		must(t, s.DropPull(ctx, "acme/shop", 7, now.Add(-time.Second)))
		pulls, err := s.MarkBaseMoved(ctx, "ACME/shop", "main")
		if must(t, err); len(pulls) != 1 || !pulls[0].Stale || pulls[0].NeedsReview() {
			t.Errorf("got %+v", pulls)
		}
		if result, err := s.Result(ctx, "acme/shop", 7); string(result) != `{"schema":1}` {
			t.Errorf("got %s, %v", result, err)
		}
		must(t, s.DropPull(ctx, "acme/shop", 7, now))
		if _, err := s.Result(ctx, "acme/shop", 7); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("after closing: %v", err)
		}
	})
}

func TestABudgetHoldsOverReplicas(t *testing.T) {
	database.Each(t, func(t *testing.T, address string) {
		ctx, replicas := t.Context(), []*DB{open(t, address), open(t, address)}
		budget := Budget{Account: "model acme/shop", Since: time.Now().Add(-time.Hour), Limit: 10}
		var granted atomic.Int64
		var last atomic.Pointer[Reservation]
		var all sync.WaitGroup
		for i := range 12 {
			all.Go(func() {
				if reservation, err := replicas[i%2].Reserve(ctx, budget, 2, 2); err == nil {
					granted.Add(1)
					last.Store(&reservation)
				} else if !errors.Is(err, ErrBudgetSpent) {
					t.Error(err)
				}
			})
		}
		all.Wait()
		must(t, replicas[0].Settle(ctx, *last.Load(), 0.5))
		rest, err := replicas[1].Reserve(ctx, budget, 1, 2)
		must(t, err)
		budget.Since = time.Now().Add(time.Second)
		tomorrow, err := replicas[1].Reserve(ctx, budget, 1, 99)
		must(t, err)
		if got := fmt.Sprint(granted.Load(), rest.Amount, tomorrow.Amount); got != "5 1.5 10" {
			t.Errorf("granted, the rest and the next day are %s", got)
		}
	})
}

func TestAMissingFolderIsNamed(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "missing")
	if _, err := Open(t.Context(), filepath.Join(folder, "gate.db")); err == nil || !strings.Contains(err.Error(), folder+" does not exist") {
		t.Errorf("got %v", err)
	}
}

func TestAFullDiskIsNotWritable(t *testing.T) {
	database.Each(t, func(t *testing.T, address string) { must(t, open(t, address).CheckWritable(t.Context())) })
	s := open(t, database.SQLite(t))
	must(t, s.Exec(t.Context(), `PRAGMA max_page_count = 1`)) // SQLite raises it to the present size.
	if err := s.CheckWritable(t.Context()); err == nil || !strings.Contains(err.Error(), "full") {
		t.Errorf("got %v", err)
	}
}

func TestASessionEndsOnEveryReplica(t *testing.T) {
	database.Each(t, func(t *testing.T, address string) {
		ctx, first, second := t.Context(), open(t, address), open(t, address)
		for id, lasts := range map[string]time.Duration{"kept": time.Hour, "ended": time.Hour, "expired": -time.Second} {
			must(t, first.StartSession(ctx, id, time.Now().Add(lasts)))
		}
		must(t, second.EndSession(ctx, "ended"))
		for _, id := range []string{"kept", "ended", "expired", "unknown"} {
			if found, err := first.HasSession(ctx, id); err != nil || found != (id == "kept") {
				t.Errorf("%s: found %t, %v", id, found, err)
			}
		}
	})
}

func TestListedAndRenamedPullRequests(t *testing.T) {
	database.Each(t, func(t *testing.T, address string) {
		ctx, s, now := t.Context(), open(t, address), time.Now()
		must(t, s.SavePull(ctx, "acme/shop", Pull{Number: 1, ReadAt: now.Add(-time.Minute)}, dashboard.Entry{Title: "read"}, nil))
		must(t, s.SavePull(ctx, "acme/store", Pull{Number: 3}, dashboard.Entry{Title: "newer"}, nil))
		must(t, s.SaveListed(ctx, "acme/shop", []Listed{
			{Pull: Pull{Number: 1, ChangedAt: now}}, {Pull{Number: 2}, dashboard.Entry{Title: "listed"}}, {Pull{Number: 3}, dashboard.Entry{Title: "older"}},
		}))
		must(t, s.RenameRepo(ctx, "acme/shop", Repo{Name: "Acme/Store"}))
		must(t, s.SaveNotice(ctx, "a", "current", now.Add(time.Hour)))
		must(t, s.SaveNotice(ctx, "b", "expired", now.Add(-time.Hour)))
		entries, err := s.Entries(ctx)
		must(t, err)
		got, err := s.Notices(ctx)
		must(t, err)
		for _, entry := range entries {
			got = append(got, fmt.Sprint(entry.Repo, "#", entry.Number, " ", entry.Title, " ", entry.Outdated))
		}
		if fmt.Sprint(got) != "[current Acme/Store#1 read true Acme/Store#2 listed false Acme/Store#3 newer false]" {
			t.Errorf("got %v", got)
		}
	})
}

func TestVersion1IsMigratedWhole(t *testing.T) {
	database.Each(t, func(t *testing.T, address string) {
		ctx, s := t.Context(), open(t, address)
		first, err := migrations.ReadFile("migrations/001_start.sql")
		must(t, err)
		must(t, s.Exec(ctx, `
			DROP TABLE tasks; DROP TABLE repos; DROP TABLE pulls; DROP TABLE spending; DROP TABLE sessions; DROP TABLE notices; DROP TABLE write_probe;
			DROP TABLE policy_files;
			DELETE FROM migrations WHERE version > 1;`+string(first)+`
			INSERT INTO pulls VALUES ('acme/shop', 7, 'abc', 'main', 1, 2, FALSE, TRUE, 'abc', '', '{"Title":"Old"}', '{}');
			INSERT INTO river_job (id, kind, args, state, attempt, max_attempts) VALUES (5, 'task', '{}', 'running', 1, 1);
			INSERT INTO tasks (name, lane, spec, version, priority, carrier, lease_until) VALUES ('one', 'fast', '', '', 1, 5, 9);`))
		s = open(t, address)
		pull, err := s.Pull(ctx, "acme/shop", 7)
		must(t, err)
		entry, err := s.Entry(ctx, "acme/shop", 7)
		must(t, err)
		states, err := Select(ctx, s, scanText, `SELECT CAST(state AS TEXT) FROM tasks JOIN river_job ON id = job_id WHERE attempt = 0 AND max_attempts > 1`)
		if must(t, err); pull.NeedsReview() || !pull.MayPass() || entry.Title != "Old" || entry.Outdated || fmt.Sprint(states) != "[available]" {
			t.Errorf("got %+v, %+v and %v", pull, entry, states)
		}
	})
}
