package github

import (
	"errors"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"pullgate/internal/forge"
)

func TestNoMinuteHasTooManyWrites(t *testing.T) {
	for kind, allowed := range map[requestKind]int{contentRequest: 80, writeRequest: 150, withdrawalRequest: 180} {
		var writes pace
		var sent []time.Time
		now := time.Unix(0, 0)
		for i := range 450 {
			wait, err := writes.reserve(kind, now, time.Hour, maxRateLimitWait)
			if err != nil || i < allowed && wait > 0 {
				t.Fatalf("write %d waits %s: %v", i, wait, err)
			}
			now = now.Add(wait)
			if sent = append(sent, now); i >= allowed && now.Sub(sent[i-allowed]) <= time.Minute {
				t.Fatalf("write %d is one more than %d in its minute", i, allowed)
			}
		}
	}
}

func TestAWithdrawalGoesAheadOfOtherWrites(t *testing.T) {
	var writes pace
	now := time.Unix(0, 0)
	for range 1000 {
		_, _ = writes.reserve(writeRequest, now, time.Hour, serverMaxWait)
	}
	if wait, err := writes.reserve(withdrawalRequest, now, time.Hour, serverMaxWait); wait > 0 || err != nil {
		t.Errorf("it waits %s: %v", wait, err)
	}
}

func TestOnlyNewContentHasAnHourlyLimit(t *testing.T) {
	var writes pace
	start := time.Unix(0, 0)
	reserve := func(kind requestKind, at time.Time) (time.Duration, error) {
		return writes.reserve(kind, at, time.Hour, maxRateLimitWait)
	}
	for i := range 2000 {
		kind := writeRequest
		if i%4 == 0 {
			kind = contentRequest
		}
		if wait, err := reserve(kind, start.Add(time.Duration(i)*time.Second)); wait > 0 || err != nil {
			t.Fatalf("write %d waits %s: %v", i, wait, err)
		}
	}
	_, err := reserve(contentRequest, start.Add(40*time.Minute))
	limited, ok := errors.AsType[*forge.RateLimitError](err)
	if !ok || strings.Contains(err.Error(), "rate limit is spent") {
		t.Fatalf("got %v", err)
	}
	if wait, err := reserve(contentRequest, limited.Until); wait > 0 || err != nil || limited.Until.Sub(start) > 61*time.Minute {
		t.Errorf("at %s it waits %s: %v", limited.Until.Sub(start), wait, err)
	}
}

func TestWhichRequestsCreateContent(t *testing.T) {
	for line, want := range map[string]requestKind{
		"GET issues/7/comments": readRequest, "POST issues/7/comments": contentRequest, "POST pulls/7/reviews": contentRequest,
		"POST pulls/7/requested_reviewers": contentRequest, "POST pulls/7/comments/3/replies": contentRequest,
		"PATCH issues/comments/3": writeRequest, "PUT pulls/7/reviews/3": writeRequest, "POST issues/7/labels": writeRequest,
		"POST statuses/abc": writeRequest, "POST check-runs": writeRequest,
	} {
		method, path, _ := strings.Cut(line, " ")
		if got := kindOf(httptest.NewRequestWithContext(t.Context(), method, "/repos/acme/shop/"+path, nil), false); got != want {
			t.Errorf("%s is of kind %d, want %d", line, got, want)
		}
	}
}
