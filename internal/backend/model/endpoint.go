package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	maxAttempts  = 5
	firstBackoff = time.Second
	longestWait  = 2 * time.Minute
	maxReply     = 16 << 20
)

// An endpoint is the HTTP client of both SDKs. It tries again only where the
// server has said that it did no work: a request whose reply was lost may have
// been billed, and the budget has reserved for one.
type endpoint struct {
	url, host        string
	key, keyVariable string
	client           *http.Client
	log              *slog.Logger
	sleep            func(context.Context, time.Duration) error
}

func newEndpoint(keyVariable, urlVariable, defaultURL string, options Options) (*endpoint, error) {
	address := strings.TrimRight(setting(urlVariable), "/")
	if address == "" {
		address = defaultURL
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return nil, fmt.Errorf("%s must be an http or https URL", urlVariable)
	}
	return &endpoint{
		url: address, host: parsed.Host, key: setting(keyVariable), keyVariable: keyVariable,
		log: options.Log, sleep: options.Sleep,
		// A redirect would take the code, and perhaps the key, to another address.
		client: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}, nil
}

// Do returns a successful response, or an error that is fit to print.
func (e *endpoint) Do(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	for attempt := 1; ; attempt++ {
		response, err := e.send(request)
		refused, isRefusal := errors.AsType[*refusal](err)
		if !isRefusal || !refused.passing() || attempt == maxAttempts || request.GetBody == nil {
			return response, err
		}
		wait := delay(refused.retryAfter, attempt)
		if deadline, limited := ctx.Deadline(); wait > longestWait || (limited && wait > time.Until(deadline)) {
			return nil, fmt.Errorf("%w; there is no time to wait %s for it", err, wait.Round(time.Second))
		}
		e.log.Info(fmt.Sprintf("%s answered %d; trying again in %s.", e.host, refused.status, wait.Round(time.Second)))
		if err := e.sleep(ctx, wait); err != nil {
			return nil, notBilled{err}
		}
		request = request.Clone(ctx)
		if request.Body, err = request.GetBody(); err != nil {
			return nil, notBilled{err}
		}
	}
}

func (e *endpoint) send(request *http.Request) (*http.Response, error) {
	started := time.Now()
	response, err := e.client.Do(request)
	if err != nil {
		return nil, e.unreachable(err)
	}
	e.log.Debug("model request", "host", e.host, "status", response.StatusCode, "time", time.Since(started).Round(time.Millisecond))
	response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // the status says enough without it
	return nil, e.refusal(response, body)
}

// unreachable leaves out the URL, as some gateways put a key in it.
func (e *endpoint) unreachable(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if network, ok := errors.AsType[*net.OpError](err); ok && (network.Op == "dial" || network.Op == "proxyconnect") {
		return notBilled{fmt.Errorf("cannot reach %s: %w", e.host, err)}
	}
	return fmt.Errorf("no answer from %s: %w", e.host, err)
}

// delay obeys a Retry-After header. Without one it backs off, with jitter so
// that calls in parallel do not return together.
func delay(retryAfter string, attempt int) time.Duration {
	if seconds, err := strconv.ParseFloat(retryAfter, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if date, err := http.ParseTime(retryAfter); err == nil {
		return max(0, time.Until(date))
	}
	backoff := firstBackoff << (attempt - 1)
	return backoff + rand.N(backoff/4)
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
