package linear

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A Placement says where a ticket belongs, by names in any case.
type Placement struct {
	// Team may be empty to keep the ticket's.
	Team string
	// State is one of that team's, or empty to leave the choice to Linear.
	// "Canceled" also finds the team's state of that type under another name.
	State string
	// Labels are added to the ticket. Each must belong to the team or the workspace, and must not be a
	// group.
	Labels []string
}

type entity struct{ ID, Name string }

func (e entity) name() string { return e.Name }

type named interface{ name() string }

type team struct{ entity }

type state struct {
	entity
	Type string
	Team team
}

type label struct {
	entity
	IsGroup bool
	Team    team // zero for the workspace's
}

// placementIDs is a [Placement] with Linear's IDs instead of names.
type placementIDs struct {
	teamID, stateID string
	labelIDs        []string
}

// resolve looks up a placement for a ticket that is now in the given team.
func (c *Client) resolve(ctx context.Context, to Placement, owner team) (placementIDs, error) {
	if to.Team != "" {
		teams, err := c.teams.get(ctx, c, "Teams")
		if err != nil {
			return placementIDs{}, err
		}
		if owner, err = findByName(teams, to.Team, "team", "the workspace"); err != nil {
			return placementIDs{}, err
		}
	}
	stateID, err := c.stateID(ctx, owner, to.State)
	if err != nil {
		return placementIDs{}, err
	}
	labelIDs, err := c.labelIDs(ctx, owner, to.Labels)
	return placementIDs{teamID: owner.ID, stateID: stateID, labelIDs: labelIDs}, err
}

func (c *Client) stateID(ctx context.Context, owner team, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	all, err := c.states.get(ctx, c, "States")
	if err != nil {
		return "", err
	}
	states := filter(all, func(one state) bool { return one.Team.ID == owner.ID })
	found, err := findByName(states, name, "state", "team "+owner.Name)
	if err != nil && strings.EqualFold(name, "Canceled") {
		// Older teams give Duplicate this type too, but it means something else.
		canceled := filter(states, func(one state) bool { return one.Type == "canceled" && !strings.EqualFold(one.Name, "Duplicate") })
		if len(canceled) > 0 {
			return canceled[0].ID, nil
		}
	}
	return found.ID, err
}

func (c *Client) labelIDs(ctx context.Context, owner team, wanted []string) ([]string, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	all, err := c.labels.get(ctx, c, "Labels")
	if err != nil {
		return nil, err
	}
	usable := func(teamID string) []label {
		return filter(all, func(one label) bool { return one.Team.ID == teamID && !one.IsGroup })
	}
	labels := append(usable(owner.ID), usable("")...)
	var ids []string
	for _, name := range wanted {
		found, err := findByName(labels, name, "label", "team "+owner.Name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, found.ID) {
			ids = append(ids, found.ID)
		}
	}
	return ids, nil
}

// findByName returns the first choice with this name, or an error that lists them all.
func findByName[Choice named](choices []Choice, name, kind, owner string) (none Choice, err error) {
	for _, choice := range choices {
		if strings.EqualFold(choice.name(), name) {
			return choice, nil
		}
	}
	if len(choices) == 0 {
		return none, fmt.Errorf("%s has no %s %q in Linear, nor any other", owner, kind, name)
	}
	known := slices.Compact(slices.Sorted(slices.Values(names(choices))))
	return none, fmt.Errorf("%s has no %s %q in Linear, only: %s", owner, kind, name, strings.Join(known, ", "))
}

func names[Item named](items []Item) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = item.name()
	}
	return all
}

func filter[Item any](items []Item, keep func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !keep(item) })
}
