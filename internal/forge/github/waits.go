package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/pr"
	"pullgate/internal/textfile"
)

type wireParent struct {
	Number            int
	URL               string
	IsCrossRepository bool
}

func decodeParents(pull *reading, answer *answer, fault error) string {
	next := extend(&pull.Parents, answer.Parents.AssociatedPullRequests, fault, func(parent *wireParent) (pr.Dependency, bool) {
		return pr.Dependency{IssueRef: pr.IssueRef{Repo: pull.Repo, Number: parent.Number}, URL: parent.URL, State: pr.Open}, !parent.IsCrossRepository
	})
	// Forks keep up to date by pull requests from a main branch, and there can be thousands.
	if next != "" && pull.BaseIsLongLived() {
		markIncomplete(&pull.Parents, errors.New("the base is long-lived"))
		return ""
	}
	return next
}

type wireActivity struct {
	Typename          string `json:"__typename"`
	CreatedAt         time.Time
	RequestedReviewer wireActor
}

func decodeActivity(pull *reading, answer *answer, fault error) string {
	activity := pr.Activity{Opened: answer.OpenedAt}
	for _, node := range answer.LastCommit.Nodes {
		activity.Committed = node.Commit.CommittedDate
	}
	for _, event := range answer.Activity.Nodes {
		switch event.Typename {
		case "ReadyForReviewEvent":
			activity.Opened = event.CreatedAt
		case "ReviewRequestedEvent":
			activity.Requests = append(activity.Requests, pr.RequestEvent{Reviewer: event.RequestedReviewer.actor(), At: event.CreatedAt})
		}
	}
	pull.Activity = pr.Partial(activity, fault)
	return ""
}

// decodeCodeOwners leaves the file unread unless the reply holds the base branch's, whole.
func decodeCodeOwners(pull *reading, answer *answer, fault error) string {
	if fault != nil || answer.repo.OwnersBranch.Name != pull.Base.Name {
		return ""
	}
	blob := cmp.Or(answer.repo.Owners[:]...)
	if blob == nil {
		pull.CodeOwners = pr.Known("")
	} else if blob.isWhole() {
		pull.CodeOwners = pr.Partial(textfile.Decode([]byte(*blob.Text)))
	}
	return ""
}

// States implements [forge.Forge], in one request.
func (c *Client) States(ctx context.Context, refs []pr.IssueRef) ([]pr.Dependency, error) {
	var query strings.Builder
	for i, ref := range refs {
		fmt.Fprintf(&query, "%s: repository(owner: %s, name: %s) { issueOrPullRequest(number: %d) { %s } }\n",
			issueAlias(i), literal(ref.Repo.Owner), literal(ref.Repo.Name), ref.Number, definitions()["DependencyState"].text)
	}
	var data map[string]struct {
		IssueOrPullRequest *struct {
			URL            string
			Closed, Merged bool
		}
	}
	problems, err := c.post(ctx, retryRead, "query States {\n"+query.String()+"}", nil, &data)
	if err != nil {
		return nil, err
	}
	var states []pr.Dependency
	for i, ref := range refs {
		found := data[issueAlias(i)].IssueOrPullRequest
		at := slices.IndexFunc(problems, func(problem *graphError) bool { return problem.pathless() || problem.under([]string{issueAlias(i)}) })
		switch {
		case found != nil && found.Merged:
			states = append(states, pr.Dependency{IssueRef: ref, URL: found.URL, State: pr.Merged})
		case found != nil && found.Closed:
			states = append(states, pr.Dependency{IssueRef: ref, URL: found.URL, State: pr.Closed})
		case found != nil:
			states = append(states, pr.Dependency{IssueRef: ref, URL: found.URL, State: pr.Open})
		case at < 0:
			err = cmp.Or(err, fmt.Errorf("%s: %w", ref, errNoValue))
		case problems[at].Type == "NOT_FOUND" && slices.Contains(problems[at].fields(), "issueOrPullRequest"):
			states = append(states, pr.Dependency{IssueRef: ref})
		default:
			err = cmp.Or(err, fmt.Errorf("%s: %w", ref, explain(ref.Repo, problems[at])))
		}
	}
	return states, err
}
