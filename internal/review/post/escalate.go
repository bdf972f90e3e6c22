package post

import (
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/rules/owners"
)

// requestHumanReview requests a review from the likeliest person or team, unless one is already asked for.
func (in *input) requestHumanReview() []plan.Step {
	requests, _ := in.pull.Requests.Get()
	if slices.ContainsFunc(requests, func(request pr.Request) bool { return !request.Reviewer.Bot }) {
		return nil
	}
	for _, name := range in.candidates() {
		step := plan.RequestReview{On: in.pull.Ref(), Reviewers: []string{}, Teams: []string{}}
		switch _, slug, isTeam := strings.Cut(name, "/"); {
		case isTeam:
			step.Teams = append(step.Teams, slug)
		case pr.ParseActor(name).Bot, pr.ParseActor(name).Is(in.pull.Author):
			continue
		default:
			step.Reviewers = append(step.Reviewers, name)
		}
		return []plan.Step{step}
	}
	return nil
}

// candidates lists the owners of the files with findings, those who have reviewed, and whoever is running this.
func (in *input) candidates() []string {
	var paths, names []string
	for _, each := range in.result.Findings {
		paths = append(paths, each.Path)
	}
	text, _ := in.pull.CodeOwners.Get()
	for _, share := range owners.Parse(text, in.pull.Dialect).Allocate(paths) {
		if name, ok := strings.CutPrefix(share.Owner, "@"); ok {
			names = append(names, name)
		}
	}
	reviews, _ := in.pull.Reviews.Get()
	for _, each := range slices.Backward(reviews) {
		if _, marked := plan.MarkerIn(each.Body); each.Writer && !marked && each.Author.Login != "" {
			names = append(names, each.Author.String())
		}
	}
	return append(names, in.viewer.String())
}
