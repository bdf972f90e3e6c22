package github

import (
	"context"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

func shop() pr.Repo { return pr.Repo{Host: pr.DefaultHost, Owner: "acme", Name: "shop"} }

// A rig is a client on a fake GitHub. It records its waits instead of waiting.
type rig struct {
	*Client
	t      *testing.T
	server *fake.Server
	mutex  sync.Mutex
	waits  []time.Duration
}

func newRig(t *testing.T, world fake.World, token string) *rig {
	t.Helper()
	r := &rig{t: t, server: fake.Start(t, world)}
	address, err := url.Parse(r.server.URL + "/")
	if err != nil {
		t.Fatal(err)
	}
	endpoint := Endpoint{Host: pr.DefaultHost, REST: address, GraphQL: address.JoinPath("graphql"), Token: token}
	r.Client, err = NewClient(endpoint, forge.Options{Sleep: func(ctx context.Context, wait time.Duration) error {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.waits = append(r.waits, wait)
		return ctx.Err()
	}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func usualSections() []forge.Part {
	return []forge.Part{
		forge.Viewer, forge.Permission, forge.MergeOptions, forge.HeadRepo, forge.Draft, forge.Updated, forge.Files, forge.Mergeability, forge.Queue, forge.Behind,
		forge.Rulesets, forge.Protection, forge.Checks, forge.Suites, forge.Decision, forge.Reviews, forge.Requests, forge.Threads, forge.Comments,
	}
}

func (r *rig) read(numbers ...int) []forge.Outcome {
	return r.Read(r.t.Context(), shop(), numbers, forge.Want{Parts: usualSections()}).Pulls
}

// pull reads pull request 1, which must be readable.
func (r *rig) pull() *pr.Snapshot {
	r.t.Helper()
	outcome := r.read(1)[0]
	if outcome.Err != nil {
		r.t.Fatal(outcome.Err)
	}
	return outcome.Pull
}

func (r *rig) sent() int { return len(r.server.Requests()) }

func (r *rig) wantSent(want int) {
	r.t.Helper()
	if got := r.sent(); got != want {
		r.t.Errorf("sent %d requests, want %d", got, want)
	}
}

// answerFirst gives the first requests a reply in place of the real one.
func (r *rig) answerFirst(count int, reply fake.Reply) {
	r.server.Before(func(fake.Request) *fake.Reply {
		if r.sent() <= count {
			return &reply
		}
		return nil
	})
}

func cause[T any](fact pr.Fact[T]) error {
	_, err := fact.Get()
	return err
}

func known[T any](t *testing.T, fact pr.Fact[T]) T {
	t.Helper()
	value, err := fact.Get()
	if err != nil {
		t.Fatalf("%T is unknown: %v", value, err)
	}
	return value
}

// wantUnknown checks that exactly these sections are unknown.
func wantUnknown(t *testing.T, pull *pr.Snapshot, want ...forge.Part) {
	t.Helper()
	for section, err := range map[forge.Part]error{
		forge.Viewer: cause(pull.Viewer), forge.Permission: cause(pull.Permission), forge.MergeOptions: cause(pull.MergeOptions),
		forge.Draft: cause(pull.Draft), forge.Updated: cause(pull.UpdatedAt), forge.Files: cause(pull.Files),
		forge.Mergeability: cause(pull.Mergeability), forge.Queue: cause(pull.Queue), forge.Behind: cause(pull.BehindBy),
		forge.Rulesets: cause(pull.Rulesets), forge.Protection: cause(pull.Protection), forge.Checks: cause(pull.Checks),
		forge.Suites: cause(pull.Suites), forge.Decision: cause(pull.ReviewDecision), forge.Reviews: cause(pull.Reviews),
		forge.Requests: cause(pull.Requests), forge.Threads: cause(pull.Threads), forge.Comments: cause(pull.Comments),
	} {
		if unknown := slices.Contains(want, section); unknown != (err != nil) {
			t.Errorf("%s: cause %v, want unknown: %t", section, err, unknown)
		}
	}
}

func repeated[T any](count int, build func(i int) T) []T {
	items := make([]T, count)
	for i := range items {
		items[i] = build(i)
	}
	return items
}

func worldOf(pulls int) fake.World {
	return fake.With(repeated(pulls, func(int) *fake.Pull { return &fake.Pull{} })...)
}
