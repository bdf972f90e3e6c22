package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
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
		saved := Pull{Number: 7, Head: "abc", Base: "main", ReadAt: now, Reviewable: true}
		must(t, s.SavePull(ctx, "Acme/Shop", saved, dashboard.Entry{}, []byte(`{}`)))
		must(t, s.MarkReviewed(ctx, "acme/shop", 7, "abc"))
		must(t, s.SavePull(ctx, "acme/shop", saved, dashboard.Entry{}, []byte(`{"schema":1}`)))
		must(t, s.DropPull(ctx, "acme/shop", 7, now.Add(-time.Second)))
		pulls, err := s.MarkStale(ctx, "ACME/shop", "main")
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
