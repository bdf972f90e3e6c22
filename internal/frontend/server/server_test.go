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
	t.Parallel()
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
	t.Parallel()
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

	r.start().drain()
	r.want("the verdict that was still to give", r.verdict(9), "SUCCESS")
	_, page := r.get("/pulls/acme/shop/1", "Authorization", "Bearer sesame")
	for _, stored := range []string{"Add a discount to the cart", "Reviews: approved by @bob", "Merge it"} {
		r.want(stored, strings.Contains(page, stored), true)
	}
}

func TestAStopLetsRunningWorkFinish(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.World{})
	r.config.beat = 500 * time.Millisecond
	release := r.start().holdReading()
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
	t.Parallel()
	r := newRig(t, github.World{}).start()
	r.holdReading()
	r.stop()
	r.want("the verdict at the stop", r.verdict(1), "")
	r.start().drain()
	r.want("the verdict", r.verdict(1), "SUCCESS")
}

func TestAFullDiskIsNotReady(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.World{}).start()
	r.drain()
	r.exec(`CREATE TRIGGER full BEFORE INSERT ON write_probe BEGIN SELECT RAISE(FAIL, 'the disk is full'); END`)
	status, _ := r.get("/readyz")
	r.want("the answer", status, 503)
	r.exec(`DROP TRIGGER full`)
	r.until("it is ready again", func() bool { status, _ := r.get("/readyz"); return status == 200 })
}

// exec runs a statement on the server's database.
func (r *rig) exec(statement string) {
	r.t.Helper()
	database, err := sql.Open("sqlite", r.config.Database+"?_pragma=busy_timeout(10000)")
	r.must(err)
	_, err = database.ExecContext(r.t.Context(), statement)
	r.must(errors.Join(err, database.Close()))
}

func TestTheDashboardSaysWhatIsOutOfDate(t *testing.T) {
	t.Parallel()
	const own = "/pulls/acme/shop/1"
	r := newRig(t, github.With(&github.Pull{Title: "Rotate the keys"})).start()
	r.announce(1)
	r.drain()
	r.shows("/", "no sweep has listed acme/shop")
	r.sweep()
	r.shows("/", `!role="status"`)
	r.shows(own, "Merge it")

	release := r.holdReading()
	r.shows("/", "1 verdict out of date", "still reading")
	r.shows(own, "!Merge it")
	release()
	r.drain()
	r.shows(own, "Merge it")

	r.limit(time.Hour, github.Request.IsGraphQL)
	r.announce(1)
	r.until("the limit is met", func() bool { return r.runs(judge, "delayed") > 0 })
	r.shows("/", "1 verdict out of date", "rate limit is spent", "Rotate the keys")
	r.shows(own, "!Merge it", "Rotate the keys", "acme/shop/pull/1", "Signals when it was last read")
}
