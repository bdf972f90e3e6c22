package github

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

func TestUsualPullAndItsPolicyTakeOneRequest(t *testing.T) {
	world := fake.With(&fake.Pull{Title: "Round prices", Fork: "zoe", BehindBy: 7, Threads: []fake.Thread{{}}})
	world.Files = map[string]string{".pullgate.yml": "ready: {}"}
	r := newRig(t, world, fake.TokenWrite)
	batch := r.Read(t.Context(), shop(), []int{1}, forge.Want{Parts: usualSections(), Files: []string{".pullgate.yml", "absent"}})
	r.wantSent(1)
	pull := batch.Pulls[0].Pull
	wantUnknown(t, pull)
	if pull.Title != "Round prices" || pull.HeadRepo != "zoe/shop" || pull.Head.SHA != r.server.Pull(1).HeadOID || known(t, pull.BehindBy) != 7 {
		t.Errorf("read %+v", pull)
	}
	if files := known(t, batch.Files); len(files) != 1 || string(files[".pullgate.yml"]) != "ready: {}" {
		t.Errorf("read the files %q", files)
	}
}

func TestEveryListIsReadToItsEnd(t *testing.T) {
	const count = 205
	name := func(i int) string { return fmt.Sprint("n", i) }
	world := fake.With(&fake.Pull{
		Files:     repeated(count, func(i int) fake.File { return fake.File{Path: name(i), Additions: 1} }),
		Checks:    repeated(count, func(i int) fake.Check { return fake.Check{Name: name(i), Workflow: name(i)} }),
		Reviews:   repeated(count, func(i int) fake.Review { return fake.Review{Author: name(i)} }),
		Requested: repeated(count, name),
		Threads:   make([]fake.Thread, count),
		Comments:  make([]fake.Comment, count),
	})
	world.Protection.Ruleset = &fake.Rules{Other: append(slices.Repeat([]string{"DELETION"}, count), "CODE_SCANNING")}
	r := newRig(t, world, fake.TokenWrite)
	pull := r.pull()
	r.wantSent(3) // The lists turn their pages together.
	for section, got := range map[forge.Part]int{
		forge.Files: len(known(t, pull.Files)), forge.Checks: len(known(t, pull.Checks)), forge.Suites: len(known(t, pull.Suites)),
		forge.Reviews: len(known(t, pull.Reviews)), forge.Requests: len(known(t, pull.Requests)),
		forge.Threads: len(known(t, pull.Threads)), forge.Comments: len(known(t, pull.Comments)),
	} {
		if got != count {
			t.Errorf("%s: %d items, want %d", section, got, count)
		}
	}
	if !known(t, pull.Rulesets).Has(pr.RuleCodeScanning) {
		t.Error("the last rule is missing")
	}
}

func TestLongThreadsAreReadUnlessResolved(t *testing.T) {
	comments := repeated(130, func(i int) fake.Comment { return fake.Comment{Body: fmt.Sprint(i)} })
	r := newRig(t, fake.With(&fake.Pull{Threads: []fake.Thread{{Comments: comments}, {Comments: comments, Resolved: true}}}), fake.TokenWrite)
	if said := known(t, r.pull().Threads)[0].Comments; len(said) != 130 || said[129].Body != "129" {
		t.Errorf("read %d comments", len(said))
	}
	r.wantSent(3)
}

func TestAPageThatFailsLeavesItsListUnknown(t *testing.T) {
	for section, pull := range map[forge.Part]*fake.Pull{
		forge.Comments: {Comments: make([]fake.Comment, 101)},
		forge.Threads:  {Threads: []fake.Thread{{Comments: make([]fake.Comment, 21)}}},
	} {
		r := newRig(t, fake.With(pull), fake.TokenWrite)
		r.onRequest(2, func(world *fake.World) { world.Faults.Outage = 100 })
		wantUnknown(t, r.pull(), section)
	}
}

// onRequest changes the world just before the request with that number.
func (r *rig) onRequest(number int, change func(*fake.World)) {
	r.server.Before(func(fake.Request) *fake.Reply {
		if r.sent() == number {
			r.server.Update(change)
		}
		return nil
	})
}

func push(world *fake.World) { world.Pulls[0].Commits = append(world.Pulls[0].Commits, "More") }

func TestAPushBetweenRequestsStartsTheReadAgain(t *testing.T) {
	// Two refusals split the read: identity, then the other sections in halves.
	for name, refusals := range map[string]int{"between pages": 0, "between the halves of a divided read": 2} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fake.With(&fake.Pull{Comments: make([]fake.Comment, 101)}), fake.TokenWrite)
			before := r.server.Pull(1).HeadOID
			r.onRequest(refusals+2, push)
			r.server.Before(func(fake.Request) *fake.Reply {
				if refusals > 0 && (r.sent() == 1 || r.sent() == 3) {
					return &fake.Reply{Body: `{"errors":[{"type":"RESOURCE_LIMITS_EXCEEDED","message":"Too much."}]}`}
				}
				return nil
			})
			pull := r.pull()
			if pull.Head.SHA == before || pull.Head.SHA != r.server.Pull(1).HeadOID {
				t.Errorf("read the old head %s", pull.Head.SHA)
			}
			if got := len(known(t, pull.Comments)); got != 101 {
				t.Errorf("read %d comments, want 101", got)
			}
		})
	}
}

func TestAHeadThatKeepsMovingIsAnError(t *testing.T) {
	r := newRig(t, fake.With(&fake.Pull{Comments: make([]fake.Comment, 101)}), fake.TokenWrite)
	r.server.Before(func(fake.Request) *fake.Reply {
		r.server.Update(push)
		return nil
	})
	if err := r.read(1)[0].Err; err == nil || !strings.Contains(err.Error(), "keeps moving") {
		t.Errorf("got %v", err)
	}
}

func TestMergeabilityIsAskedAgainForAFewSeconds(t *testing.T) {
	tests := []struct {
		pull  fake.Pull
		want  pr.MergeState
		waits int
	}{
		{fake.Pull{UnknownFor: 2}, pr.MergeClean, 2},
		{fake.Pull{UnknownFor: 99}, pr.MergeComputing, 3},
		{fake.Pull{UnknownFor: 99, State: "MERGED"}, pr.MergeComputing, 0},
	}
	for _, test := range tests {
		r := newRig(t, fake.With(&test.pull), fake.TokenWrite)
		if got := known(t, r.pull().Mergeability).State; got != test.want || len(r.waits) != test.waits {
			t.Errorf("%s after %v, want %s after %d waits", got, r.waits, test.want, test.waits)
		}
	}
}

func TestABatchThatTimesOutIsHalved(t *testing.T) {
	world := worldOf(8)
	world.Faults.MaxBatch = 2
	r := newRig(t, world, fake.TokenWrite)
	for i, outcome := range r.read(1, 2, 3, 4, 5, 6, 7, 8) {
		if outcome.Err != nil || outcome.Pull.Number != i+1 {
			t.Fatalf("place %d holds %+v", i, outcome)
		}
		wantUnknown(t, outcome.Pull)
	}
	r.wantSent(1 + 2 + 4)
}

func TestListsOfPullsArePaged(t *testing.T) {
	r := newRig(t, worldOf(101), fake.TokenWrite)
	for name, list := range map[string]func(func(forge.Page, error) bool){
		"open": r.OpenPulls(t.Context(), shop()), "search": r.SearchPulls(t.Context(), shop(), "repo:acme/shop"),
	} {
		seen := map[pr.Selector]bool{}
		for page, err := range list {
			if err != nil || page.Total != 101 {
				t.Fatalf("%s: a total of %d: %v", name, page.Total, err)
			}
			for _, pull := range page.Pulls {
				seen[pull] = true
			}
		}
		if len(seen) != 101 || !seen[pr.Selector{Repo: shop(), Number: 101}] {
			t.Errorf("%s: %d pull requests", name, len(seen))
		}
	}
}

func TestAlertsArePaged(t *testing.T) {
	r := newRig(t, fake.With(&fake.Pull{Alerts: make([]fake.Alert, 101)}), fake.TokenWrite)
	if got := len(known(t, r.Alerts(t.Context(), shop(), 1))); got != 101 {
		t.Errorf("read %d alerts", got)
	}
}
