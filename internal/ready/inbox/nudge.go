package inbox

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/render"
)

const nudgeJob = "nudge"

// reminded is the state in a reminder's marker.
type reminded struct {
	// People are logins and teams, in lower case.
	People []string `json:"people"`
}

// Nudge plans one comment that reminds whoever has been waited on for too long. It also returns
// when the next reminder will be due, or zero if none will.
//
// Someone has been reminded of their present wait if a reminder that names them is newer than its start.
func Nudge(pull *pr.Snapshot, result *ready.Result, config *policy.Policy, now time.Time) (todo plan.Plan, next time.Time) {
	after := config.Nudge.After.Duration()
	comments, commentsErr := pull.Comments.Get()
	_, activityErr := pull.Activity.Get()
	identity, identityErr := plan.IdentityOf(pull, config.Identities)
	if after == 0 || commentsErr != nil || activityErr != nil || identityErr != nil {
		return todo, next
	}
	var state reminded
	var lines, waits []string
	for _, turn := range awaited(pull, result) {
		name, due := strings.ToLower(turn.Name), turn.Since.Add(after)
		switch {
		case slices.ContainsFunc(comments, func(comment pr.Comment) bool {
			var earlier reminded
			marker, ours := identity.Marker(comment, nudgeJob)
			return ours && marker.ReadState(&earlier) && slices.Contains(earlier.People, name) && !comment.CreatedAt.Before(turn.Since)
		}):
		case due.After(now):
			if next.IsZero() || due.Before(next) {
				next = due
			}
		default:
			state.People, waits = append(state.People, name), append(waits, name, turn.Since.UTC().Format(time.RFC3339))
			lines = append(lines, reminder(turn))
		}
	}
	if len(lines) == 0 {
		return todo, next
	}
	marker := plan.Marker{Job: nudgeJob, Key: plan.Digest(waits...)}.WithState(state)
	return plan.For(pull, identity.Upsert(pull.Ref(), comments, marker, strings.Join(lines, "\n\n"))...), next
}

// reminder gives a date and not an age, so that two runs write the same words.
func reminder(turn Turn) string {
	line := fmt.Sprintf("@%s: this pull request has been waiting for your ", turn.Name)
	date := turn.Since.UTC().Format("2 January 2006")
	if turn.Role == ready.Author {
		return line + "next step since " + date + ": " + render.Markdown(turn.Step) + "."
	}
	return line + "review since " + date + "."
}

// awaited returns the turns that hold the pull request up, of those whom a mention can reach. Where no review
// is required, a request holds up a passing one until someone approves. A draft or a hold is a pause on purpose.
func awaited(pull *pr.Snapshot, result *ready.Result) []Turn {
	draft, draftErr := pull.Draft.Get()
	if draft || draftErr != nil || slices.ContainsFunc(result.Signals, func(signal ready.Signal) bool {
		return signal.ID == "hold" && signal.Status != ready.Pass && signal.Status != ready.Skip
	}) {
		return nil
	}
	reviews, err := pull.Reviews.Get()
	unapproved := err == nil && !slices.ContainsFunc(reviews, func(review pr.Review) bool { return review.State == pr.Approved })
	return slices.DeleteFunc(Turns(pull, result), func(turn Turn) bool {
		holdsUp := result.WaitsOn(turn.Name) || Passes(result) && unapproved
		return !holdsUp || turn.Since.IsZero() || !isMentionable(turn.Name)
	})
}

// isMentionable leaves out bots, and any name with a character that would end the mention or start Markdown.
func isMentionable(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_./") == ""
}
