package github

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/backend/retry"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge"
)

// askGraphQL and askREST each send one plain read.
func (r *rig) askGraphQL() error {
	_, err := r.BranchPulls(r.t.Context(), shop(), "feature-1")
	return err
}

func (r *rig) askREST() error {
	_, err := r.restRules(r.t.Context(), shop(), "main")
	return err
}

func onBothAPIs(t *testing.T, name string, faults fake.Faults, test func(t *testing.T, r *rig, ask func() error)) {
	for api, ask := range map[string]func(*rig) error{"GraphQL": (*rig).askGraphQL, "REST": (*rig).askREST} {
		t.Run(name+"/"+api, func(t *testing.T) {
			r := newRig(t, fake.World{Faults: faults}, fake.TokenWrite)
			test(t, r, func() error { return ask(r) })
		})
	}
}

func TestReadsAreRepeated(t *testing.T) {
	onBothAPIs(t, "after growing waits", fake.Faults{Outage: 3}, func(t *testing.T, r *rig, ask func() error) {
		if err := ask(); err != nil || len(r.waits) != 3 || !slices.IsSorted(r.waits) {
			t.Errorf("waited %v: %v", r.waits, err)
		}
	})
	onBothAPIs(t, "only so often", fake.Faults{Outage: 99}, func(t *testing.T, r *rig, ask func() error) {
		if err := ask(); !forge.HasStatus(err, http.StatusBadGateway) {
			t.Errorf("got %v", err)
		}
		r.wantSent(retry.DefaultAttempts)
	})
	onBothAPIs(t, "when the reply is lost", fake.Faults{}, func(t *testing.T, r *rig, ask func() error) {
		r.answerFirst(1, fake.Reply{Lost: true})
		if err := ask(); err != nil {
			t.Error(err)
		}
	})
	onBothAPIs(t, "when Retry-After says", fake.Faults{}, func(t *testing.T, r *rig, ask func() error) {
		r.answerFirst(1, fake.Reply{Status: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {"7"}}})
		if err := ask(); err != nil || !slices.Equal(r.waits, []time.Duration{7 * time.Second}) {
			t.Errorf("waited %v: %v", r.waits, err)
		}
	})
}

func TestRefusalsAndWritesAreNotRepeated(t *testing.T) {
	onBothAPIs(t, "forbidden", fake.Faults{}, func(t *testing.T, r *rig, ask func() error) {
		r.answerFirst(9, fake.Reply{Status: http.StatusForbidden, Body: `{"message":"Resource not accessible"}`})
		if err := ask(); !forge.HasStatus(err, http.StatusForbidden) {
			t.Errorf("got %v", err)
		}
		r.wantSent(1)
	})

	r := newRig(t, fake.World{}, fake.TokenBad)
	if _, rejected := errors.AsType[*forge.AuthError](r.read(1)[0].Err); !rejected {
		t.Error("a bad token is no forge.AuthError")
	}
	r.wantSent(1)

	r = newRig(t, fake.World{Faults: fake.Faults{Outage: 1}}, fake.TokenWrite)
	if _, _, err := r.rest.Issues.AddLabelsToIssue(t.Context(), "acme", "shop", 1, []string{"bug"}); err == nil {
		t.Error("a write that failed gave no error")
	}
	r.wantSent(1)
}

func TestRateLimitsAreObeyedWithinABound(t *testing.T) {
	for kind, limited := range map[string]func(times, seconds int) fake.Faults{
		"primary":   func(times, seconds int) fake.Faults { return fake.Faults{PrimaryLimit: times, RetryAfter: seconds} },
		"secondary": func(times, seconds int) fake.Faults { return fake.Faults{SecondaryLimit: times, RetryAfter: seconds} },
	} {
		onBothAPIs(t, kind+" and short", limited(1, 60), func(t *testing.T, r *rig, ask func() error) {
			if err := ask(); err != nil || len(r.waits) != 1 || r.waits[0].Round(30*time.Second) != time.Minute {
				t.Errorf("waited %v: %v", r.waits, err)
			}
		})
		onBothAPIs(t, kind+" and repeated", limited(99, 60), func(t *testing.T, r *rig, ask func() error) {
			if _, gaveUp := errors.AsType[*forge.RateLimitError](ask()); !gaveUp || len(r.waits) != 1 {
				t.Errorf("waited %v, gave up: %t", r.waits, gaveUp)
			}
		})
		onBothAPIs(t, kind+" and long", limited(1, 3000), func(t *testing.T, r *rig, ask func() error) {
			for range 2 {
				if _, gaveUp := errors.AsType[*forge.RateLimitError](ask()); !gaveUp || len(r.waits) > 0 {
					t.Errorf("waited %v, gave up: %t", r.waits, gaveUp)
				}
			}
			r.wantSent(1) // The second read is held back.
		})
	}
}

func TestEachAPIHasItsOwnRateLimit(t *testing.T) {
	r := newRig(t, fake.World{Faults: fake.Faults{PrimaryLimit: 1, RetryAfter: 3000}}, fake.TokenWrite)
	if limited, other := r.askREST(), r.askGraphQL(); limited == nil || other != nil {
		t.Errorf("REST: %v; GraphQL: %v", limited, other)
	}
}

func TestTheTokenNeverFollowsARedirect(t *testing.T) {
	onBothAPIs(t, "to another host", fake.Faults{}, func(t *testing.T, r *rig, ask func() error) {
		elsewhere := fake.Start(t, fake.World{})
		r.server.Before(func(request fake.Request) *fake.Reply {
			return &fake.Reply{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {elsewhere.URL + request.URL}}}
		})
		if _, blamed := errors.AsType[*forge.AuthError](ask()); blamed {
			t.Error("another host's refusal was blamed on the token")
		}
		if got := elsewhere.Requests(); len(got) != 1 || got[0].Header.Get("Authorization") != "" {
			t.Errorf("the other host got %+v", got)
		}
		if own := r.server.Requests()[0].Header.Get("Authorization"); !strings.HasSuffix(own, fake.TokenWrite) {
			t.Errorf("its own host got %q", own)
		}
	})
}
