package event

import (
	"errors"
	"slices"
	"strings"

	"pullgate/internal/rules/ci"
)

func (p *payload) checkRun() (Event, error) {
	if p.Action == "requested_action" {
		return ignored("pullgate's check runs have no buttons")
	}
	event, err := p.checks(p.CheckRun)
	// A request to run ours again comes from a person.
	event.Own = isOwn(p.CheckRun.Name) && p.Action != "rerequested"
	return event, err
}

func (p *payload) checkSuite() (Event, error) { return p.checks(p.CheckSuite) }

func (p *payload) status() (Event, error) {
	event, err := p.checks(run{HeadSHA: p.SHA})
	event.Own = isOwn(p.Context)
	return event, err
}

// workflowRun knows a queue's commit by what started the workflow, and not by
// its branch, which a fork can name as it likes.
func (p *payload) workflowRun() (Event, error) {
	if p.WorkflowRun.Event == "merge_group" {
		return queued(p.WorkflowRun.HeadSHA)
	}
	return p.checks(p.WorkflowRun)
}

func (p *payload) mergeGroup() (Event, error) {
	if p.Action != "checks_requested" {
		return ignored("the merge queue asks for no checks")
	}
	return queued(p.MergeGroup.HeadSHA)
}

func queued(commit string) (Event, error) {
	return Event{Kind: MergeGroup, Commit: commit, Queue: true}, requireCommit(commit)
}

// checks falls back on the commit, since GitHub lists no pull request from a
// fork. It does list other repositories' pull requests from our branches.
func (p *payload) checks(work run) (Event, error) {
	event := Event{Kind: Checks}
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
	const sha1, sha256 = 40, 64
	if len(commit) != sha1 && len(commit) != sha256 || strings.Trim(commit, "0123456789abcdef") != "" {
		return errors.New("it names no commit")
	}
	return nil
}

func isOwn(name string) bool { return name == ci.ReadyName || name == ci.CheckName }
