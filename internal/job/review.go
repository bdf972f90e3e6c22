package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review"
	"pullgate/internal/review/post"
	"pullgate/internal/review/report"
)

// ErrSkipped is a pull request whose label turns its review off.
var ErrSkipped = errors.New("skipped the review")

// A SkipError is [ErrSkipped], with a result for a program that expects one.
type SkipError struct {
	Reviewed *Reviewed
	reason   string
}

func (e *SkipError) Error() string { return ErrSkipped.Error() + ": " + e.reason }
func (e *SkipError) Unwrap() error { return ErrSkipped }

// ReviewOptions are the flags of the review job.
type ReviewOptions struct {
	Scope Scope
	ModelOptions
	// Answer is an agent's, which takes the model's place.
	Answer *Answer
	// Docs also reviews what the policy calls non-code.
	Docs bool
	// Full also reviews the files that an earlier review has judged.
	Full bool
	// Language replaces the policy's, unless it is empty.
	Language string
	// DryRun says that the plan will not be applied. Unattended says that nobody
	// will read the result unless it is posted.
	DryRun, Unattended bool
	// Progress, if set, is told what is happening.
	Progress func(string)
	// Spent, if set, is told what the model cost, even if the review fails.
	Spent func(review.Usage)
}

// An Answer is an agent's findings, as it wrote them.
type Answer struct {
	// Name is what errors call it.
	Name, Text string
	// Strict requires it to name the diff and the files that were read.
	Strict bool
}

// Reviewed is a review with the policy that words it. Its JSON is the result's.
type Reviewed struct {
	*review.Result
	// Unposted is why a review that should be posted has no plan.
	Unposted error `json:"-"`

	config policy.Review
}

// Text returns the report for a terminal.
func (r *Reviewed) Text(term render.Terminal) string { return report.Text(r.Result, r.config, term) }

// Markdown returns the report as it would be posted in full.
func (r *Reviewed) Markdown() string { return report.Markdown(r.Result, r.config) }

// Review reviews a change and, for a pull request, plans its posting. It writes
// nothing: see [Runner.Apply].
func (r *Runner) Review(ctx context.Context, options ReviewOptions) (reviewed *Reviewed, err error) {
	work, err := r.startReview(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, work.Close()) }()
	if options.Answer == nil {
		if work.hired, err = r.hire(options.ModelOptions, work.repoKey); err != nil {
			return nil, err
		}
	}
	if options.Spent != nil {
		defer func() { options.Spent(work.hired.usage(review.Usage{})) }()
	}
	if options.Unattended && !options.DryRun && work.posts() {
		work.hired.leave = sync.OnceValue(func() error { return work.deliverable(ctx) })
	}
	posting := post.Options{Full: options.Full}
	result, err := work.judgeToPost(ctx, &posting)
	if err != nil {
		return nil, err
	}
	return work.propose(result, posting), nil
}

// PrepareReview returns the task for a coding agent: all bundles, or the one with a number.
func (r *Runner) PrepareReview(ctx context.Context, options ReviewOptions, bundle int) (prepared *review.Prepared, err error) {
	work, err := r.startReview(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, work.Close()) }()
	return review.Prepare(ctx, work.change, work.pipeline(), bundle)
}

// A reviewing is one change on its way through a review.
type reviewing struct {
	*scoped
	options ReviewOptions
	hired   hired
	answer  *finding.Answer
	prior   review.Prior
	// unposted is why it cannot be told what earlier reviews said.
	unposted error
}

func (r *Runner) startReview(ctx context.Context, options ReviewOptions) (*reviewing, error) {
	work := &reviewing{options: options}
	if options.Answer != nil {
		answer, err := finding.ParseAnswer(options.Answer.Text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", options.Answer.Name, err)
		}
		work.answer = &answer
	}
	var err error
	if work.scoped, err = r.openScope(ctx, options.Scope); err != nil {
		return nil, err
	}
	if err := work.start(ctx); err != nil {
		return nil, errors.Join(err, work.Close())
	}
	return work, nil
}

func (w *reviewing) start(ctx context.Context) error {
	effective := *w.policy
	effective.Review.Language = cmp.Or(w.options.Language, effective.Review.Language)
	w.policy = &effective
	if w.pull == nil {
		return w.load(ctx)
	}
	if labels, _ := w.pull.Labels.Get(); labels.Has(effective.Review.SkipLabel) {
		return w.skip()
	}
	w.pull.Permissions = map[string]pr.Fact[pr.Permission]{}
	for _, account := range post.RolesNeeded(w.pull, w.policy) {
		w.pull.Permissions[account.String()] = w.client.PermissionOf(ctx, w.pull.Repo, account)
	}
	if w.prior, w.unposted = post.ReadPrior(w.pull, w.policy); w.unposted != nil {
		w.gap("Earlier findings could not be read, and may still be open: " + w.unposted.Error())
	}
	if w.options.Full {
		w.prior.Reviewed = nil
	}
	return w.load(ctx)
}

func (w *reviewing) skip() error {
	reason := fmt.Sprintf("#%d has the label %s", w.pull.Number, w.policy.Review.SkipLabel)
	files, _ := w.pull.Files.Get()
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return &SkipError{Reviewed: &Reviewed{Result: review.Disabled(w.pull.Head.SHA, paths, reason), config: w.policy.Review}, reason: reason}
}

func (w *reviewing) posts() bool {
	return w.pull != nil && w.pull.State == pr.Open && w.policy.Review.PostToPR
}

// deliverable says why a review is not worth paying for, if nobody would see it.
func (w *reviewing) deliverable(ctx context.Context) error {
	err := w.unposted
	if err == nil {
		err = w.client.CanReview(ctx, w.pull)
	}
	if err != nil {
		return fmt.Errorf("the model was not asked, as its review could not be posted (%w); --dry-run reviews all the same", err)
	}
	return nil
}

func (w *reviewing) pipeline() review.Options {
	options := review.Options{
		Policy: w.policy, Docs: w.options.Docs, Prior: w.prior, Phrases: report.Phrases(),
		Model: w.hired.model(), ModelOff: w.hired.off, NoModel: w.hired.absent,
		Answer: w.answer, Strict: w.answer != nil && w.options.Answer.Strict,
	}
	if show := w.options.Progress; show != nil {
		options.Progress = func(doing string) {
			if usage := w.hired.usage(review.Usage{}); usage.Calls > 0 {
				doing += " · " + report.UsageLine(usage)
			}
			show(doing)
		}
	}
	return options
}

// judge runs the pipeline within its time.
func (w *reviewing) judge(ctx context.Context) (*review.Result, error) {
	timed, cancel := context.WithTimeout(ctx, cmp.Or(w.options.Timeout, DefaultTimeout))
	defer cancel()
	result, err := review.Run(timed, w.change, w.pipeline())
	if err != nil {
		return nil, err
	}
	result.Usage = w.hired.usage(result.Usage)
	result.Gaps = append(result.Gaps, w.gaps...)
	result.Complete = result.Complete && len(w.gaps) == 0
	result.Notes = append(result.Notes, slices.DeleteFunc(slices.Clone(w.notes), func(note string) bool { return slices.Contains(w.gaps, note) })...)
	return result, nil
}

// judgeToPost looks at every file again before an approval, which no marker may authorise.
// Both looks share one time limit.
func (w *reviewing) judgeToPost(ctx context.Context, posting *post.Options) (*review.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(w.options.Timeout, DefaultTimeout))
	defer cancel()
	result, err := w.judge(ctx)
	canLook := w.answer != nil || w.hired.meter != nil
	if err != nil || !canLook || !w.posts() || !post.NeedsFullReview(result, w.pull, w.policy, *posting) {
		return result, err
	}
	w.prior.Reviewed, posting.Full = nil, true
	return w.judge(ctx)
}

// propose plans the posting of a result.
func (w *reviewing) propose(result *review.Result, posting post.Options) *Reviewed {
	var err error
	reviewed := &Reviewed{Result: result, config: w.policy.Review}
	switch {
	case w.posts():
		posting.Now = w.runner.now()
		if result.Plan, err = post.Plan(result, w.pull, w.policy, posting); err != nil {
			reviewed.Unposted = fmt.Errorf("the review was not posted: %w", err)
		}
	case w.pull != nil && w.pull.State != pr.Open:
		result.Notes = append(result.Notes, "Not posted: the pull request is no longer open.")
	case w.pull != nil:
		result.Notes = append(result.Notes, "Not posted: postToPr is off.")
	}
	return reviewed
}
