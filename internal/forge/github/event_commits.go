package github

import (
	"errors"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

func (p *payload) checkRun() (forge.Event, error) {
	if p.Action == "requested_action" {
		return ignored("pullgate's check runs have no buttons")
	}
	event, err := p.checks(p.CheckRun)
	if p.Action != "rerequested" { // That is a person's request, not the check's report.
		event.Check = p.CheckRun.Name
	}
	return event, err
}

func (p *payload) checkSuite() (forge.Event, error) { return p.checks(p.CheckSuite) }

func (p *payload) status() (forge.Event, error) {
	event, err := p.checks(wireRun{HeadSHA: p.SHA})
	event.Check = p.Context
	return event, err
}

// workflowRun knows a queue's commit by what started the workflow, and not by
// its branch, which a fork can name as it likes.
func (p *payload) workflowRun() (forge.Event, error) {
	if p.WorkflowRun.Event == "merge_group" {
		return queued(p.WorkflowRun.HeadSHA)
	}
	return p.checks(p.WorkflowRun)
}

func (p *payload) mergeGroup() (forge.Event, error) {
	if p.Action != "checks_requested" {
		return ignored("the merge queue asks for no checks")
	}
	return queued(p.MergeGroup.HeadSHA)
}

func queued(commit string) (forge.Event, error) {
	return forge.Event{Kind: forge.QueueEvent, Commit: commit}, requireCommit(commit)
}

// checks falls back on the commit, since GitHub lists no pull request from a
// fork. It does list other repositories' pull requests from our branches.
func (p *payload) checks(work wireRun) (forge.Event, error) {
	event := forge.Event{Kind: forge.ChecksEvent}
	for _, pull := range work.Pulls {
		if base := pull.Base.Repo.ID; pull.Number > 0 && (base == 0 || base == p.Repository.ID) {
			event.Pulls = append(event.Pulls, int(pull.Number))
		}
	}
	if len(event.Pulls) == 0 {
		event.Commit = work.HeadSHA
		return event, requireCommit(event.Commit)
	}
	slices.Sort(event.Pulls)
	event.Pulls = slices.Compact(event.Pulls)
	return event, nil
}

func requireCommit(commit string) error {
	if !pr.IsCommit(commit) {
		return errors.New("it names no commit")
	}
	return nil
}
