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
	// past is what our own accounts have said. shared adds other writers' reviews, and says what is dismissed.
	past, shared ledger.Ledger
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
	h.shared, _ = ledger.Shared(pull, config) // It reads the same parts.
	for _, entry := range slices.Backward(h.shared.Entries) {
		if entry.Dismissal != nil {
			h.dismissed[entry.Finding.ID] = entry
		}
	}
	for _, entry := range slices.Backward(past.Entries) {
		if _, dismissed := h.dismissed[entry.Finding.ID]; !entry.Fixed && !dismissed {
			h.open[entry.Finding.ID] = entry
		}
	}
	return h, nil
}

// posted returns a finding that is on the pull request and not fixed.
func (h history) posted(id string) (ledger.Entry, bool) {
	if entry, ok := h.open[id]; ok {
		return entry, true
	}
	entry, ok := h.dismissed[id]
	return entry, ok
}

// ReadPrior returns what earlier reviews left on a pull request. Like [Plan], it needs the
// roles that [ledger.RolesNeeded] lists.
func ReadPrior(pull *pr.Snapshot, config *policy.Policy) (review.Prior, error) {
	h, err := historyOf(pull, config)
	if err != nil {
		return review.Prior{}, err
	}
	prior := h.reusable()
	prior.Others = h.others()
	for _, entry := range h.past.Entries {
		if h.open[entry.Finding.ID].Ref() == entry.Ref() {
			prior.Open = append(prior.Open, entry.Finding)
		}
	}
	for _, entry := range h.shared.Entries {
		if entry.Dismissal != nil && h.dismissed[entry.Finding.ID].Ref() == entry.Ref() {
			prior.Dismissed = append(prior.Dismissed, finding.Dismissed{Finding: entry.Finding, Dismissal: *entry.Dismissal})
		}
	}
	return prior, nil
}

// StillDismissed reports whether every finding that a result takes for dismissed is so on a newer snapshot.
func StillDismissed(result *review.Result, pull *pr.Snapshot, config *policy.Policy) bool {
	h, _ := historyOf(pull, config) // With an error, nothing is dismissed.
	return !slices.ContainsFunc(result.Dismissed, func(each finding.Dismissed) bool { return h.dismissed[each.ID].Dismissal == nil })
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
		if _, known := bots.AuthorOf(opening, h.policy.Bots); opening.Author.Bot && !known && !thread.Resolved {
			add(opening.Author.Login, thread.Path, thread.Line, opening.Body, opening.URL)
		}
	}
	return others
}
