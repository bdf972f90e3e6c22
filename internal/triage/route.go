package triage

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/links"
	"pullgate/internal/rules/owners"
)

// Issues returns the issues that a contribution is for: those it links, and
// those of its own repository that it names by URL or, if the policy allows, as in "Fixes 4".
func Issues(pull *pr.Snapshot, config policy.Link) ([]pr.IssueRef, error) {
	const most = 50
	issues, err := links.Linked(pull)
	others := links.In(pull).IssueURLs
	if config.BareNumbers {
		others = append(others, links.ClosingNumbers(pull)...)
	}
	for _, ref := range others {
		// With no repository to go by, as on a local branch, any issue will do.
		if own := ref.Repo.Is(pull.Repo) || pull.Repo.Name == ""; own && len(issues) < most && !slices.ContainsFunc(issues, ref.Is) {
			issues = append(issues, ref)
		}
	}
	return issues, err
}

// RefersTo reports whether a description really refers to an issue, as a search's hit may not.
func RefersTo(body string, issue pr.IssueRef) bool {
	found := links.Parse(body, links.Home{Repo: issue.Repo})
	return slices.Contains(found.Bare, issue.Number) || slices.ContainsFunc(slices.Concat(found.Closing, found.IssueURLs), issue.Is)
}

// TicketIdentifier returns the ticket that the project's own bot named in a comment, or "".
func TicketIdentifier(pull *pr.Snapshot, config policy.Linear) string {
	prefix := `[A-Z][A-Z0-9]*`
	if config.TicketPrefix != "" {
		prefix = regexp.QuoteMeta(config.TicketPrefix)
	}
	pattern := regexp.MustCompile(`\b` + prefix + `-\d+\b`)
	comments, _ := pull.Comments.Get()
	for _, comment := range comments {
		if identifier := pattern.FindString(comment.Body); identifier != "" && comment.Author.In(config.TicketAuthors) {
			return identifier
		}
	}
	return ""
}

// OwnersPaths returns where the owners may be; the first file that exists counts.
func OwnersPaths(config policy.Owners, dialect pr.Dialect) []string {
	if config.File != "" {
		return []string{config.File}
	}
	return owners.Paths(dialect)
}

func (r *Result) findRoute() error {
	r.RelatedIssueTickets, r.DuplicatePRs = []string{}, []pr.Mention{}
	if err := r.findTeam(); err != nil {
		return err
	}
	if r.facts.Local {
		r.leftOut("duplicates", r.needsPull())
		return nil
	}
	r.findTickets()
	duplicates, err := r.facts.Duplicates.Get()
	r.DuplicatePRs = append(r.DuplicatePRs, duplicates...)
	var items []string
	for _, other := range duplicates {
		items = append(items, fmt.Sprintf("#%d %s", other.Number, other.Title))
	}
	if err != nil {
		r.unread("duplicates", err)
	} else if len(items) > 0 {
		r.found("duplicates", Note, render.Count(len(items), "other open pull request")+" for the same issue", items...)
	}
	return nil
}

func (r *Result) findTeam() error {
	config := r.policy.Triage
	text, err := r.facts.Owners.Get()
	paths, filesErr := r.facts.Pull.ChangedPaths()
	if err = cmp.Or(err, filesErr); err != nil {
		r.unread("team", err)
		return nil
	}
	file := owners.Parse(text, r.facts.Pull.Dialect)
	if config.Owners.File != "" {
		if file, err = owners.ParseOwners(text); err != nil {
			return fmt.Errorf("%s: %w", config.Owners.File, err)
		}
	}
	if len(file.Skipped) > 0 {
		r.found("owners", Note, "as on "+r.facts.Pull.Dialect.String()+", part of CODEOWNERS does not count", file.Skipped...)
	}
	owner, why := config.Owners.Fallback, "no file has an owner"
	if shares := file.Allocate(paths); len(shares) > 0 {
		owner, why = shares[0].Owner, fmt.Sprintf("%s owns %d of %s", shares[0].Owner, shares[0].Files, render.Count(len(paths), "file"))
	}
	r.route = config.Teams[strings.ToLower(strings.TrimPrefix(owner[strings.LastIndex(owner, "/")+1:], "@"))]
	r.route.LinearTeam = cmp.Or(r.route.LinearTeam, config.Linear.Team)
	if team := cmp.Or(r.route.LinearTeam, owner); team != "" {
		r.Team = &team
		if !strings.HasPrefix(why, team+" ") {
			why = team + ": " + why
		}
		r.found("team", Note, why)
	}
	return nil
}

func (r *Result) findTickets() {
	identifier := TicketIdentifier(r.facts.Pull, r.policy.Triage.Linear)
	own, ownErr := r.facts.Ticket.Get()
	_, relatedErr := r.facts.Related.Get()
	if identifier == "" && own != nil {
		identifier = own.Identifier
	}
	if identifier != "" {
		r.LinearTicket = &identifier
	}
	for _, ticket := range r.related() {
		r.RelatedIssueTickets = append(r.RelatedIssueTickets, ticket.Identifier)
	}
	switch err := cmp.Or(ownErr, relatedErr); {
	case !r.facts.Tracker:
		if identifier != "" {
			r.found("tickets", Skip, identifier+" is left alone, as LINEAR_API_KEY is not set")
		}
	case err != nil:
		r.unread("tickets", err)
	case own == nil && identifier != "":
		r.found("tickets", Note, "Linear has no ticket "+identifier, r.RelatedIssueTickets...)
	case len(r.RelatedIssueTickets) > 0:
		r.found("tickets", Note, cmp.Or(identifier, "none of its own")+"; its issue has "+render.List(r.RelatedIssueTickets, 5))
	default:
		r.found("tickets", Note, cmp.Or(identifier, "none; --create-ticket makes one"))
	}
}

// related leaves out the pull request's own ticket, which may quote its description.
func (r *Result) related() []pr.Ticket {
	related, _ := r.facts.Related.Get()
	own, _ := r.facts.Ticket.Get()
	return slices.DeleteFunc(slices.Clone(related), func(ticket pr.Ticket) bool { return own != nil && ticket.ID == own.ID })
}
