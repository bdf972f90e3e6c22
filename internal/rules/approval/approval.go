// Package approval says whose review of a pull request stands.
//
// A reviewer's latest approval or request for changes stands until it is
// dismissed or replaced; a later plain comment changes nothing.
package approval

import (
	"slices"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// ownName stands for pullgate itself in the policy's list of bots that count.
const ownName = "pullgate"

// A Summary holds each reviewer's latest verdict, by its effect on the merge.
type Summary struct {
	// Approvals count: they are by people who may push, or by bots that the policy names.
	Approvals []pr.Review
	// Discounted are approvals by other bots or by pullgate, which GitHub may have counted.
	Discounted []pr.Review
	// ChangeRequests are requests for changes that hold up a merge.
	ChangeRequests []pr.Review
}

// Summarize sorts the reviews that are in force. With an error it holds those that were read.
func Summarize(pull *pr.Snapshot, config *policy.Policy) (Summary, error) {
	reviews, err := pull.Reviews.Get()
	decision, _ := pull.ReviewDecision.Get()
	counted := config.Ready.Reviews.CountBots

	var summary Summary
	for _, review := range latestVerdicts(reviews) {
		own := IsOwn(review, config)
		named := review.Author.In(counted) || review.Author.Bot && slices.Contains(counted, review.Author.Login)
		switch {
		case review.State == pr.ChangesRequested:
			// An App's objection can block although it never shows as a writer.
			if review.Writer || review.Author.Bot && decision == pr.DecisionChangesRequested {
				summary.ChangeRequests = append(summary.ChangeRequests, review)
			}
		case review.State != pr.Approved, !review.Writer && !review.Author.Bot:
		case named, own && slices.Contains(counted, ownName), !own && !review.Author.Bot:
			summary.Approvals = append(summary.Approvals, review)
		default:
			summary.Discounted = append(summary.Discounted, review)
		}
	}
	return summary, err
}

// IsOwn reports whether pullgate wrote a review, under its own account or a person's.
func IsOwn(review pr.Review, config *policy.Policy) bool {
	_, marked := plan.MarkerIn(review.Body)
	return marked || review.Author.In(config.Identities)
}

func latestVerdicts(reviews []pr.Review) []pr.Review {
	var latest []pr.Review
	places := map[pr.Actor]int{}
	for _, review := range reviews {
		if review.State == pr.Commented {
			continue
		}
		if place, seen := places[review.Author]; seen {
			latest[place] = review
		} else {
			places[review.Author] = len(latest)
			latest = append(latest, review)
		}
	}
	return latest
}

// Names returns the reviews' authors as "@login".
func Names(reviews []pr.Review) []string {
	names := make([]string, len(reviews))
	for i, review := range reviews {
		names[i] = "@" + review.Author.String()
	}
	return names
}
