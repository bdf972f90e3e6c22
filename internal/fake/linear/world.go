package linear

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// World is everything that the server knows. Its structs decode from JSON and
// YAML, and their zero values are useful. Where a list has a default, nil asks
// for the default and an empty list for none.
type World struct {
	// Teams default to those of the n8n preset's usual routes: Community (GHC),
	// Engineering (ENG), NODES (NODE), Catalysts (CAT) and Developer Platform (DEVP).
	Teams []*Team `json:"teams,omitzero"`
	// Labels are the workspace's: by default bug, feature, enhancement, GitHub,
	// Community PR and community-pr.
	Labels      []string  `json:"labels,omitzero"`
	LabelGroups []string  `json:"labelGroups,omitzero"`
	Tickets     []*Ticket `json:"tickets,omitzero"`
}

// Team is a team, with the states and labels that only its tickets can have.
type Team struct {
	Name string `json:"name,omitzero"`
	Key  string `json:"key,omitzero"` // by default the name in capitals, without spaces
	// States default to Triage, Backlog, Todo, In Progress, Review, Done,
	// Canceled and Duplicate. A new ticket starts in the first.
	States []State  `json:"states,omitzero"`
	Labels []string `json:"labels,omitzero"`
}

// State is a step of a team's workflow.
type State struct {
	Name string `json:"name,omitzero"`
	Type string `json:"type,omitzero"` // default started
}

// Ticket is an issue. It refers to its team, state and labels by name.
type Ticket struct {
	ID                  string    `json:"id,omitzero"`         // by default the server sets it
	Identifier          string    `json:"identifier,omitzero"` // by default the team's next
	PreviousIdentifiers []string  `json:"previousIdentifiers,omitzero"`
	Title               string    `json:"title,omitzero"`
	Description         string    `json:"description,omitzero"`
	Team                string    `json:"team,omitzero"`  // by default the identifier's, or else the first; added if new
	State               string    `json:"state,omitzero"` // by default the team's first
	Labels              []string  `json:"labels,omitzero"`
	Links               []Link    `json:"links,omitzero"`
	Comments            []Comment `json:"comments,omitzero"`
	Archived            bool      `json:"archived,omitzero"`
}

// Link is an attachment.
type Link struct {
	URL   string `json:"url,omitzero"`
	Title string `json:"title,omitzero"`
}

// Comment is a comment on a ticket.
type Comment struct {
	ID   string `json:"id,omitzero"` // by default the server sets it
	Body string `json:"body,omitzero"`
}

// Ticket returns the ticket with this UUID or identifier, present or past, or nil.
func (w *World) Ticket(id string) *Ticket {
	return find(w.Tickets, func(ticket *Ticket) bool {
		return ticket.ID == id || ticket.Identifier == id || slices.Contains(ticket.PreviousIdentifiers, id)
	})
}

func (w *World) team(name string) *Team {
	return find(w.Teams, func(team *Team) bool { return team.Name == name })
}

func (t *Team) id() string { return uuid("team", t.Key) }

func (t *Team) stateID(name string) string { return uuid("state", t.Key, name) }

func (t *Team) state(name string) State {
	return find(t.States, func(state State) bool { return state.Name == name })
}

// A label belongs to a team or, without one, to the workspace.
type label struct {
	name  string
	team  *Team
	group bool
}

func (l label) id() string {
	if l.team == nil {
		return uuid("label", l.name)
	}
	return uuid("label", l.team.Key, l.name)
}

func (l label) availableTo(team *Team) bool { return l.team == nil || l.team == team }

// labels lists the teams' labels before the workspace's.
func (w *World) labels() (all []label) {
	for _, team := range w.Teams {
		for _, name := range team.Labels {
			all = append(all, label{name: name, team: team})
		}
	}
	for _, name := range w.Labels {
		all = append(all, label{name: name})
	}
	for _, name := range w.LabelGroups {
		all = append(all, label{name: name, group: true})
	}
	return all
}

// label returns what a name means on a team's ticket, or the zero label.
func (w *World) label(team *Team, name string) label {
	return find(w.labels(), func(one label) bool { return one.name == name && one.availableTo(team) })
}

// nextIdentifier never reuses one that a ticket has left behind.
func (w *World) nextIdentifier(team *Team) string {
	last := 0
	for _, ticket := range w.Tickets {
		for _, identifier := range append([]string{ticket.Identifier}, ticket.PreviousIdentifiers...) {
			if digits, ours := strings.CutPrefix(identifier, team.Key+"-"); ours {
				number, _ := strconv.Atoi(digits)
				last = max(last, number)
			}
		}
	}
	return fmt.Sprintf("%s-%d", team.Key, last+1)
}

// uuid makes IDs that are the same on every run.
func uuid(parts ...string) string {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
	return sum[:8] + "-" + sum[8:12] + "-4" + sum[13:16] + "-8" + sum[17:20] + "-" + sum[20:32]
}

func find[Item any](items []Item, matches func(Item) bool) (none Item) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return none
}
