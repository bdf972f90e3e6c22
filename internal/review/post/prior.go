package post

import (
	"encoding/json"
	"fmt"
	"slices"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review"
	"pullgate/internal/rules/bots"
	"pullgate/internal/rules/ledger"
)

// A history is a pull request with what we have said on it.
type history struct {
	pull     *pr.Snapshot
	policy   *policy.Policy
	viewer   pr.Actor
	identity plan.Identity
	past     ledger.Ledger
	// open and dismissed hold the findings that have been said and not fixed, by id.
	open, dismissed map[string]ledger.Entry
}

func historyOf(pull *pr.Snapshot, config *policy.Policy) (history, error) {
	identity, err := plan.IdentityOf(pull, config.Identities)
	if err != nil {
		return history{}, err
	}
	past, err := ledger.Read(pull, identity)
	if err != nil {
		return history{}, fmt.Errorf("cannot tell what has already been said on %s: %w", pull.Ref(), err)
	}
	viewer, _ := pull.Viewer.Get()
	h := history{pull: pull, policy: config, viewer: viewer, identity: identity, past: past, open: map[string]ledger.Entry{}, dismissed: map[string]ledger.Entry{}}
	for _, entry := range slices.Backward(past.Entries) {
		switch {
		case entry.Fixed:
		case resolvedByHand(entry) && h.canWrite(entry.Thread.ResolvedBy):
			h.dismissed[entry.Finding.ID] = entry
		default:
			h.open[entry.Finding.ID] = entry
		}
	}
	for id := range h.dismissed {
		delete(h.open, id)
	}
	return h, nil
}

func resolvedByHand(entry ledger.Entry) bool {
	return !entry.Fixed && entry.Thread != nil && entry.Thread.Resolved
}

// canWrite is false for an unknown role, so that the finding stays open.
func (h history) canWrite(summaryData pr.Actor) bool {
	role, err := h.pull.Permissions[summaryData.String()].Get()
	if err != nil && h.identity.Is(summaryData) {
		role, err = h.pull.Permission.Get()
	}
	return err == nil && role.CanWrite()
}

// posted returns a finding that is on the pull request and not fixed.
func (h history) posted(id string) (ledger.Entry, bool) {
	if entry, ok := h.open[id]; ok {
		return entry, true
	}
	entry, ok := h.dismissed[id]
	return entry, ok
}

// RolesNeeded lists the accounts whose role [ReadPrior] and [Plan] need in the
// snapshot's Permissions: those who resolved one of our threads.
func RolesNeeded(pull *pr.Snapshot, config *policy.Policy) []pr.Actor {
	h, _ := historyOf(pull, config) // ReadPrior reports the error.
	var statusComments []pr.Actor
	for _, entry := range h.past.Entries {
		if resolvedByHand(entry) && entry.Thread.ResolvedBy.Login != "" && !slices.Contains(statusComments, entry.Thread.ResolvedBy) {
			statusComments = append(statusComments, entry.Thread.ResolvedBy)
		}
	}
	return statusComments
}

// ReadPrior returns what earlier reviews left on a pull request.
func ReadPrior(pull *pr.Snapshot, config *policy.Policy) (review.Prior, error) {
	h, err := historyOf(pull, config)
	if err != nil {
		return review.Prior{}, err
	}
	prior := h.reusable()
	prior.Others = h.others()
	for _, entry := range h.past.Entries {
		if id := entry.Finding.ID; h.open[id].Ref() == entry.Ref() {
			prior.Open = append(prior.Open, entry.Finding)
		} else if h.dismissed[id].Ref() == entry.Ref() {
			prior.Dismissed = append(prior.Dismissed, entry.Finding)
		}
	}
	return prior, nil
}

// reusable returns the files, criteria and outline that the next review may take from the last complete
// one. It omits a file if any of its findings is missing from the pull request, so that a lost
// or deleted comment is posted again.
func (h history) reusable() (prior review.Prior) {
	for _, report := range slices.Backward(h.past.Reports) {
		if !report.Complete || !report.Judged {
			continue
		}
		stored := report.Criteria.Unpack()
		if report.Base != h.pull.Base.Name || report.Criteria != "" && json.Unmarshal(stored, &prior.Criteria) != nil {
			return review.Prior{}
		}
		prior.Reviewed, prior.Outline = map[string]string{}, report.Outline.Unpack()
		for _, file := range report.Files.Unpack() {
			if !slices.ContainsFunc(file.Findings, h.isMissing) {
				prior.Reviewed[file.Path] = file.Digest
			}
		}
		return prior
	}
	return prior
}

func (h history) isMissing(id string) bool {
	_, posted := h.posted(id)
	return !posted
}

// others returns other bots' open comments on the code.
func (h history) others() []finding.Finding {
	const claimBytes = 1000
	var others []finding.Finding
	add := func(source, path string, line int, body, url string) {
		if _, ours := plan.MarkerIn(body); !ours && path != "" {
			others = append(others, finding.Finding{
				Path: path, Line: line, Source: source, URL: url,
				Claim: render.Shorten(render.Line(body), claimBytes),
			})
		}
	}
	for _, bot := range bots.Reports(h.pull, nil, h.policy.Bots) {
		for _, remark := range bot.Open {
			add(bot.Name, remark.Path, remark.Line, remark.Body, remark.URL)
		}
	}
	threads, _ := h.pull.Threads.Get()
	for _, thread := range threads {
		opening := thread.Opening()
		if _, surveyed := bots.AuthorOf(opening, h.policy.Bots); opening.Author.Bot && !surveyed && !thread.Resolved {
			add(opening.Author.Login, thread.Path, thread.Line, opening.Body, opening.URL)
		}
	}
	return others
}
