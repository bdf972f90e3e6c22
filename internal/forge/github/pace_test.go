package github

import (
	"errors"
	"testing"
	"time"

	"pullgate/internal/forge"
)

func TestNoMinuteHasOverEightyWrites(t *testing.T) {
	var writes pace
	var sent []time.Time
	now := time.Unix(0, 0)
	for i := range 300 {
		wait, err := writes.reserve(now)
		if err != nil || i < 80 && wait > 0 {
			t.Fatalf("write %d waits %s: %v", i, wait, err)
		}
		now = now.Add(wait)
		if sent = append(sent, now); i >= 80 && now.Sub(sent[i-80]) <= time.Minute {
			t.Fatalf("write %d is the 81st in its minute", i)
		}
	}
}

func TestTheHourlyLimitIsAnErrorThatSaysWhenItEnds(t *testing.T) {
	var writes pace
	start := time.Unix(0, 0)
	for i := range 500 {
		if wait, err := writes.reserve(start.Add(time.Duration(i) * time.Second)); wait > 0 || err != nil {
			t.Fatalf("write %d waits %s: %v", i, wait, err)
		}
	}
	_, err := writes.reserve(start.Add(10 * time.Minute))
	limited, ok := errors.AsType[*forge.RateLimitError](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	if wait, err := writes.reserve(limited.Until); wait > 0 || err != nil || limited.Until.Sub(start) > 61*time.Minute {
		t.Errorf("at %s it waits %s: %v", limited.Until.Sub(start), wait, err)
	}
}
