package linear

import (
	"maps"
	"slices"
	"strings"

	"pullgate/internal/fake/graphql"
)

type (
	object = graphql.Object
	args   = graphql.Args
)

const (
	defaultPageSize = 50
	maxPageSize     = 250
)

func (w *World) query() object {
	return object{
		"issue": func(given args) any {
			if ticket := w.Ticket(given.String("id")); ticket != nil {
				return w.issue(ticket)
			}
			return notFound("Issue")
		},
		"issues": func(given args) any { return page(given, w.search(given), w.issue) },
		"comments": func(given args) any {
			var comments []Comment
			for _, ticket := range w.visible(given) {
				comments = append(comments, ticket.Comments...)
			}
			return page(given, slices.DeleteFunc(comments, func(comment Comment) bool {
				return !matchesFilter(comment.node(), given.Input("filter"))
			}), Comment.node)
		},
		"teams":          func(given args) any { return page(given, w.Teams, (*Team).node) },
		"workflowStates": func(given args) any { return page(given, w.states(), func(node object) object { return node }) },
		"issueLabels":    func(given args) any { return page(given, w.labels(), label.node) },
	}
}

func (w *World) visible(given args) []*Ticket {
	return slices.DeleteFunc(slices.Clone(w.Tickets), func(ticket *Ticket) bool {
		return ticket.Archived && !given.Bool("includeArchived")
	})
}

func (w *World) search(given args) []*Ticket {
	return slices.DeleteFunc(w.visible(given), func(ticket *Ticket) bool {
		return !matchesFilter(object{"description": ticket.Description}, given.Input("filter"))
	})
}

// matchesFilter applies a filter to an object's text fields.
func matchesFilter(fields object, filter args) bool {
	for name := range filter {
		parts, _ := filter[name].([]any)
		holds := func(part any) bool {
			inner, _ := part.(map[string]any)
			return matchesFilter(fields, inner)
		}
		var passed bool
		switch name {
		case "or":
			passed = slices.ContainsFunc(parts, holds)
		case "and":
			passed = !slices.ContainsFunc(parts, func(part any) bool { return !holds(part) })
		default:
			text, test := args(fields).String(name), filter.Input(name)
			passed = strings.Contains(text, test.String("contains")) && (!test.Has("eq") || text == test.String("eq"))
		}
		if !passed {
			return false
		}
	}
	return true
}

func page[Item any](given args, items []Item, node func(Item) object) any {
	if given.Int("first") > maxPageSize {
		return refusal("Argument Validation Error: first must not be greater than 250")
	}
	window := args{}
	maps.Copy(window, given)
	if !given.Has("first") {
		window["first"] = defaultPageSize
	}
	return graphql.Connection(window, items, node)
}

func (w *World) issue(ticket *Ticket) object {
	team := w.team(ticket.Team)
	node := object{
		"id": ticket.ID, "identifier": ticket.Identifier, "previousIdentifiers": append([]string{}, ticket.PreviousIdentifiers...),
		"url": "https://linear.app/acme/issue/" + ticket.Identifier, "title": ticket.Title, "description": nil,
		"team": team.node(), "state": team.stateNode(team.state(ticket.State)),
		"labels": func(given args) any {
			return page(given, ticket.Labels, func(name string) object { return w.label(team, name).node() })
		},
		"attachments": func(given args) any { return page(given, ticket.Links, Link.node) },
		"comments":    func(given args) any { return page(given, ticket.Comments, Comment.node) },
	}
	if ticket.Description != "" {
		node["description"] = ticket.Description
	}
	return node
}

func (w *World) states() (nodes []object) {
	for _, team := range w.Teams {
		for _, state := range team.States {
			nodes = append(nodes, team.stateNode(state))
		}
	}
	return nodes
}

func (t *Team) node() object {
	if t == nil {
		return nil
	}
	return object{"id": t.id(), "name": t.Name, "key": t.Key}
}

func (t *Team) stateNode(state State) object {
	return object{"id": t.stateID(state.Name), "name": state.Name, "type": state.Type, "team": t.node()}
}

func (l label) node() object {
	return object{"id": l.id(), "name": l.name, "isGroup": l.group, "team": l.team.node()}
}

func (l Link) node() object { return object{"url": l.URL, "title": l.Title} }

func (c Comment) node() object { return object{"id": c.ID, "body": c.Body} }

func refusal(message string) error {
	return graphql.Error{Message: message, Extensions: object{"code": "INPUT_ERROR", "type": "invalid input", "userError": true}}
}

func notFound(kind string) error { return refusal("Entity not found: " + kind) }
