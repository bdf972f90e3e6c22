// Package inbox says whose turn it is on a pull request, and lists what waits on one person.
package inbox

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/rules/hold"
)

// A Turn is the one next step of an account or a team. The dashboard stores its JSON.
type Turn struct {
	// Name is a login or a team's "organisation/slug". It is "" for a team that the token may not see.
	Name string    `json:"name"`
	Team bool      `json:"team,omitempty"`
	Role ready.Who `json:"role"`
	Step string    `json:"step"`
	// Since is when the wait began, or zero if that is unknown.
	Since time.Time `json:"since,omitzero"`
}

// Turns returns the author's turn if the pull request needs work, and that of each reviewer who
// is asked. A request counts even where the merge does not wait for it, except on a draft.
func Turns(pull *pr.Snapshot, result *ready.Result) (turns []Turn) {
	steps := result.Blocking()
	if at := slices.IndexFunc(steps, func(step ready.NextStep) bool { return step.Who == ready.Author }); at >= 0 && !Passes(result) && pull.Author.Login != "" {
		turns = append(turns, Turn{Name: result.Author, Role: ready.Author, Step: steps[at].Text, Since: since(result, result.Author, result.WaitingSince)})
	}
	if draft, _ := pull.Draft.Get(); draft {
		return turns
	}
	requests, _ := pull.Requests.Get()
	reviews, _ := pull.Reviews.Get()
	activity, _ := pull.Activity.Get()
	for _, request := range requests {
		turn := Turn{Name: request.Team, Team: request.Reviewer.Login == "", Role: ready.Reviewer, Step: "Review it"}
		switch {
		case request.Team != "":
			turn.Step += " for @" + request.Team
		case turn.Team:
			turn.Step += " for a team"
		default:
			turn.Name = request.Reviewer.String()
			if slices.ContainsFunc(reviews, func(review pr.Review) bool { return review.Author.Is(request.Reviewer) }) {
				turn.Step += " again"
			}
		}
		asked := slices.MaxFunc([]time.Time{activity.Opened, activity.AskedAt(request)}, time.Time.Compare)
		turn.Since = since(result, turn.Name, cmp.Or(asked, result.WaitingSince))
		turns = append(turns, turn)
	}
	return turns
}

// since returns when the result says that the wait for someone began, or else the fallback.
func since(result *ready.Result, name string, fallback time.Time) time.Time {
	for _, person := range result.WaitingOn {
		if person.Name == name {
			return person.Since
		}
	}
	return fallback
}

// Passes reports whether the gate lets a pull request merge.
func Passes(result *ready.Result) bool { return result.Verdict == ready.Merge || result.OnlyAdvice() }

// MergeTurn returns the turn of someone who may merge a pull request that passes.
func MergeTurn(result *ready.Result, name string) Turn {
	turn := Turn{Name: name, Role: ready.Maintainer, Step: "Merge it, if its advice can wait", Since: result.WaitingSince}
	refused := slices.ContainsFunc(result.Signals, func(signal ready.Signal) bool { return signal.ID == "mergeable" && signal.Status == ready.Warn })
	if result.Verdict == ready.Merge {
		turn.Step = result.Next[0].Text
	} else if refused && slices.ContainsFunc(result.Next, func(step ready.NextStep) bool { return step.Action.Kind == pr.UpdateBranch }) {
		turn.Step = "Update its branch, then merge it"
	}
	return turn
}

// TurnOf picks an account's own turn, or failing that a team's if one of its teams is asked.
func TurnOf(turns []Turn, account pr.Actor, teamAsked bool) (Turn, bool) {
	at := slices.IndexFunc(turns, func(turn Turn) bool { return !turn.Team && strings.EqualFold(turn.Name, account.String()) })
	if at < 0 && teamAsked {
		at = slices.IndexFunc(turns, func(turn Turn) bool { return turn.Team })
	}
	if at < 0 {
		return Turn{}, false
	}
	return turns[at], true
}

// A Priority is a pull request's most urgent label. The zero Priority is the lowest. The dashboard stores its JSON.
type Priority struct {
	Label string `json:"label"`
	// Place is the label's place in the policy's list, counted from 1.
	Place int `json:"place"`
}

// PriorityOf finds the first of the policy's priority labels among a pull request's.
func PriorityOf(labels []string, config policy.Inbox) Priority {
	for i, name := range config.PriorityLabels {
		if found := hold.Labels(labels, []string{name}); len(found) > 0 {
			return Priority{Label: found[0], Place: i + 1}
		}
	}
	return Priority{}
}

// Compare puts the higher of two priorities first.
func (p Priority) Compare(other Priority) int {
	return cmp.Or(lastIf(p.Place == 0, other.Place == 0), p.Place-other.Place)
}

// Compare puts the more urgent of two waits first: by priority, then the longer. One of unknown length is last.
func Compare(a, b Priority, aSince, bSince time.Time) int {
	return cmp.Or(a.Compare(b), lastIf(aSince.IsZero(), bSince.IsZero()), aSince.Compare(bSince))
}

// lastIf orders two things so that one for which a condition holds comes after one for which it does not.
func lastIf(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
