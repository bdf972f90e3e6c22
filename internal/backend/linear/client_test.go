package linear

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/backend/retry"
	fake "pullgate/internal/fake/linear"
)

// A rig is a client with a server of its own, and waits that take no time.
type rig struct {
	*Client
	server *fake.Server
	log    bytes.Buffer

	mutex sync.Mutex
	waits []time.Duration
}

func start(t *testing.T, world fake.World) *rig {
	t.Helper()
	r := &rig{server: fake.Start(t, world)}
	for _, variable := range r.server.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	r.connect(t)
	return r
}

func (r *rig) connect(t *testing.T) {
	t.Helper()
	var err error
	r.Client, err = FromEnv(Options{
		Log: slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Sleep: func(_ context.Context, wait time.Duration) error {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			r.waits = append(r.waits, wait)
			return nil
		},
	})
	must(t, err)
}

func (r *rig) count(matches func(fake.Request) bool) (count int) {
	for _, request := range r.server.Requests() {
		if matches(request) {
			count++
		}
	}
	return count
}

func (r *rig) writes() int { return r.count(fake.Request.IsWrite) }

func oneTicket() fake.World { return fake.World{Tickets: []*fake.Ticket{{Identifier: "GHC-1"}}} }

func always(reply *fake.Reply) fake.Hook { return func(fake.Request) *fake.Reply { return reply } }

func once(hook fake.Hook) fake.Hook {
	var spent atomic.Bool
	return func(request fake.Request) *fake.Reply {
		if reply := hook(request); reply != nil && !spent.Swap(true) {
			return reply
		}
		return nil
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func TestNoKeyMeansNoClient(t *testing.T) {
	t.Setenv(keyVariable, " ")
	if client, err := FromEnv(Options{}); client != nil || err != nil {
		t.Errorf("got %v, %v", client, err)
	}
}

func TestBadSettingsAreNamedButNotQuoted(t *testing.T) {
	for _, test := range []struct{ key, url, want string }{
		{"hush\nhush", "http://127.0.0.1", keyVariable},
		{"hush", "hush", urlVariable},
		{"hush", "ftp://127.0.0.1/hush", urlVariable},
	} {
		t.Setenv(keyVariable, test.key)
		t.Setenv(urlVariable, test.url)
		_, err := FromEnv(Options{})
		wantError(t, err, test.want)
		if strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("%v quotes the value", err)
		}
	}
}

func TestOnlyOAuthTokensAreBearerTokens(t *testing.T) {
	hex := strings.Repeat("0a", 32)
	for _, test := range []struct {
		key, header string
		want        error
	}{
		{fake.APIKey + "\n", fake.APIKey, nil},
		{fake.OAuthToken, "Bearer " + fake.OAuthToken, nil},
		{"Bearer " + fake.OAuthToken, "Bearer " + fake.OAuthToken, nil},
		{hex, "Bearer " + hex, ErrUnauthorized},
		{"lin_api_revoked", "lin_api_revoked", ErrUnauthorized},
	} {
		r := start(t, oneTicket())
		t.Setenv(keyVariable, test.key)
		r.connect(t)
		_, err := r.Ticket(t.Context(), "GHC-1")
		requests := r.server.Requests()
		if got := requests[0].Header.Get("Authorization"); got != test.header || !errors.Is(err, test.want) || len(requests) != 1 {
			t.Errorf("%q went as %q in %d requests, and gave %v", test.key, got, len(requests), err)
		}
	}
}

func TestKeyFollowsNoRedirect(t *testing.T) {
	r, elsewhere := start(t, oneTicket()), fake.Start(t, oneTicket())
	r.server.Before(always(&fake.Reply{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {elsewhere.URL}}}))
	_, err := r.Ticket(t.Context(), "GHC-1")
	wantError(t, err, urlVariable)
	if len(elsewhere.Requests()) > 0 {
		t.Error("the redirect was followed")
	}
}

func TestEchoedKeyReachesNoErrorOrLog(t *testing.T) {
	r := start(t, oneTicket())
	r.server.Before(always(fake.Refusal("FORBIDDEN", fake.APIKey+" may not")))
	_, err := r.Ticket(t.Context(), "GHC-1")
	wantError(t, err, "*** may not")
	if log := r.log.String(); strings.Contains(log, fake.APIKey) || !strings.Contains(log, "Linear Ticket") {
		t.Errorf("the log is %s", log)
	}
}

func TestReadsRetryWhatMayPass(t *testing.T) {
	for name, reply := range map[string]*fake.Reply{
		"lost":     {Lost: true},
		"outage":   {Status: http.StatusBadGateway, Body: "<html>"},
		"cut off":  {Body: `{"data":{"iss`},
		"no data":  {Body: `{"data":null}`},
		"internal": fake.Refusal("INTERNAL_SERVER_ERROR", "oops"),
		"limited":  fake.RateLimited(0),
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, oneTicket())
			r.server.Before(once(always(reply)))
			_, err := r.Ticket(t.Context(), "GHC-1")
			must(t, err)

			r.server.Before(always(reply))
			_, err = r.Ticket(t.Context(), "GHC-1")
			if requests := len(r.server.Requests()); err == nil || errors.Is(err, ErrNotFound) || requests != 2+retry.DefaultAttempts {
				t.Errorf("got %v after %d requests", err, requests)
			}
		})
	}
}

func TestLongRateLimitIsNotWaitedFor(t *testing.T) {
	r := start(t, oneTicket())
	r.server.Before(always(fake.RateLimited(time.Hour)))
	_, err := r.Ticket(t.Context(), "GHC-1")
	if _, limited := errors.AsType[*retry.RateLimitError](err); !limited || len(r.waits) > 0 {
		t.Errorf("got %v after waiting %v", err, r.waits)
	}
}

func TestRateLimitLastsAsItsHeadersSay(t *testing.T) {
	for _, test := range []struct {
		headers string
		want    time.Duration
	}{
		{"", defaultRateLimitWait},
		{"Retry-After=7", 7 * time.Second},
		{"X-RateLimit-Requests-Reset=1", resetMargin},
		{"X-RateLimit-Requests-Reset=4000000 X-RateLimit-Complexity-Reset=1005000", 5*time.Second + resetMargin},
		{"X-RateLimit-Requests-Reset=1002000 X-RateLimit-Complexity-Reset=1030000 X-RateLimit-Complexity-Remaining=0", 30*time.Second + resetMargin},
	} {
		answer := reply{status: http.StatusTooManyRequests, header: http.Header{}}
		for header := range strings.FieldsSeq(test.headers) {
			name, value, _ := strings.Cut(header, "=")
			answer.header.Set(name, value)
		}
		if got, limited := answer.rateLimit(time.Unix(1000, 0)); !limited || got != test.want {
			t.Errorf("%q gives %v, want %v", test.headers, got, test.want)
		}
	}
}

func TestCancellingStopsTheRetries(t *testing.T) {
	r := start(t, oneTicket())
	ctx, cancel := context.WithCancel(t.Context())
	r.server.Before(func(fake.Request) *fake.Reply {
		cancel()
		return &fake.Reply{Lost: true}
	})
	if _, err := r.Ticket(ctx, "GHC-1"); !errors.Is(err, context.Canceled) || len(r.waits) > 0 {
		t.Errorf("got %v after waiting %v", err, r.waits)
	}
}
