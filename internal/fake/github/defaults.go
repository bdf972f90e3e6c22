package github

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	defaultAuthor   = "alice"
	defaultReviewer = "bob"
	actionsApp      = "github-actions"
	stateOpen       = "OPEN"
	completed       = "COMPLETED"
	success         = "SUCCESS"
)

// fill gives a field its default when it has no value.
func fill[T comparable](field *T, value T) {
	var zero T
	if *field == zero {
		*field = value
	}
}

// settle fills in defaults and brings git into line with the world. It runs at
// the start and after each change, and leaves alone what already has a value.
func (s *Server) settle() {
	fill(&s.world.Name, DefaultRepo)
	if s.world.Pulls == nil {
		s.world.Pulls = []*Pull{{}}
	}
	for _, repo := range s.world.repos() {
		repo.fillDefaults()
		repo.number()
		for _, issue := range repo.Issues {
			s.settleConversation(repo, issue.conversation())
		}
		for _, pull := range repo.Pulls {
			pull.fillDefaults(repo)
		}
		repo.settleGit()
		for _, pull := range repo.Pulls {
			s.settleConversation(repo, pull.conversation())
			s.settleChecks(repo, pull)
			s.settleReviews(pull)
		}
	}
	s.notePushes()
}

// assignID numbers things in the order of their creation, as GitHub does.
func (s *Server) assignID(id *int) {
	if *id == 0 {
		s.lastID++
		*id = s.lastID
	}
}

func (r *Repo) fillDefaults() {
	fill(&r.DefaultBranch, "main")
	if r.Files == nil {
		r.Files = map[string]string{"README.md": "# Shop\n"}
	}
	if r.Branches == nil {
		r.Branches = map[string]*Branch{}
	}
	if r.MergeMethods == nil {
		r.MergeMethods = []string{"MERGE", "SQUASH", "REBASE"}
	}
}

func (p *Pull) fillDefaults(repo *Repo) {
	fill(&p.Title, "Add a discount to the cart")
	fill(&p.Base, repo.DefaultBranch)
	fill(&p.Head, fmt.Sprintf("feature-%d", p.Number))
	if p.Base != repo.DefaultBranch && repo.Branches[p.Base] == nil {
		repo.Branches[p.Base] = &Branch{}
	}
	if p.Files == nil {
		p.Files = []File{{Path: "cart/discount.go", Content: "package cart\n\n// Discount is in percent.\nconst Discount = 10\n"}}
	}
	for _, path := range p.Conflicts {
		if !slices.ContainsFunc(p.Files, func(file File) bool { return file.Path == path }) {
			p.Files = append(p.Files, File{Path: path})
		}
	}
	if len(p.Commits) == 0 {
		p.Commits = []string{p.Title}
	}
	if p.Checks == nil {
		p.Checks = []Check{{}}
	}
	if p.Reviews == nil {
		p.Reviews = []Review{{}}
	}
}

// number gives the next free numbers to the issues and pull requests without one.
func (r *Repo) number() {
	last := 0
	for talk := range r.conversations() {
		last = max(last, *talk.number)
	}
	for talk := range r.conversations() {
		if *talk.number == 0 {
			last++
			*talk.number = last
		}
	}
}

func (s *Server) settleConversation(repo *Repo, talk conversation) {
	fill(talk.title, "The cart has no discount")
	fill(talk.author, defaultAuthor)
	fill(talk.state, stateOpen)
	fill(talk.updatedAt, s.now().Add(-time.Hour))
	fill(talk.createdAt, talk.updatedAt.Add(-24*time.Hour))
	s.settleComments(*talk.comments, *talk.updatedAt)
	events := *talk.events
	for i := range events {
		fill(&events[i].Actor, defaultReviewer)
		fill(&events[i].CreatedAt, leadingUpTo(*talk.updatedAt, i, len(events)))
	}
	for _, label := range *talk.labels {
		if indexFold(repo.Labels, label) < 0 {
			repo.Labels = append(repo.Labels, label)
		}
	}
}

// leadingUpTo dates the items of a list a second apart, the last one at end.
func leadingUpTo(end time.Time, index, count int) time.Time {
	return end.Add(time.Duration(index+1-count) * time.Second)
}

func (s *Server) settleComments(comments []Comment, end time.Time) {
	for i := range comments {
		comment := &comments[i]
		s.assignID(&comment.ID)
		fill(&comment.Author, defaultReviewer)
		fill(&comment.Body, "Could this be simpler?")
		fill(&comment.CreatedAt, leadingUpTo(end, i, len(comments)))
		fill(&comment.UpdatedAt, comment.CreatedAt)
	}
}

func (s *Server) settleChecks(repo *Repo, pull *Pull) {
	for i := range pull.Checks {
		check := &pull.Checks[i]
		s.assignID(&check.ID)
		fill(&check.Name, "build")
		fill(&check.URL, fmt.Sprintf("%s/runs/%d", repo.url(), check.ID))
		fillOutcome(&check.Status, &check.Conclusion, success)
		fillOrigin(&check.App, &check.Workflow, &check.Event)
		if check.Status == completed || check.Status == "IN_PROGRESS" {
			fill(&check.StartedAt, leadingUpTo(pull.UpdatedAt, i, len(pull.Checks)))
		}
	}
	for i := range pull.Suites {
		suite := &pull.Suites[i]
		fillOutcome(&suite.Status, &suite.Conclusion, "ACTION_REQUIRED")
		fillOrigin(&suite.App, &suite.Workflow, &suite.Event)
	}
	for i := range pull.Statuses {
		status := &pull.Statuses[i]
		s.assignID(&status.ID)
		fill(&status.State, success)
		fill(&status.Creator, "ci[bot]")
		fill(&status.CreatedAt, leadingUpTo(pull.UpdatedAt, i, len(pull.Statuses)))
	}
	for i := range pull.Alerts {
		alert := &pull.Alerts[i]
		s.assignID(&alert.ID)
		fill(&alert.Rule, "go/sql-injection")
		fill(&alert.Severity, "high")
		fill(&alert.State, "open")
		fill(&alert.Tool, "CodeQL")
		fill(&alert.Message, "This query depends on a user-provided value.")
		fill(&alert.Path, pull.firstPath())
		fill(&alert.Line, 1)
	}
}

func fillOutcome(status, conclusion *string, defaultConclusion string) {
	fill(status, completed)
	if *status == completed {
		fill(conclusion, defaultConclusion)
	} else {
		*conclusion = ""
	}
}

func fillOrigin(app, workflow, event *string) {
	fill(app, actionsApp)
	if *app == actionsApp {
		fill(workflow, "CI")
		fill(event, "pull_request")
	}
}

func (s *Server) settleReviews(pull *Pull) {
	for i := range pull.Reviews {
		review := &pull.Reviews[i]
		s.assignID(&review.ID)
		fill(&review.Author, defaultReviewer)
		fill(&review.State, approved)
		fill(&review.Commit, pull.HeadOID)
		if review.State != pending {
			fill(&review.SubmittedAt, leadingUpTo(pull.UpdatedAt, i, len(pull.Reviews)))
		}
	}
	for i := range pull.Threads {
		thread := &pull.Threads[i]
		s.assignID(&thread.ID)
		fill(&thread.Path, pull.firstPath())
		fill(&thread.Line, 1)
		fill(&thread.Side, "RIGHT")
		fill(&thread.Commit, pull.HeadOID)
		if len(thread.Comments) == 0 {
			thread.Comments = []Comment{{}}
		}
		s.settleComments(thread.Comments, pull.UpdatedAt)
	}
}

func (p *Pull) firstPath() string {
	if len(p.Files) == 0 {
		return "README.md"
	}
	return p.Files[0].Path
}

// indexFold finds a name the way GitHub compares labels and logins.
func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
