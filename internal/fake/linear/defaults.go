package linear

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// fillDefaults fills in the defaults, and returns an error if the world is inconsistent.
func (w *World) fillDefaults() error {
	if w.Teams == nil {
		w.Teams = []*Team{
			{Name: "Community", Key: "GHC"}, {Name: "Engineering", Key: "ENG"}, {Name: "NODES", Key: "NODE"},
			{Name: "Catalysts", Key: "CAT"}, {Name: "Developer Platform", Key: "DEVP"},
		}
	}
	if w.Labels == nil {
		w.Labels = []string{"bug", "feature", "enhancement", "GitHub", "Community PR", "community-pr"}
	}
	for _, team := range w.Teams {
		team.fillDefaults()
	}
	for _, ticket := range w.Tickets {
		if err := w.fillTicketDefaults(ticket); err != nil {
			return err
		}
	}
	return nil
}

func (t *Team) fillDefaults() {
	t.Key = cmp.Or(t.Key, strings.ToUpper(strings.ReplaceAll(t.Name, " ", "")))
	if len(t.States) == 0 {
		t.States = []State{
			{"Triage", "triage"}, {"Backlog", "backlog"}, {"Todo", "unstarted"}, {"In Progress", "started"},
			{"Review", "started"}, {"Done", "completed"}, {"Canceled", "canceled"}, {"Duplicate", "duplicate"},
		}
	}
	for i := range t.States {
		t.States[i].Type = cmp.Or(t.States[i].Type, "started")
	}
}

func (w *World) fillTicketDefaults(ticket *Ticket) error {
	team := w.teamFor(ticket)
	ticket.Team = team.Name
	if ticket.Identifier == "" {
		ticket.Identifier = w.nextIdentifier(team)
	}
	ticket.ID = cmp.Or(ticket.ID, uuid("ticket", ticket.Identifier))
	ticket.Title = cmp.Or(ticket.Title, "Ticket "+ticket.Identifier)
	ticket.State = cmp.Or(ticket.State, team.States[0].Name)
	for i := range ticket.Comments {
		ticket.Comments[i].ID = cmp.Or(ticket.Comments[i].ID, uuid("comment", ticket.ID, strconv.Itoa(i)))
	}
	for _, name := range ticket.Labels {
		if w.label(team, name).name == "" {
			w.Labels = append(slices.Clip(w.Labels), name)
		}
	}
	if team.state(ticket.State).Name == "" {
		return fmt.Errorf("%s is in the state %q, which %s lacks", ticket.Identifier, ticket.State, team.Name)
	}
	return nil
}

// teamFor returns the ticket's team, adding it if need be.
func (w *World) teamFor(ticket *Ticket) *Team {
	key, _, _ := strings.Cut(ticket.Identifier, "-")
	team := w.team(ticket.Team)
	if ticket.Team == "" {
		team = find(w.Teams, func(team *Team) bool { return key == "" || team.Key == key })
	}
	if team == nil {
		team = &Team{Name: cmp.Or(ticket.Team, key, "Team"), Key: key}
		team.fillDefaults()
		w.Teams = append(w.Teams, team)
	}
	return team
}
