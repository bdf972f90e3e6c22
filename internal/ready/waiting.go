package ready

import (
	"slices"
	"strings"
	"time"

	"pullgate/internal/pr"
)

// A Person is an account or a team that must act.
type Person struct {
	// Name is a login, or a team's "organisation/slug".
	Name string `json:"name"`
	Team bool   `json:"team"`
	Role Who    `json:"role"`
	// Since is when the wait for them began. It is zero if that is unknown.
	Since time.Time `json:"since,omitzero"`
}

// WaitsOn reports whether an account or a team is among those who must act.
func (r *Result) WaitsOn(name string) bool {
	return slices.ContainsFunc(r.WaitingOn, func(person Person) bool { return strings.EqualFold(person.Name, name) })
}

// askOf names the reviewers who must take the step.
func (s NextStep) askOf(requests []pr.Request) NextStep {
	s.reviewers = requests
	return s
}

// after dates a step by the event that made it necessary.
func (s NextStep) after(event time.Time) NextStep {
	s.since = event
	return s
}

// waiting returns who must take the steps, the longest wait first, and when the first wait began.
// Comments and labels do not move these times, so a reminder does not restart a wait.
func (in *input) waiting(steps []NextStep) (people []Person, since time.Time) {
	activity, _ := in.pull.Activity.Get()
	pushed := in.pushedAt(activity)
	people = []Person{}
	var starts []time.Time
	for _, step := range steps {
		began := latest(pushed, step.since)
		if step.Who == Author && in.pull.Author.Login != "" {
			people = append(people, Person{Name: in.pull.Author.String(), Role: Author, Since: began})
		}
		for _, request := range step.reviewers {
			// A push does not restart a reviewer's wait.
			asked := began
			if at := activity.AskedAt(request); !at.IsZero() {
				asked = latest(activity.Opened, at)
			}
			if name, named := strings.CutPrefix(request.Name(), "@"); named {
				people = append(people, Person{Name: name, Team: request.Team != "", Role: Reviewer, Since: asked})
			}
			starts = append(starts, asked)
		}
		if len(step.reviewers) == 0 {
			starts = append(starts, began)
		}
	}
	slices.SortStableFunc(people, func(a, b Person) int { return a.Since.Compare(b.Since) })
	seen := map[string]bool{}
	people = slices.DeleteFunc(people, func(person Person) bool {
		repeated := seen[person.Name]
		seen[person.Name] = true
		return repeated
	})
	if len(starts) == 0 {
		return people, pushed
	}
	return people, slices.MinFunc(starts, time.Time.Compare)
}

// pushedAt estimates when the head was offered for review. A commit can be much older than
// its push, which the start of its first check dates better.
func (in *input) pushedAt(activity pr.Activity) time.Time {
	var firstCheck time.Time
	attempts, _ := in.pull.Checks.Get()
	for _, check := range attempts {
		own := check.Own || check.Name == pr.ReadyName || check.Name == pr.CheckName
		if !own && !check.Started.IsZero() && (firstCheck.IsZero() || check.Started.Before(firstCheck)) {
			firstCheck = check.Started
		}
	}
	if activity.Committed.After(in.now) {
		activity.Committed = time.Time{}
	}
	return latest(activity.Opened, activity.Committed, firstCheck)
}

// clearedAt estimates when the last thing that a merge waited for arrived.
func (in *input) clearedAt() (at time.Time) {
	for _, result := range in.checks.Results {
		at = latest(at, result.Started)
	}
	reviews, _ := in.pull.Reviews.Get()
	for _, review := range reviews {
		if review.State == pr.Approved {
			at = latest(at, review.CreatedAt)
		}
	}
	return at
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare).UTC() }
