package linear

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	fake "pullgate/internal/fake/linear"
)

const pullURL = "https://github.com/acme/shop/pull/7"

type action func(ctx context.Context, client *Client, ticketID string) error

func everyWrite() map[string]action {
	placement := Placement{Team: "Engineering", State: "Todo", Labels: []string{"bug"}}
	return map[string]action{
		"link":    func(ctx context.Context, c *Client, id string) error { return c.Link(ctx, id, pullURL, "PR #7") },
		"comment": func(ctx context.Context, c *Client, id string) error { return c.Comment(ctx, id, pullURL, "Hello") },
		"move":    func(ctx context.Context, c *Client, id string) error { return c.Move(ctx, id, placement) },
		"create": func(ctx context.Context, c *Client, _ string) error {
			_, err := c.Create(ctx, pullURL, Draft{Title: "Review #7", Placement: placement})
			return err
		},
	}
}

func (r *rig) do(t *testing.T, write action) error {
	return write(t.Context(), r.Client, r.server.Ticket("GHC-1").ID)
}

func (r *rig) wantSameTickets(t *testing.T, other *rig) {
	t.Helper()
	r.server.View(func(got *fake.World) {
		other.server.View(func(want *fake.World) {
			if diff := cmp.Diff(want.Tickets, got.Tickets); diff != "" {
				t.Error(diff)
			}
		})
	})
}

func onWrite(reply *fake.Reply) fake.Hook {
	return func(request fake.Request) *fake.Reply {
		if request.IsWrite() {
			return reply
		}
		return nil
	}
}

func TestEachWriteHappensOnceWhateverFails(t *testing.T) {
	lost, outage := &fake.Reply{Lost: true}, &fake.Reply{Status: http.StatusServiceUnavailable}
	before, after := (*fake.Server).Before, (*fake.Server).After
	for name, write := range everyWrite() {
		clean := start(t, oneTicket())
		must(t, clean.do(t, write))
		for _, test := range []struct {
			name   string
			when   func(*fake.Server, fake.Hook)
			reply  *fake.Reply
			err    string
			writes int
		}{
			{"nothing", before, nil, "", 1},
			{"lost before", before, lost, "", 2},
			{"lost after", after, lost, "", 1},
			{"outage before", before, outage, "", 2},
			{"outage after", after, outage, "", 1},
			{"rate limit", before, fake.RateLimited(0), "", 2},
			{"forbidden", before, fake.Refusal("FORBIDDEN", "read only"), "read only", 2},
			{"no success", before, &fake.Reply{Body: `{"data":{"result":{"success":false}}}`}, "did not succeed", 2},
		} {
			t.Run(name+"/"+test.name, func(t *testing.T) {
				r := start(t, oneTicket())
				test.when(r.server, once(onWrite(test.reply)))
				if err := r.do(t, write); test.err != "" {
					wantError(t, err, test.err)
				} else {
					must(t, err)
					r.wantSameTickets(t, clean)
				}
				r.connect(t)
				must(t, r.do(t, write))
				r.wantSameTickets(t, clean)
				if r.writes() != test.writes {
					t.Errorf("sent %d writes, want %d", r.writes(), test.writes)
				}
			})
		}
	}
}

func TestWriteThatCannotBeReadBackIsNotRepeated(t *testing.T) {
	for name, write := range everyWrite() {
		t.Run(name, func(t *testing.T) {
			r := start(t, oneTicket())
			r.server.After(func(fake.Request) *fake.Reply {
				if r.writes() > 0 {
					return &fake.Reply{Lost: true}
				}
				return nil
			})
			wantError(t, r.do(t, write), "not known whether the write took effect")
			if r.writes() != 1 {
				t.Errorf("sent %d writes", r.writes())
			}
		})
	}
}

func TestWriteGivesUp(t *testing.T) {
	r := start(t, oneTicket())
	r.server.Before(onWrite(&fake.Reply{Status: http.StatusBadGateway}))
	wantError(t, r.do(t, everyWrite()["comment"]), "502")
	if r.writes() != 2 {
		t.Errorf("sent %d writes", r.writes())
	}
}

func TestRacingWritesHappenOnce(t *testing.T) {
	const racers = 4
	for name, write := range everyWrite() {
		t.Run(name, func(t *testing.T) {
			clean, r := start(t, oneTicket()), start(t, oneTicket())
			must(t, clean.do(t, write))
			var arrived, finished sync.WaitGroup
			arrived.Add(racers)
			r.server.Before(func(request fake.Request) *fake.Reply {
				if request.IsWrite() { // All have looked before any writes.
					arrived.Done()
					arrived.Wait()
				}
				return nil
			})
			for range racers {
				finished.Go(func() {
					if err := r.do(t, write); err != nil {
						t.Error(err)
					}
				})
			}
			finished.Wait()
			r.wantSameTickets(t, clean)
			for _, list := range []string{"Teams", "States", "Labels"} {
				if count := r.count(func(request fake.Request) bool { return request.Operation == list }); count > 1 {
					t.Errorf("%s were read %d times", list, count)
				}
			}
		})
	}
}

func TestCommentsAreKeyedByTicketAndKey(t *testing.T) {
	r := start(t, fake.World{Tickets: []*fake.Ticket{{Archived: true}, {}}})
	first, second := r.server.Ticket("GHC-1").ID, r.server.Ticket("GHC-2").ID
	must(t, r.Comment(t.Context(), first, "ready", "Ready"))
	for pair, want := range map[[2]string]bool{{first, "ready"}: true, {first, "waiting"}: false, {second, "ready"}: false} {
		if got, err := r.Commented(t.Context(), pair[0], pair[1]); err != nil || got != want {
			t.Errorf("%v gives %v, %v", pair, got, err)
		}
	}
}

func TestLinkKeepsAnExistingTitle(t *testing.T) {
	links := []fake.Link{{URL: pullURL, Title: "Theirs"}}
	r := start(t, fake.World{Tickets: []*fake.Ticket{{Links: links}}})
	must(t, r.do(t, everyWrite()["link"]))
	if diff := cmp.Diff(links, r.server.Ticket("GHC-1").Links); diff != "" {
		t.Error(diff)
	}
}

func TestCreatedTicketHasTheAnnouncedID(t *testing.T) {
	r := start(t, fake.World{})
	_, err := r.Create(t.Context(), pullURL, Draft{Title: "No team"})
	wantError(t, err, "a team")
	ticket, err := r.Create(t.Context(), pullURL, Draft{Title: "Review", Description: pullURL, Placement: Placement{Team: "nodes"}})
	must(t, err)
	// The literal guards what earlier runs have left in people's workspaces.
	if ticket.ID != IDFor(pullURL) || ticket.ID != "4a61de8f-8a8b-4f95-a10e-02be4cd37fb0" || r.server.Ticket("NODE-1").Description != pullURL {
		t.Errorf("got %+v", ticket)
	}
}

func TestMoveResolvesNamesInTheDestination(t *testing.T) {
	world := fake.World{
		Teams: []*fake.Team{
			{Name: "Inbox", Labels: []string{"new"}},
			{Name: "Ops", Labels: []string{"pager"}, States: []fake.State{
				{Name: "Open"}, {Name: "Duplicate", Type: "canceled"}, {Name: "Dropped", Type: "canceled"},
			}},
		},
		Labels: []string{"bug", "old"}, LabelGroups: []string{"Area"},
		Tickets: []*fake.Ticket{{Labels: []string{"old"}}},
	}
	for _, test := range []struct {
		to        Placement
		want, err string
	}{
		{to: Placement{State: "canceled"}, want: "INBOX-1 Canceled [old]"},
		{to: Placement{Team: "OPS", State: "Canceled"}, want: "OPS-1 Dropped [old]"},
		{to: Placement{Team: "Ops", Labels: []string{"Pager", "bug"}}, want: "OPS-1 Open [old pager bug]"},
		{to: Placement{Team: "Sales"}, err: `no team "Sales" in Linear, only: Inbox, Ops`},
		{to: Placement{Team: "Ops", State: "Triage"}, err: `team Ops has no state "Triage" in Linear, only: Dropped, Duplicate, Open`},
		{to: Placement{Team: "Ops", Labels: []string{"new"}}, err: `team Ops has no label "new" in Linear, only: bug, old, pager`},
		{to: Placement{State: "Done", Labels: []string{"Area"}}, err: `no label "Area"`},
	} {
		r := start(t, world)
		err := r.Move(t.Context(), r.server.Ticket("INBOX-1").ID, test.to)
		if test.err != "" {
			wantError(t, err, test.err)
			if r.writes() > 0 {
				t.Errorf("%v was written", test.to)
			}
			continue
		}
		must(t, err)
		ticket := r.server.Ticket("INBOX-1")
		if got := fmt.Sprintf("%s %s %v", ticket.Identifier, ticket.State, ticket.Labels); got != test.want {
			t.Errorf("%v gives %s, want %s", test.to, got, test.want)
		}
	}
}
