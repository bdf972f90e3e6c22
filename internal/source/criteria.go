package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
	"pullgate/internal/review"
	"pullgate/internal/rules/links"
	"pullgate/internal/rules/markdown"
)

// readCriteria collects the acceptance criteria of the issues, and then those of the pull request's own description.
func (s *Source) readCriteria(ctx context.Context) error {
	if err := s.readIssues(ctx); err != nil || s.Described == nil {
		return err
	}
	for _, text := range acceptanceCriteria(s.Described.Body) {
		// Authors often copy the issue's list.
		if !slices.ContainsFunc(s.Change.Criteria, func(other diff.Criterion) bool { return other.Text == text }) {
			s.addCriterion(s.Described.Ref(), text)
		}
	}
	return nil
}

func (s *Source) addCriterion(from pr.IssueRef, text string) {
	s.Change.Criteria = append(s.Change.Criteria, diff.Criterion{ID: fmt.Sprint("C", len(s.Change.Criteria)+1), Issue: from, Text: text})
}

// readIssues reads the linked issues, and the one that the user named.
func (s *Source) readIssues(ctx context.Context) error {
	var repo pr.Repo
	var refs []pr.IssueRef
	var linkErr, err error
	if s.Described != nil {
		repo = s.Described.Repo
		if refs, linkErr = links.Linked(s.Described); linkErr != nil {
			s.Gap(fmt.Sprintf("Some linked issues may be missing: %v.", linkErr))
		}
	} else if s.issue == 0 {
		return nil
	} else if repo, err = s.Loader.DefaultRepo(ctx); err != nil {
		s.Gap(fmt.Sprintf("Issue #%d could not be read: %v.", s.issue, err))
		return nil
	}
	named := pr.IssueRef{Repo: repo, Number: s.issue}
	if s.issue != 0 && !slices.ContainsFunc(refs, named.Is) {
		refs = append(refs, named)
	}

	var issues []pr.Issue
	client, err := s.Loader.Forge(repo.Host)
	if err == nil {
		issues, err = client.Issues(ctx, refs)
	}
	if s.Pull != nil {
		s.Pull.Issues = pr.Partial(issues, cmp.Or(err, linkErr))
	}
	if err != nil {
		for _, ref := range refs {
			s.Gap(fmt.Sprintf("Issue %s could not be read: %v.", ref.From(repo), err))
		}
	}
	for _, issue := range issues {
		if issue.Absent && issue.Is(named) {
			return fmt.Errorf("%s has no issue #%d", repo, s.issue)
		}
		s.addCriteria(issue, issue.From(repo))
	}
	return nil
}

func (s *Source) addCriteria(issue pr.Issue, name string) {
	_, err := issue.Labels.Get()
	criteria := acceptanceCriteria(issue.Body)
	switch {
	case issue.Absent:
		s.Notes = append(s.Notes, fmt.Sprintf("Issue %s does not exist.", name))
	case err != nil && issue.Title == "":
		s.Gap(fmt.Sprintf("Issue %s could not be read: %v.", name, err))
	case len(criteria) == 0:
		s.Notes = append(s.Notes, fmt.Sprintf("Issue %s has no acceptance criteria.", name))
	}
	for _, text := range criteria {
		s.addCriterion(issue.IssueRef, text)
	}
}

// acceptanceCriteria are the section's boxes, ticked or not, or with none its lines.
func acceptanceCriteria(body string) []string {
	section, _ := markdown.Section(body, review.CriteriaHeading)
	if len(section.Tasks) == 0 {
		// An issue form writes this for a field that was left empty.
		return slices.DeleteFunc(section.Lines, func(line string) bool { return line == "No response" })
	}
	var criteria []string
	for _, task := range section.Tasks {
		if task.Text != "" {
			criteria = append(criteria, task.Text)
		}
	}
	return criteria
}
