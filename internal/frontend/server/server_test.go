package server

import (
	"database/sql"
	"errors"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
)

func TestHealthAndMetricsNameNoRepository(t *testing.T) {
	r := newRig(t, github.World{}).start()
	r.announce(1)
	r.drain()
	for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
		if status, body := r.get(path); status != 200 || strings.Contains(body, "acme") {
			t.Errorf("%s gave %d: %s", path, status, body)
		}
	}
	for _, series := range []string{
		`pullgate_deliveries_total{status="202"}`, "pullgate_delivery_seconds_count",
		`pullgate_runs_total{ending="done",task="judge"}`, `pullgate_run_seconds_count{task="judge"}`,
	} {
		r.want(series, r.metric(series), 1)
	}
}

func TestTheDashboardNeedsItsToken(t *testing.T) {
	const title = "Rotate the signing keys"
	r := newRig(t, github.With(&github.Pull{Title: title})).start()
	r.announce(1)
	r.drain()
	shows := func(path, token string) (int, bool) {
		status, body := r.get(path, "Authorization", "Bearer "+token)
		return status, strings.Contains(body, title)
	}
	for _, each := range []struct {
		configured, offered string
		want                int
	}{{"", "", 404}, {"sesame", "", 401}, {"sesame", "barley", 401}, {"sesame", "sesame", 200}} {
		if each.configured != r.config.DashboardToken {
			r.stop()
			r.config.DashboardToken = each.configured
			r.start()
		}
		for _, path := range []string{"/", "/pulls/acme/shop/1"} {
			if status, shown := shows(path, each.offered); status != each.want || shown != (status == 200) {
				t.Errorf("%+v at %s: got %d, title shown: %t", each, path, status, shown)
			}
		}
	}

	r.change(1, func(pull *github.Pull) { pull.State = "MERGED" })
	r.announce(1)
	r.drain()
	if _, shown := shows("/", "sesame"); shown {
		t.Error("a merged pull request is still shown")
	}
}

func TestADatabaseOfVersion1KeepsItsVerdictsAndItsWork(t *testing.T) {
	r := newRig(t, installed(github.With(&github.Pull{Number: 9})))
	dump, err := os.ReadFile("testdata/database-v1.sql")
	r.must(err)
	old, err := sql.Open("sqlite", r.config.Database)
	r.must(err)
	// Its task is made due, whatever this machine's clock says.
	_, err = old.ExecContext(t.Context(), string(dump)+`UPDATE river_job SET scheduled_at = '2000-01-01 00:00:00.000';`)
	r.must(errors.Join(err, old.Close()))

	r.config.DashboardToken = "sesame"
	r.start().drain()
	r.want("the verdict that was still to give", r.verdict(9), "SUCCESS")
	_, page := r.get("/pulls/acme/shop/1", "Authorization", "Bearer sesame")
	for _, stored := range []string{"Add a discount to the cart", "Reviews: approved by @bob", "Merge it"} {
		r.want(stored, strings.Contains(page, stored), true)
	}
}

func TestAStopLetsRunningWorkFinish(t *testing.T) {
	r := newRig(t, github.World{})
	r.config.beat = 500 * time.Millisecond
	release := r.start().holdReading(1)
	go r.stop()
	r.until("it no longer listens", func() bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(r.url, "http://"))
		return err != nil || connection.Close() != nil
	})
	release()
	r.stop()
	r.want("the verdict", r.verdict(1), "SUCCESS")
}

func TestWorkThatOutlastsAStopIsDoneAfterTheNextStart(t *testing.T) {
	r := newRig(t, github.World{}).start()
	r.holdReading(1)
	r.stop()
	r.want("the verdict at the stop", r.verdict(1), "")
	r.start().drain()
	r.want("the verdict", r.verdict(1), "SUCCESS")
}
