package linear

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"sync"
)

// mutation holds the writes. One that is refused changes nothing.
func (w *World) mutation() object {
	return object{
		"attachmentCreate": func(given args) any { return w.attach(given.Input("input")) },
		"commentCreate":    func(given args) any { return w.comment(given.Input("input")) },
		"issueCreate":      func(given args) any { return w.create(given.Input("input")) },
		"issueUpdate":      func(given args) any { return w.update(given.String("id"), given.Input("input")) },
	}
}

// attach updates the attachment if its URL repeats.
func (w *World) attach(input args) any {
	ticket := w.Ticket(input.String("issueId"))
	if ticket == nil {
		return notFound("Issue")
	}
	link := Link{URL: input.String("url"), Title: input.String("title")}
	if i := slices.IndexFunc(ticket.Links, func(old Link) bool { return old.URL == link.URL }); i >= 0 {
		ticket.Links[i] = link
	} else {
		ticket.Links = append(ticket.Links, link)
	}
	return object{"success": true, "attachment": link.node()}
}

func (w *World) comment(input args) any {
	ticket := w.Ticket(input.String("issueId"))
	if ticket == nil {
		return notFound("Issue")
	}
	comment := Comment{
		ID:   cmp.Or(input.String("id"), uuid("comment", ticket.ID, strconv.Itoa(len(ticket.Comments)))),
		Body: input.String("body"),
	}
	taken := slices.ContainsFunc(w.Tickets, func(other *Ticket) bool {
		return slices.ContainsFunc(other.Comments, func(old Comment) bool { return old.ID == comment.ID })
	})
	if err := checkNewID("Comment", comment.ID, taken); err != nil {
		return err
	}
	ticket.Comments = append(ticket.Comments, comment)
	return object{"success": true, "comment": comment.node()}
}

func (w *World) create(input args) any {
	ticket := &Ticket{Title: input.String("title"), Description: input.String("description")}
	if ticket.Title == "" {
		return refusal("Argument Validation Error: title should not be empty")
	}
	if err := w.place(ticket, input, input.Strings("labelIds")); err != nil {
		return err
	}
	ticket.ID = cmp.Or(input.String("id"), uuid("ticket", ticket.Identifier))
	if err := checkNewID("Issue", ticket.ID, w.Ticket(ticket.ID) != nil); err != nil {
		return err
	}
	w.Tickets = append(w.Tickets, ticket)
	return object{"success": true, "issue": w.issue(ticket)}
}

func (w *World) update(id string, input args) any {
	ticket := w.Ticket(id)
	if ticket == nil {
		return notFound("Issue")
	}
	changed := clone(*ticket)
	if err := w.place(&changed, input, input.Strings("addedLabelIds")); err != nil {
		return err
	}
	*ticket = changed
	return object{"success": true, "issue": w.issue(ticket)}
}

// place gives a ticket the team, the state and the further labels of an input.
func (w *World) place(ticket *Ticket, input args, labelIDs []string) error {
	team := w.team(ticket.Team)
	if input.Has("teamId") {
		destination := find(w.Teams, func(team *Team) bool { return team.id() == input.String("teamId") })
		if destination == nil {
			return notFound("Team")
		}
		if destination != team {
			w.transfer(ticket, team, destination)
		}
		team = destination
	}
	if input.Has("stateId") {
		ticket.State = find(team.States, func(state State) bool { return team.stateID(state.Name) == input.String("stateId") }).Name
		if ticket.State == "" {
			return refusal("Discrepancy between issue team and state, cycle or project")
		}
	}
	for _, id := range labelIDs {
		switch added := find(w.labels(), func(one label) bool { return one.id() == id }); {
		case added.name == "":
			return notFound("IssueLabel")
		case added.group:
			return refusal("A label group cannot be applied to an issue")
		case !added.availableTo(team):
			return refusal("LabelIds for incorrect team")
		case !slices.Contains(ticket.Labels, added.name):
			ticket.Labels = append(ticket.Labels, added.name)
		}
	}
	return nil
}

// transfer renumbers a ticket, which keeps only what its new team knows too.
func (w *World) transfer(ticket *Ticket, from, to *Team) {
	if from != nil {
		ticket.PreviousIdentifiers = append(ticket.PreviousIdentifiers, ticket.Identifier)
	}
	ticket.Team, ticket.Identifier = to.Name, w.nextIdentifier(to)
	ticket.State = cmp.Or(to.state(ticket.State).Name, to.States[0].Name)
	ticket.Labels = slices.DeleteFunc(ticket.Labels, func(name string) bool { return w.label(to, name).name == "" })
}

var uuidV4 = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
})

func checkNewID(kind, id string, taken bool) error {
	switch {
	case !uuidV4().MatchString(id):
		return refusal("Argument Validation Error: id must be a UUID")
	case taken:
		return refusal("conflict on insert of " + kind + ": " + id + " already exists")
	}
	return nil
}
