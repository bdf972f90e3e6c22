package review

import (
	"context"
	"fmt"
	"path"
	"slices"

	"pullgate/internal/finding"
	"pullgate/internal/review/brief"
	"pullgate/internal/review/inspect"
)

// checkAnswer grounds an agent's answer. No verifier sees it, so a blocking claim whose
// quotation is not found may be true but misquoted. Such a claim makes the review incomplete.
func (r *run) checkAnswer(ctx context.Context, answer finding.Answer) inspect.Outcome {
	outcome := inspect.Outcome{Suggestions: answer.Suggestions, Remarks: answer.Remarks, Causes: answer.Causes, Translations: answer.Translations}
	for _, claim := range answer.Findings {
		found, err := r.ground(ctx, claim)
		if err == nil {
			outcome.Findings = append(outcome.Findings, found)
			continue
		}
		outcome.Dropped = append(outcome.Dropped, claim.Drop(err.Error()))
		if ctx.Err() != nil {
			outcome.Gaps = append(outcome.Gaps, "Time ran out before every claim was checked.")
		} else if claim.Severity.Blocking() && !slices.Contains([]error{errIgnoredPath, errLensOff, errNoChange}, err) {
			outcome.Gaps = append(outcome.Gaps, fmt.Sprintf("A %s claim about %s could not be grounded (%v): %s", claim.Severity, claim.Path, err, claim.Claim))
		}
	}
	if problem := r.mismatch(answer); problem != "" {
		// Its findings are kept, since their quotations were checked. No file counts as read.
		outcome.Unread = r.allUnread("the answer is not known to cover it")
		outcome.Gaps = append(outcome.Gaps, problem)
		return outcome
	}
	outcome.Criteria, outcome.Outline, outcome.Unread = answer.Criteria, answer.Outline, r.notRead(answer.Read)
	changed := byID(r.mayBeFixed())
	for _, earlier := range r.open {
		switch _, mayBe := changed[earlier.ID]; {
		case !slices.Contains(answer.Fixed, earlier.ID):
		case mayBe:
			outcome.Fixed = append(outcome.Fixed, earlier.ID)
		case fromCriterionOrLinter(earlier):
			r.note("The answer lists %s as fixed, but only its criterion or its linter can clear it.", earlier.ID)
		default:
			r.note("The answer lists %s as fixed, but its code has not changed since the last review. Add --full to judge it again.", earlier.ID)
		}
	}
	return outcome
}

// mismatch says why an answer cannot be taken as one about this change, if it cannot.
func (r *run) mismatch(answer finding.Answer) string {
	switch {
	case answer.DiffID != "" && answer.DiffID != r.result.DiffID:
		return fmt.Sprintf("The answer is about the diff %s, and this one is %s. Prepare the review again.", answer.DiffID, r.result.DiffID)
	case r.Strict && answer.DiffID == "":
		return "The answer has no diff_id, so it may be about another diff."
	case r.Strict && answer.Read == nil:
		return "The answer has no list, under read, of the files that were read."
	}
	return ""
}

// notRead returns the pending files that a list leaves out. With no list, all count as read.
func (r *run) notRead(list *[]string) []brief.Omission {
	if list == nil {
		return nil
	}
	read := map[string]bool{}
	for _, file := range *list {
		read[path.Clean(file)] = true
	}
	return slices.DeleteFunc(r.allUnread("the agent did not read it"), func(file brief.Omission) bool { return read[file.Path] })
}
