package plan

import (
	"fmt"
	"strings"
)

// A TicketRef names a Linear ticket by its UUID, since its identifier changes
// when it moves to another team.
type TicketRef struct {
	ID         string `json:"id"`
	Identifier string `json:"identifier"`
}

// A Placement is where a ticket belongs. An empty Team is the one that it is in.
type Placement struct {
	Team   string   `json:"team,omitempty"`
	State  string   `json:"state"`
	Labels []string `json:"labels,omitempty"`
}

func (p Placement) String() string {
	text := p.State
	if p.Team != "" {
		text += " in " + p.Team
	}
	if len(p.Labels) > 0 {
		text += ", labelled " + strings.Join(p.Labels, ", ")
	}
	return text
}

// TicketLink attaches a URL to a ticket.
type TicketLink struct {
	Ticket TicketRef `json:"ticket"`
	URL    string    `json:"url"`
	Title  string    `json:"title"`
}

// TicketComment comments on a ticket, once for each key.
type TicketComment struct {
	Ticket TicketRef `json:"ticket"`
	Key    string    `json:"key"`
	Body   string    `json:"body"`
}

// TicketMove moves a ticket and adds labels to it.
type TicketMove struct {
	Ticket TicketRef `json:"ticket"`
	To     Placement `json:"to"`
}

// TicketCreate creates a ticket, once for each key.
type TicketCreate struct {
	Key         string    `json:"key"`
	Title       string    `json:"title"`
	Description string    `json:"description"`
	In          Placement `json:"in"`
}

func (TicketLink) Kind() string    { return "ticket-link" }
func (TicketComment) Kind() string { return "ticket-comment" }
func (TicketMove) Kind() string    { return "ticket-move" }
func (TicketCreate) Kind() string  { return "ticket-create" }

func (s TicketLink) String() string {
	return fmt.Sprintf("link %q to %s", s.Title, s.Ticket.Identifier)
}
func (s TicketComment) String() string { return "comment on " + s.Ticket.Identifier }
func (s TicketMove) String() string    { return fmt.Sprintf("move %s to %s", s.Ticket.Identifier, s.To) }
func (s TicketCreate) String() string  { return "create a ticket: " + s.In.String() }

func (s TicketComment) Words() string { return s.Body }
