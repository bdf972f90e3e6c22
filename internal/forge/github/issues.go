package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
	"pullgate/internal/textfile"
)

type wireLabel struct{ Name string }

func (l *wireLabel) name() (string, bool) { return l.Name, true }

func decodeLabels(pull *reading, answer *answer, fault error) string {
	return extend(&pull.Labels, answer.Labels, fault, (*wireLabel).name)
}

type wireLabelling struct {
	Label     wireLabel
	Actor     wireActor
	CreatedAt time.Time
}

func decodeLabellings(pull *reading, answer *answer, fault error) string {
	return extend(&pull.Labellings, answer.TimelineItems, fault, func(event *wireLabelling) (pr.Labelling, bool) {
		return pr.Labelling{Label: event.Label.Name, By: event.Actor.actor(), Moment: pr.Moment{At: event.CreatedAt}}, true
	})
}

type wireRetarget struct {
	Actor     wireActor
	CreatedAt time.Time
}

func decodeRetargets(pull *reading, answer *answer, fault error) string {
	return extend(&pull.Retargets, answer.Retargets, fault, func(event *wireRetarget) (pr.Retarget, bool) {
		return pr.Retarget{By: event.Actor.actor(), Moment: pr.Moment{At: event.CreatedAt}}, true
	})
}

func decodeTemplates(pull *reading, answer *answer, fault error) string {
	var templates []string
	for _, template := range answer.repo.PullRequestTemplates {
		// A UTF-16 file that was sent as UTF-8 has lost its byte order mark to U+FFFD.
		text, err := textfile.Decode([]byte(strings.TrimLeft(template.Body, "\uFFFD")))
		if err != nil {
			fault = cmp.Or(fault, fmt.Errorf("a pull request template: %w", err))
		}
		templates = append(templates, text)
	}
	pull.Templates = pr.Partial(templates, fault)
	return ""
}

type wireIssueRef struct {
	Number     int
	Repository struct{ NameWithOwner string }
}

func (r wireIssueRef) ref(host string) pr.IssueRef {
	owner, name, _ := strings.Cut(r.Repository.NameWithOwner, "/")
	return pr.IssueRef{Repo: pr.Repo{Host: host, Owner: owner, Name: name}, Number: r.Number}
}

func decodeCloses(pull *reading, answer *answer, fault error) string {
	return extend(&pull.Closes, answer.ClosingIssuesReferences, fault, func(issue *wireIssueRef) (pr.IssueRef, bool) {
		return issue.ref(pull.Repo.Host), true
	})
}

type wireIssue struct {
	Title, Body, URL string
	Labels           *connection[wireLabel]
	Comments         *connection[wireComment]
}

// Issues reads issues with their labels and comments, usually in one request.
// One in a repository that the token cannot see has those unknown.
func (c *Client) Issues(ctx context.Context, refs []pr.IssueRef) ([]pr.Issue, error) {
	issues := make([]pr.Issue, len(refs))
	cursors := map[int]string{}
	for i, ref := range refs {
		issues[i].IssueRef, cursors[i] = ref, ""
	}
	for len(cursors) > 0 {
		var data map[string]*struct{ Issue *wireIssue }
		problems, err := c.post(ctx, retryRead, issuesQuery(refs, cursors), nil, &data)
		if err == nil && data == nil && len(problems) > 0 {
			err = problems[0]
		}
		if err != nil {
			return nil, err
		}
		for i, after := range cursors {
			var found *wireIssue
			if repository := data[issueAlias(i)]; repository != nil {
				found = repository.Issue
			}
			own := slices.IndexFunc(problems, func(problem *graphError) bool { return problem.under([]string{issueAlias(i)}) })
			var problem *graphError
			if own >= 0 {
				problem = problems[own]
			}
			if cursors[i] = decodeIssue(&issues[i], found, problem); cursors[i] != "" && cursors[i] == after {
				markIncomplete(&issues[i].Comments, errSamePage)
			}
			if cursors[i] == "" || cursors[i] == after {
				delete(cursors, i)
			}
		}
	}
	return issues, nil
}

func issueAlias(index int) string { return fmt.Sprintf("issue%d", index) }

func issuesQuery(refs []pr.IssueRef, cursors map[int]string) string {
	var query strings.Builder
	query.WriteString("query Issues {\n")
	for i, ref := range refs {
		if after, wanted := cursors[i]; wanted {
			fmt.Fprintf(&query, "%s: repository(owner: %s, name: %s) { issue(number: %d) { %s } }\n", issueAlias(i),
				literal(ref.Repo.Owner), literal(ref.Repo.Name), ref.Number, strings.Replace(definitions()["LinkedIssue"].text, "$after", cursor(after), 1))
		}
	}
	return query.String() + "}"
}

func decodeIssue(issue *pr.Issue, found *wireIssue, problem *graphError) (next string) {
	var fault error
	if problem != nil {
		fault = problem
		issue.Absent = problem.Type == "NOT_FOUND" && slices.Equal(problem.fields()[1:], []string{"issue"})
	}
	if found == nil {
		found, fault = &wireIssue{}, cmp.Or(fault, errNoValue)
	}
	if issue.Labels.IsZero() {
		issue.Title, issue.Body, issue.URL = found.Title, found.Body, found.URL
		if extend(&issue.Labels, found.Labels, fault, (*wireLabel).name) != "" {
			labels, _ := issue.Labels.Get()
			issue.Labels = pr.Partial(labels, errNullNode)
		}
	}
	return extend(&issue.Comments, found.Comments, fault, (*wireComment).comment)
}

// PermissionOf looks up an account's role. Unlike an author's association, it
// also knows an organisation's private members.
func (c *Client) PermissionOf(ctx context.Context, repo pr.Repo, account pr.Actor) pr.Fact[pr.Permission] {
	if account.Login == "" {
		return pr.Known(pr.Read)
	}
	level, _, err := c.rest.Repositories.GetPermissionLevel(ctx, repo.Owner, repo.Name, account.String())
	if err = plain(err); forge.HasStatus(err, http.StatusNotFound) && strings.Contains(err.Error(), "is not a user") {
		return pr.Known(pr.Read)
	}
	if err == nil && level.GetPermission() == "" {
		err = errNoValue
	}
	return pr.Partial(pr.Permission(strings.ToUpper(level.GetPermission())), err)
}
