package server

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullgate/internal/fake/contract"
	"pullgate/internal/fake/github"
)

func TestTheWebhookTakesOnlyWhatIsSignedAndWellFormed(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.World{}).start()
	// GitHub documents this signature of this body, which is not JSON.
	const hello, digits = "Hello, World!", "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	for signature, want := range map[string]int{
		"sha256=" + digits: 400, "": 401, digits: 401, "sha256=": 401, "sha256=" + digits[:62]: 401, "sha256=0" + digits[1:]: 401, "sha1=" + digits: 401,
	} {
		status, _ := r.ask(http.MethodPost, "/webhook", strings.NewReader(hello), "X-Hub-Signature-256", signature, "X-GitHub-Event", "ping")
		r.want("the signature "+signature, status, want)
	}
	for _, each := range []struct {
		about, event, body string
		want               int
	}{
		{"a cut payload", "pull_request", `{"action":`, 400},
		{"no payload", "pull_request", ``, 400},
		{"no pull request", "pull_request", `{}`, 400},
		{"a form", "ping", `payload=%7B%7D`, 400},
		{"a ping", "ping", `{}`, 200},
		{"the largest payload", "ping", `{}` + strings.Repeat(" ", maxBody-2), 200},
		{"one byte more", "ping", `{}` + strings.Repeat(" ", maxBody-1), 413},
	} {
		r.want(each.about, r.send(github.Delivery{Event: each.event, Body: each.body}), each.want)
	}
	status, _ := r.ask(http.MethodPost, "/webhook", io.MultiReader(strings.NewReader(strings.Repeat(" ", maxBody+1))))
	r.want("too much, of unknown length", status, 413)
	status, _ = r.get("/webhook")
	r.want("a GET", status, 405)
	r.want("tasks", r.metric("pullgate_tasks"), 0)
	r.want("requests to GitHub", len(r.github.Requests()), 0)
}

func TestADeliveryThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.World{}).start()
	r.drain()
	r.exec(`CREATE TRIGGER full BEFORE INSERT ON tasks BEGIN SELECT RAISE(FAIL, 'the disk is full'); END`)
	r.want("the answer", r.send(github.PullDelivery(github.DefaultRepo, 0, 1)), 503)
}

func TestOwnResultsAndOtherWebhooksAskForNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, installed(github.World{})).start()
	own := `"context":"pullgate/ready","sha":"` + r.github.Pull(1).HeadOID + `"`
	r.want("our own status", r.send(github.NewDelivery(github.DefaultRepo, shop, "status", own)), 200)
	r.want("a delivery with no installation", r.send(github.PullDelivery(github.DefaultRepo, 0, 1)), 200)
	r.want("tasks", r.metric("pullgate_tasks"), 0)
}

// Package event's tests say which are ignored, and why.
func TestEveryPublishedPayloadIsAnswered(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(filepath.Join(contract.Path(t, "contracts/webhooks"), "*", "*.json"))
	r := newRig(t, github.World{}).start()
	for _, path := range paths {
		body, err := os.ReadFile(path)
		r.must(err)
		if status := r.send(github.Delivery{Event: filepath.Base(filepath.Dir(path)), Body: string(body)}); status >= 300 {
			t.Errorf("%s got %d", path, status)
		}
	}
	if queued := r.metric(`pullgate_deliveries_total{status="202"}`); queued < float64(len(paths))/2 {
		t.Errorf("only %v of %d payloads were queued", queued, len(paths))
	}
}

func TestStalledBodiesAreCutOffAndSignedOnesGetThrough(t *testing.T) {
	t.Parallel()
	const stalled, size = 6, 20 << 20
	r := newRig(t, github.World{}).start()
	for range stalled {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(r.url, "http://"))
		r.must(err)
		t.Cleanup(func() { _ = connection.Close() })
		_, err = fmt.Fprintf(connection, "POST /webhook HTTP/1.1\r\nHost: gate\r\nContent-Length: %d\r\n\r\n%s", size+1, make([]byte, size))
		r.must(err)
	}
	r.until("only those that fit are held", func() bool {
		return r.metric(`pullgate_deliveries_total{status="503"}`) == stalled-maxUnverified/size
	})
	r.announce(1)
	r.want("the largest signed delivery", r.send(github.Delivery{Event: "ping", Body: `{}` + strings.Repeat(" ", maxBody-2)}), 200)
}
