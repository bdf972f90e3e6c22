package linear

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pullgate/internal/pr"
)

// urlsPerQuery keeps a filter to a modest size.
const urlsPerQuery = 50

// An issue is a ticket as Linear sends it.
type issue struct {
	ID, Identifier, URL, Description string

	Team        team
	State       state
	Labels      page[label]
	Attachments page[attachment]
}

type attachment struct{ URL string }

// Ticket returns the ticket with this UUID or identifier, or [ErrNotFound].
// One that has moved to another team still answers to its old identifier.
func (c *Client) Ticket(ctx context.Context, idOrIdentifier string) (pr.Ticket, error) {
	found, err := c.issue(ctx, idOrIdentifier)
	if err != nil {
		return pr.Ticket{}, fmt.Errorf("reading ticket %s: %w", idOrIdentifier, err)
	}
	return found.ticket(), nil
}

// Mentioning returns the tickets whose description holds one of the URLs, and
// not merely a longer one that starts with it. Archived and cancelled tickets count.
func (c *Client) Mentioning(ctx context.Context, urls []string) ([]pr.Ticket, error) {
	urls = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(urls))), func(url string) bool { return url == "" })
	tickets := []pr.Ticket{}
	seen := map[string]bool{}
	for some := range slices.Chunk(urls, urlsPerQuery) {
		candidates, err := readAll[issue](ctx, c, "Mentioning", object{"filter": containingAny(some)}, nil)
		if err != nil {
			return nil, fmt.Errorf("searching tickets: %w", err)
		}
		for _, found := range candidates {
			if seen[found.ID] || !slices.ContainsFunc(some, found.mentions) {
				continue
			}
			if err := c.readRemainingPages(ctx, &found); err != nil {
				return nil, fmt.Errorf("reading ticket %s: %w", found.Identifier, err)
			}
			seen[found.ID] = true
			tickets = append(tickets, found.ticket())
		}
	}
	return tickets, nil
}

func containingAny(urls []string) object {
	filters := make([]object, len(urls))
	for i, url := range urls {
		filters[i] = object{"description": object{"contains": url}}
	}
	return object{"or": filters}
}

func (c *Client) issue(ctx context.Context, id string) (*issue, error) {
	data, err := read[struct{ Issue *issue }](ctx, c, "Ticket", object{"id": id})
	if err != nil {
		return nil, err
	}
	if data.Issue == nil {
		return nil, missingPart("ticket")
	}
	return data.Issue, c.readRemainingPages(ctx, data.Issue)
}

// readRemainingPages adds the labels and attachments beyond the first page.
func (c *Client) readRemainingPages(ctx context.Context, found *issue) (err error) {
	variables := object{"id": found.ID}
	if found.Labels.Nodes, err = readAll(ctx, c, "TicketLabels", variables, &found.Labels); err != nil {
		return err
	}
	found.Attachments.Nodes, err = readAll(ctx, c, "TicketLinks", variables, &found.Attachments)
	return err
}

func (i *issue) mentions(url string) bool {
	for rest, found := i.Description, true; found; {
		_, rest, found = strings.Cut(rest, url)
		if next, _ := utf8.DecodeRuneInString(rest); found && !continuesURL(next) {
			return true
		}
	}
	return false
}

// continuesURL accepts only ASCII, because some languages put no space after a URL.
func continuesURL(next rune) bool {
	return next <= unicode.MaxASCII && (unicode.IsDigit(next) || unicode.IsLetter(next))
}

func (i *issue) ticket() pr.Ticket {
	ticket := pr.Ticket{
		ID: i.ID, Identifier: i.Identifier, URL: i.URL,
		Team: i.Team.Name, State: i.State.Name, StateType: i.State.Type,
		Labels: names(i.Labels.Nodes), Links: []string{},
	}
	for _, link := range i.Attachments.Nodes {
		ticket.Links = append(ticket.Links, link.URL)
	}
	return ticket
}
