package github

import (
	"cmp"
	"errors"
	"time"

	"pullgate/internal/pr"
)

type wireCommits struct {
	Nodes []*struct{ Commit wireCommit }
}

type wireCommit struct {
	OID               string
	StatusCheckRollup *struct{ Contexts *connection[wireCheck] }
	CheckSuites       *connection[wireSuite]
}

// head returns the commit, if it is the pull request's head. GitHub's list of
// commits can lag a push, and an older commit's checks prove nothing.
func (c wireCommits) head(pull *reading) (wireCommit, error) {
	switch {
	case len(c.Nodes) == 0 || c.Nodes[0] == nil:
		return wireCommit{}, errNoValue
	case c.Nodes[0].Commit.OID != pull.Head.SHA:
		return wireCommit{}, errors.New("GitHub has not yet listed the head commit")
	}
	return c.Nodes[0].Commit, nil
}

// A wireCheck is a CheckRun or a StatusContext.
type wireCheck struct {
	IsRequired bool

	DatabaseID             int64
	Name, Title            string
	Status, Conclusion     pr.CheckState
	StartedAt, CompletedAt time.Time
	DetailsURL             string
	CheckSuite             wireSuite

	Context, Description string
	State                pr.CheckState
	CreatedAt            time.Time
	TargetURL            string
	Creator              wireActor
}

func (c *wireCheck) check() (pr.Check, bool) {
	if c.Context != "" {
		return pr.Check{
			Status: true, Name: c.Context, State: c.State, URL: c.TargetURL, Description: c.Description,
			Required: c.IsRequired, Started: c.CreatedAt, Creator: c.Creator.actor(),
		}, true
	}
	suite, _ := c.CheckSuite.suite()
	return pr.Check{
		ID: c.DatabaseID, Name: c.Name, State: checkState(c.Status, c.Conclusion), URL: c.DetailsURL, Description: c.Title,
		Required: c.IsRequired, Started: c.StartedAt, Finished: c.CompletedAt, App: suite.App, SuiteID: suite.ID, SuiteState: suite.State, Run: suite.Run,
	}, true
}

// checkState ignores a conclusion that is left over from before a re-run.
func checkState(status, conclusion pr.CheckState) pr.CheckState {
	if status == "COMPLETED" {
		return conclusion
	}
	return status
}

type wireSuite struct {
	DatabaseID         int64
	Status, Conclusion pr.CheckState
	App                struct {
		DatabaseID int64
		Slug       string
	}
	WorkflowRun struct {
		DatabaseID int64
		URL, Event string
		Workflow   struct {
			DatabaseID int64
			Name       string
		}
	}
}

func (s *wireSuite) suite() (pr.Suite, bool) {
	run := s.WorkflowRun
	return pr.Suite{
		ID:    s.DatabaseID,
		App:   pr.App{ID: s.App.DatabaseID, Slug: s.App.Slug},
		State: checkState(s.Status, s.Conclusion),
		Run:   pr.WorkflowRun{ID: run.DatabaseID, URL: run.URL, Event: run.Event, Workflow: run.Workflow.Name, WorkflowID: run.Workflow.DatabaseID},
	}, true
}

func decodeChecks(pull *reading, answer *answer, fault error) string {
	commit, err := answer.Checks.head(pull)
	// A commit without checks has a null rollup.
	page := &connection[wireCheck]{Nodes: []*wireCheck{}}
	if commit.StatusCheckRollup != nil {
		page = commit.StatusCheckRollup.Contexts
	}
	return extend(&pull.Checks, page, cmp.Or(fault, err), (*wireCheck).check)
}

func decodeSuites(pull *reading, answer *answer, fault error) string {
	commit, err := answer.Suites.head(pull)
	return extend(&pull.Suites, commit.CheckSuites, cmp.Or(fault, err), (*wireSuite).suite)
}
