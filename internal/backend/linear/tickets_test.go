package linear

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	fake "pullgate/internal/fake/linear"
	"pullgate/internal/pr"
)

const issues = "https://github.com/acme/shop/issues/"

func TestMovedTicketAnswersToItsOldIdentifier(t *testing.T) {
	r := start(t, oneTicket())
	id := r.server.Ticket("GHC-1").ID
	must(t, r.Move(t.Context(), id, Placement{Team: "engineering", State: "REVIEW", Labels: []string{"Bug", "bug"}}))
	got, err := r.Ticket(t.Context(), "GHC-1")
	must(t, err)
	want := pr.Ticket{
		ID: id, Identifier: "ENG-1", URL: "https://linear.app/acme/issue/ENG-1",
		Team: "Engineering", State: "Review", StateType: "started", Labels: []string{"bug"}, Links: []string{},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if _, err := r.Ticket(t.Context(), "GHC-2"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a missing ticket gives %v", err)
	}
}

func TestMentioningMatchesWholeURLsInOneRequest(t *testing.T) {
	r := start(t, fake.World{Tickets: []*fake.Ticket{
		{Description: issues + "123"},
		{Description: issues + "1234"},
		{Description: issues + "1234 and [this](" + issues + "123)", Archived: true},
		{Description: issues + "123#issuecomment-5 and " + issues + "9.", State: "Canceled"},
		{Description: issues + "9を参照"},
		{Description: issues + "9b"},
		{},
	}})
	tickets, err := r.Mentioning(t.Context(), []string{issues + "123", "", issues + "9"})
	must(t, err)
	var got []string
	for _, ticket := range tickets {
		got = append(got, ticket.Identifier)
	}
	if diff := cmp.Diff([]string{"GHC-1", "GHC-3", "GHC-4", "GHC-5"}, got); diff != "" {
		t.Error(diff)
	}
	none, err := r.Mentioning(t.Context(), nil)
	if requests := len(r.server.Requests()); err != nil || len(none) > 0 || requests != 1 {
		t.Errorf("got %v, %v, in %d requests", none, err, requests)
	}
}

func TestMentioningReadsEveryPage(t *testing.T) {
	var world fake.World
	wanted := &fake.Ticket{Description: issues + "1"}
	for i := range 120 {
		world.Tickets = append(world.Tickets, &fake.Ticket{Description: fmt.Sprint(issues, 1000+i)})
	}
	for i := range 300 {
		wanted.Links = append(wanted.Links, fake.Link{URL: fmt.Sprint("https://example.com/", i)})
		wanted.Labels = append(wanted.Labels, fmt.Sprint("label ", i))
	}
	world.Tickets = append(world.Tickets, wanted)
	tickets, err := start(t, world).Mentioning(t.Context(), []string{issues + "1"})
	must(t, err)
	if len(tickets) != 1 || len(tickets[0].Links) != 300 || !cmp.Equal(tickets[0].Labels, wanted.Labels) {
		t.Errorf("got %v", tickets)
	}
}

func TestPartOfAListIsNeverTakenForTheWhole(t *testing.T) {
	for _, body := range []string{
		`{"data":{}}`,
		`{"data":{"page":{"nodes":[]}}}`,
		`{"data":{"page":{"nodes":[null],"pageInfo":{"hasNextPage":true}}}}`,
		`{"data":{"page":{"nodes":[],"pageInfo":{"hasNextPage":true,"endCursor":"stuck"}}}}`,
		`{"data":{"page":{"nodes":[],"pageInfo":{}}},"errors":[{"message":"partly"}]}`,
	} {
		r := start(t, oneTicket())
		r.server.Before(always(&fake.Reply{Body: body}))
		if tickets, err := r.Mentioning(t.Context(), []string{issues + "1"}); err == nil {
			t.Errorf("%s gives %v", body, tickets)
		}
	}
}
