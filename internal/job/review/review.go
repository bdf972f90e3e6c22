// Package reviewjob runs `pullgate review`: it gives package review a change and a model, and plans the posting.
package reviewjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pullgate/internal/finding"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review"
	"pullgate/internal/review/linter"
	"pullgate/internal/review/post"
	"pullgate/internal/review/report"
	"pullgate/internal/rules/ledger"
	"pullgate/internal/source"
)

// ErrSkipped is a pull request whose label turns its review off.
var ErrSkipped = errors.New("skipped the review")

// A SkipError is [ErrSkipped], with a result for a program that expects one.
type SkipError struct {
	Reviewed *Reviewed
	reason   string
}

// Error says why the review was skipped.
func (e *SkipError) Error() string { return ErrSkipped.Error() + ": " + e.reason }

// Unwrap returns [ErrSkipped].
func (e *SkipError) Unwrap() error { return ErrSkipped }

// Options are the flags of the review job.
type Options struct {
	Scope source.Scope
	ModelOptions
	// Answer is an agent's, which takes the model's place.
	Answer *Answer
	// Linters are other tools' results, which join the findings.
	Linters linter.Report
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

// Run reviews a change and, for a pull request, plans its posting. It writes
// nothing: see [apply.Plan].
func Run(ctx context.Context, loader *load.Loader, options Options) (reviewed *Reviewed, err error) {
	work, err := Start(ctx, loader, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, work.Close()) }()
	if options.Answer == nil {
		if work.Model, err = OpenModel(loader, options.ModelOptions, work.RepoKey); err != nil {
			return nil, err
		}
	}
	if options.Spent != nil {
		defer func() { options.Spent(work.Model.usage(review.Usage{})) }()
	}
	work.Model.precheck = work.postingCheck(ctx)
	posting := post.Options{Full: options.Full}
	result, err := work.JudgeToPost(ctx, &posting)
	if err != nil {
		return nil, err
	}
	return work.Propose(result, posting), nil
}

// Prepare returns the task for a coding agent: all bundles, or the one with a number.
func Prepare(ctx context.Context, loader *load.Loader, options Options, bundle int) (prepared *review.Prepared, err error) {
	work, err := Start(ctx, loader, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, work.Close()) }()
	return review.Prepare(ctx, work.Change, work.pipeline(), bundle)
}

// A Work is one change on its way through a review.
type Work struct {
	*source.Source
	options Options
	Model   OpenedModel
	Answer  *finding.Answer
	Prior   review.Prior
	// Unposted is why it cannot be told what earlier reviews said.
	Unposted error
}

// Start opens a scope, and reads its code and what earlier reviews said. The caller closes the work.
func Start(ctx context.Context, loader *load.Loader, options Options) (*Work, error) {
	work := &Work{options: options}
	if options.Answer != nil {
		answer, err := finding.ParseAnswer(options.Answer.Text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", options.Answer.Name, err)
		}
		work.Answer = &answer
	}
	var err error
	if work.Source, err = source.Open(ctx, loader, options.Scope); err != nil {
		return nil, err
	}
	if err := work.start(ctx); err != nil {
		return nil, errors.Join(err, work.Close())
	}
	return work, nil
}

func (w *Work) start(ctx context.Context) error {
	effective := *w.Policy
	language := cmp.Or(w.options.Language, effective.Review.Language)
	if refusal := effective.Refusal("review.language", effective.Review.Language, language); refusal != "" {
		w.Loader.Note(ctx, refusal)
	} else {
		effective.Review.Language = language
	}
	w.Policy = &effective
	if w.Pull == nil {
		return w.Load(ctx)
	}
	if labels, _ := w.Pull.Labels.Get(); labels.Has(effective.Review.SkipLabel) {
		return w.skip()
	}
	load.AddRoles(ctx, w.Forge, w.Pull, ledger.RolesNeeded(w.Pull, w.Policy)...)
	if w.Prior, w.Unposted = post.ReadPrior(w.Pull, w.Policy); w.Unposted != nil {
		w.Gap("Earlier findings could not be read, and may still be open: " + w.Unposted.Error())
	}
	if w.options.Full {
		w.Prior.Reviewed = nil
	}
	w.ReadCI(ctx)
	return w.Load(ctx)
}

func (w *Work) skip() error {
	reason := fmt.Sprintf("#%d has the label %s", w.Pull.Number, w.Policy.Review.SkipLabel)
	files, _ := w.Pull.Files.Get()
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return &SkipError{Reviewed: &Reviewed{Result: review.Disabled(w.Pull.Head.SHA, paths, reason), config: w.Policy.Review}, reason: reason}
}

func (w *Work) posts() bool {
	return w.Pull != nil && w.Pull.State == pr.Open && w.Policy.Review.PostToPR
}

// postingCheck returns the check to make before the model is paid, or nil if a person will read the result anyway.
func (w *Work) postingCheck(ctx context.Context) func() error {
	if !w.options.Unattended || w.options.DryRun || !w.posts() {
		return nil
	}
	return sync.OnceValue(func() error { return w.canPost(ctx) })
}

// canPost says why a review is not worth paying for, if nobody would see it.
func (w *Work) canPost(ctx context.Context) error {
	err := w.Unposted
	if err == nil {
		err = w.Forge.CanReview(ctx, w.Pull)
	}
	if err != nil {
		return fmt.Errorf("the model was not asked, as its review could not be posted (%w); to review without posting, use --dry-run", err)
	}
	return nil
}

func (w *Work) pipeline() review.Options {
	options := review.Options{
		Policy: w.Policy, Docs: w.options.Docs, Prior: w.Prior, Phrases: report.Phrases(), Linters: w.options.Linters,
		Model: w.Model.Client(), ModelOff: w.Model.Off, NoModel: w.Model.Unavailable,
		Answer: w.Answer, Strict: w.Answer != nil && w.options.Answer.Strict,
	}
	if w.Described != nil {
		options.Forge = w.Described.Dialect
	}
	if show := w.options.Progress; show != nil {
		options.Progress = func(doing string) {
			if usage := w.Model.usage(review.Usage{}); usage.Calls > 0 {
				doing += " · " + report.UsageLine(usage)
			}
			show(doing)
		}
	}
	return options
}

// Judge runs the pipeline within its time.
func (w *Work) Judge(ctx context.Context) (*review.Result, error) {
	timed, cancel := context.WithTimeout(ctx, cmp.Or(w.options.Timeout, DefaultTimeout))
	defer cancel()
	result, err := review.Run(timed, w.Change, w.pipeline())
	if err != nil {
		return nil, err
	}
	result.Usage = w.Model.usage(result.Usage)
	result.Gaps = append(result.Gaps, w.Gaps...)
	result.Complete = result.Complete && len(w.Gaps) == 0
	result.Notes = append(result.Notes, slices.DeleteFunc(slices.Clone(w.Notes), func(note string) bool { return slices.Contains(w.Gaps, note) })...)
	return result, nil
}

// JudgeToPost is Judge for a review that may approve. An approval must not rest on an earlier
// review's marker, so it then reads every file again. Both runs share one time limit.
func (w *Work) JudgeToPost(ctx context.Context, posting *post.Options) (*review.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(w.options.Timeout, DefaultTimeout))
	defer cancel()
	result, err := w.Judge(ctx)
	canLook := w.Answer != nil || w.Model.Meter != nil
	if err != nil || !canLook || !w.posts() || !post.NeedsFullReview(result, w.Pull, w.Policy, *posting) {
		return result, err
	}
	w.Prior.Reviewed, posting.Full = nil, true
	return w.Judge(ctx)
}

// Propose plans the posting of a result.
func (w *Work) Propose(result *review.Result, posting post.Options) *Reviewed {
	var err error
	reviewed := &Reviewed{Result: result, config: w.Policy.Review}
	switch {
	case w.posts():
		posting.Now = w.Loader.Now()
		if result.Plan, err = post.Plan(result, w.Pull, w.Policy, posting); err != nil {
			reviewed.Unposted = fmt.Errorf("the review was not posted: %w", err)
		}
		result.Plan.Rejudge = w.rejudge(result, posting)
	case w.Pull != nil && w.Pull.State != pr.Open:
		result.Notes = append(result.Notes, "Not posted: the pull request is no longer open.")
	case w.Pull != nil:
		result.Notes = append(result.Notes, "Not posted: postToPr is off.")
	}
	return reviewed
}
