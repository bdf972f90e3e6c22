package linear

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/pr"
)

// Link attaches a URL to a ticket. An existing attachment keeps its title.
func (c *Client) Link(ctx context.Context, ticketID, url, title string) error {
	return c.write(ctx, "Link", func() (object, error) {
		found, err := c.issue(ctx, ticketID)
		if err != nil || slices.Contains(found.Attachments.Nodes, attachment{URL: url}) {
			return nil, err
		}
		return object{"input": object{"issueId": found.ID, "url": url, "title": title}}, nil
	})
}

// Comment adds one comment for each key, even if several machines call it at once.
func (c *Client) Comment(ctx context.Context, ticketID, key, body string) error {
	return c.write(ctx, "Comment", func() (object, error) {
		if done, err := c.Commented(ctx, ticketID, key); err != nil || done {
			return nil, err
		}
		return object{"input": object{"id": commentID(ticketID, key), "issueId": ticketID, "body": body}}, nil
	})
}

// Commented reports whether [Client.Comment] has happened for this ticket and key.
func (c *Client) Commented(ctx context.Context, ticketID, key string) (bool, error) {
	comments, err := readAll[entity](ctx, c, "Commented", object{"id": commentID(ticketID, key)}, nil)
	return len(comments) > 0, err
}

// Move sets a ticket's team, state and labels in one write, or none if they are already set. An
// unknown name is an error, and nothing is written.
func (c *Client) Move(ctx context.Context, ticketID string, to Placement) error {
	return c.write(ctx, "Move", func() (object, error) {
		found, err := c.issue(ctx, ticketID)
		if err != nil {
			return nil, err
		}
		target, err := c.resolve(ctx, to, found.Team)
		if err != nil {
			return nil, err
		}
		if input := found.changesFor(target); len(input) > 0 {
			return object{"id": found.ID, "input": input}, nil
		}
		return nil, nil
	})
}

func (i *issue) changesFor(target placementIDs) object {
	input := object{}
	if target.teamID != i.Team.ID {
		input["teamId"] = target.teamID
	}
	if target.stateID != "" && target.stateID != i.State.ID {
		input["stateId"] = target.stateID
	}
	missing := filter(target.labelIDs, func(id string) bool {
		return !slices.ContainsFunc(i.Labels.Nodes, func(has label) bool { return has.ID == id })
	})
	if len(missing) > 0 {
		input["addedLabelIds"] = missing
	}
	return input
}

// A Draft is a ticket to create. It needs a title and a team.
type Draft struct {
	Title, Description string
	Placement
}

// Create makes a ticket, once for each key, and returns it as it is now.
func (c *Client) Create(ctx context.Context, key string, ticket Draft) (pr.Ticket, error) {
	if ticket.Title == "" || ticket.Team == "" {
		return pr.Ticket{}, errors.New("a new ticket needs a title and a team")
	}
	id := IDFor(key)
	err := c.write(ctx, "Create", func() (object, error) {
		if _, err := c.issue(ctx, id); !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		target, err := c.resolve(ctx, ticket.Placement, team{})
		if err != nil {
			return nil, err
		}
		input := object{"id": id, "title": ticket.Title, "description": ticket.Description, "teamId": target.teamID}
		if target.stateID != "" {
			input["stateId"] = target.stateID
		}
		if len(target.labelIDs) > 0 {
			input["labelIds"] = target.labelIDs
		}
		return object{"input": input}, nil
	})
	if err != nil {
		return pr.Ticket{}, err
	}
	return c.Ticket(ctx, id)
}

// IDFor returns the UUID of the ticket that [Client.Create] makes for a key.
// All workspaces share Linear's UUIDs, so a key should be as unique as a URL.
func IDFor(key string) string { return deriveUUID("ticket", key) }

func commentID(ticketID, key string) string { return deriveUUID("comment", ticketID, key) }

// deriveUUID hashes its parts into a version 4 UUID, the only kind that Linear accepts. If the hash
// changed, every earlier comment and ticket would be created again.
func deriveUUID(parts ...string) string {
	hash := sha256.New()
	fmt.Fprint(hash, "pullgate")
	for _, part := range parts {
		fmt.Fprintf(hash, " %d:%s", len(part), part)
	}
	sum := hash.Sum(nil)
	sum[6] = sum[6]&0x0f | 0x40
	sum[8] = sum[8]&0x3f | 0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
