package retry_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/backend/retry"
)

type clock struct{ waits []time.Duration }

func (c *clock) sleep(_ context.Context, wait time.Duration) error {
	c.waits = append(c.waits, wait)
	return nil
}

func (c *clock) elapsed() (total time.Duration) {
	for _, wait := range c.waits {
		total += wait
	}
	return total
}

// serve plays one reply a request, and then echoes the request's body.
// A reply is "STATUS", "STATUS RETRY-AFTER", "cut" or "hang".
func serve(t *testing.T, replies ...string) (url string, sent *atomic.Int32) {
	sent = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		number := int(sent.Add(1))
		if number > len(replies) {
			_, _ = w.Write(body)
			return
		}
		switch status, after, _ := strings.Cut(replies[number-1], " "); status {
		case "cut":
			w.Header().Set("Content-Length", "99")
		case "hang":
			<-r.Context().Done()
		default:
			w.Header().Set("Retry-After", after)
			code, _ := strconv.Atoi(status)
			w.WriteHeader(code)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, sent
}

// ask returns the body of a 200, any other status, or "error".
func ask(ctx context.Context, transport *retry.Transport, method, url string) (string, error) {
	request, _ := http.NewRequestWithContext(ctx, method, url, strings.NewReader("hello"))
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "error", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return strconv.Itoa(response.StatusCode), nil
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestOnlySafeRequestsAreRepeated(t *testing.T) {
	for name, test := range map[string]struct {
		method  string
		safe    bool
		replies []string
		want    string
		sent    int32
	}{
		"a read after an outage":     {"GET", false, []string{"502", "500", "503"}, "hello", 4},
		"a read, only so often":      {"GET", false, []string{"502", "502", "502", "504"}, "504", 4},
		"a read that was cut short":  {"GET", false, []string{"cut"}, "hello", 2},
		"a read that was refused":    {"GET", false, []string{"403"}, "403", 1},
		"a read told to wait a day":  {"GET", false, []string{"503 86400"}, "503", 1},
		"a write after an outage":    {"POST", false, []string{"502"}, "502", 1},
		"a write that was cut short": {"POST", false, []string{"cut"}, "error", 1},
		"a write that did nothing":   {"POST", false, []string{"429"}, "hello", 2},
		"a POST that is marked safe": {"POST", true, []string{"502"}, "hello", 2},
	} {
		t.Run(name, func(t *testing.T) {
			url, sent := serve(t, test.replies...)
			ctx := t.Context()
			if test.safe {
				ctx = retry.Safe(ctx)
			}
			got, err := ask(ctx, &retry.Transport{Sleep: new(clock).sleep}, test.method, url)
			if got != test.want || sent.Load() != test.sent {
				t.Errorf("got %s after %d requests: %v", got, sent.Load(), err)
			}
		})
	}
}

func TestWaitsGrowWithJitterAndObeyRetryAfter(t *testing.T) {
	var first []time.Duration
	for range 3 {
		var clock clock
		url, _ := serve(t, "502", "502", "503 7")
		if _, err := ask(t.Context(), &retry.Transport{Sleep: clock.sleep}, "GET", url); err != nil {
			t.Fatal(err)
		}
		if len(clock.waits) != 3 || !slices.IsSorted(clock.waits) || clock.waits[2] != 7*time.Second {
			t.Fatalf("waited %v", clock.waits)
		}
		first = append(first, clock.waits[0])
	}
	if slices.Min(first) == slices.Max(first) {
		t.Errorf("no jitter in %v", first)
	}
}

func TestAttemptsAreBounded(t *testing.T) {
	url, _ := serve(t, "hang")
	if _, err := ask(t.Context(), &retry.Transport{Timeout: 10 * time.Millisecond}, "POST", url); !errors.Is(err, retry.ErrTimeout) {
		t.Errorf("a server that hangs: %v", err)
	}
	url, sent := serve(t)
	if _, err := ask(t.Context(), &retry.Transport{MaxReply: 2}, "GET", url); err == nil || sent.Load() != 1 {
		t.Errorf("a reply that is too large, %d requests: %v", sent.Load(), err)
	}
}

func TestARateLimitPausesEveryRequest(t *testing.T) {
	var clock clock
	transport := &retry.Transport{
		Service: "Forge", Sleep: clock.sleep, Pause: new(retry.Pause),
		RateLimit: func(attempt retry.Attempt) (time.Duration, bool) { return retry.After(attempt.Response) },
	}
	url, sent := serve(t, "403 60", "403 600")
	for range 2 {
		_, err := ask(t.Context(), transport, "POST", url)
		if _, ok := errors.AsType[*retry.RateLimitError](err); !ok || sent.Load() != 2 || clock.elapsed() != time.Minute {
			t.Errorf("%d requests, waited %v: %v", sent.Load(), clock.waits, err)
		}
	}
}

func TestALostWriteIsReadBackBeforeItIsRepeated(t *testing.T) {
	lost, refused, unreadable := errors.New("502"), errors.New("422"), errors.New("cannot read")
	const never = time.Hour
	for name, test := range map[string]struct {
		replies []error
		landsAt time.Duration
		readErr error
		want    error
	}{
		"it succeeds":       {[]error{nil}, never, nil, nil},
		"it is refused":     {[]error{refused}, never, nil, refused},
		"it landed at once": {[]error{lost}, 0, nil, nil},
		"it lands late":     {[]error{lost}, 4500 * time.Millisecond, nil, nil},
		"it never landed":   {[]error{lost, nil}, never, nil, nil},
		"it is lost twice":  {[]error{lost, lost}, never, nil, lost},
		"nobody knows":      {[]error{lost}, never, unreadable, unreadable},
	} {
		t.Run(name, func(t *testing.T) {
			var clock clock
			sent := 0
			err := retry.Write{
				Send:       func() error { sent++; return test.replies[sent-1] },
				Lost:       func(err error) bool { return errors.Is(err, lost) },
				TookEffect: func() (bool, error) { return clock.elapsed() >= test.landsAt, test.readErr },
				Sleep:      clock.sleep,
			}.Do(t.Context())
			if !errors.Is(err, test.want) || sent != len(test.replies) {
				t.Errorf("sent %d times: %v", sent, err)
			}
		})
	}
}
