package review

import (
	"cmp"
	"context"
	"errors"
	"path"

	"pullgate/internal/finding"
	"pullgate/internal/review/brief"
	"pullgate/internal/review/inspect"
)

// A claim that is dropped for one of these reasons is out of scope, so the review stays complete.
var (
	errIgnoredPath = errors.New("its path is ignored")
	errLensOff     = errors.New("the documentation lens is off")
	errNoChange    = errors.New("there is no change to review")
)

// The sources of the findings that take judgement.
const (
	modelSource = "model"
	agentSource = "agent"
)

// Unjudged is the note on a review that deliberately had no model.
const Unjudged = "No model judged the code: only the checks that need none were run."

var errNoModel = errors.New("no model is configured")

// judge has the pending files judged by the agent's answer or by the model.
func (r *run) judge(ctx context.Context) (inspect.Outcome, error) {
	switch {
	case r.Answer != nil:
		return r.checkAnswer(ctx, *r.Answer), nil
	case len(r.pending) == 0:
		return inspect.Outcome{}, nil
	case r.ModelOff:
		r.note("%s", Unjudged)
		return inspect.Outcome{}, nil
	case r.Model == nil:
		return inspect.Outcome{Unread: r.allUnread(cmp.Or(r.NoModel, errNoModel).Error())}, nil
	}
	task, err := r.task(ctx)
	switch {
	case err == nil:
		return inspect.Run(ctx, task), nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return inspect.Outcome{Unread: r.allUnread("time ran out")}, nil
	}
	return inspect.Outcome{}, err
}

// task builds the brief, and adds the findings and criteria of earlier reviews.
func (r *run) task(ctx context.Context) (inspect.Task, error) {
	written, err := brief.Build(ctx, r.change, r.pending, r.Policy)
	r.result.Notes = append(r.result.Notes, written.Notes...)
	task := inspect.Task{
		Model: r.Model, Change: r.change, Brief: written, Config: r.Policy.Review,
		Open: r.open, Dismissed: r.dismissed, Recheck: r.mayBeFixed(),
		Phrases: r.Phrases, Ground: r.ground, Progress: r.Progress,
	}
	for _, criterion := range r.change.Criteria {
		if earlier, ok := r.earlierAssessment(criterion); ok && len(r.pending) < len(r.selected) {
			task.EarlierCriteria = append(task.EarlierCriteria, finding.Criterion{ID: criterion.ID, Status: string(earlier.Status), Evidence: r.mask(earlier.Evidence)})
		}
	}
	return task, err
}

// ground checks a claim against the code and the policy.
func (r *run) ground(ctx context.Context, claim finding.Claim) (finding.Finding, error) {
	// An agent may have read the secrets from the disk, and the masked code is what it must match.
	r.maskAll(&claim.Quote, &claim.Claim, &claim.Failure, &claim.Fix)
	if claim.Replacement != nil {
		claim.Replacement = new(r.mask(*claim.Replacement))
	}
	found, err := r.locator.Ground(ctx, claim)
	switch {
	case err == nil && r.ignored(found.Path), err != nil && r.ignored(path.Clean(claim.Path)):
		return finding.Finding{}, errIgnoredPath
	case r.result.Empty:
		return finding.Finding{}, errNoChange
	case claim.Lens == finding.Docs && !r.Policy.Review.Documentation.Enabled:
		return finding.Finding{}, errLensOff
	case err != nil:
		return finding.Finding{}, err
	}
	if found.Source = modelSource; r.Answer != nil {
		found.Source = agentSource
	}
	return found, nil
}

func (r *run) allUnread(reason string) []brief.Omission {
	unread := make([]brief.Omission, len(r.pending))
	for i, file := range r.pending {
		unread[i] = brief.Omission{Path: file.Path, Reason: reason}
	}
	return unread
}

// recordCoverage records which files were judged, and what was left undone.
func (r *run) recordCoverage(judged inspect.Outcome) {
	result := r.result
	result.Dropped = append(result.Dropped, judged.Dropped...)
	result.Gaps = append(result.Gaps, judged.Gaps...)
	for _, file := range judged.Unread {
		r.markUnread(file)
	}
	switch {
	case r.Answer != nil:
		result.Usage.Model = "agent"
	case r.Model != nil && !r.ModelOff:
		result.Usage.Model = r.Model.Name()
	default:
		result.Usage.Model = "none"
	}
	if r.ModelOff && r.Answer == nil {
		return
	}
	for _, file := range r.pending {
		if !r.isUnread(file.Path) {
			result.Reviewed[file.Path] = file.Digest()
		}
	}
	result.Judged = len(result.Reviewed) > 0
}
