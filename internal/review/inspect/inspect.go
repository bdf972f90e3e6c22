// Package inspect has a model judge a change.
//
// One pass finds defects in a bundle. Its claims are grounded in the code, and
// a second pass, which sees the same code and none of the first one's
// reasoning, tries to refute them. Bundles are taken riskiest first, and each is
// verified before its worker takes another, so a budget that runs out leaves
// whole, verified bundles behind and loses the least risky.
//
// No failure of the model is an error here. It is part of the [Outcome], which
// says what was left unread or unverified.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/policy"
	"pullgate/internal/render"
	"pullgate/internal/review/brief"
)

// workers is how many conversations go on at once.
const workers = 8

// A Task is a change to judge. Its secrets are already masked.
type Task struct {
	Model  llm.Model
	Change diff.Change
	Brief  brief.Brief
	Config policy.Review
	// Open and Dismissed are earlier findings, which are not to be raised again.
	Open, Dismissed []finding.Finding
	// Recheck are the open findings that may have been fixed.
	Recheck []finding.Finding
	// EarlierCriteria are an earlier review's, which saw the files that the brief leaves out.
	EarlierCriteria []finding.Criterion
	// Phrases are translated unless the language is English.
	Phrases []string
	// Ground turns a claim into a finding, or says why not. It must be safe for concurrent use.
	Ground func(context.Context, finding.Claim) (finding.Finding, error)
	// Progress may be nil. It gets one call at a time.
	Progress func(string)
}

// An Outcome is what came of a task.
type Outcome struct {
	Findings    []finding.Finding
	Dropped     []finding.Dropped
	Suggestions []finding.Suggestion
	Criteria    []finding.Criterion
	// Outline, Remarks and Causes are as the model gave them.
	Outline finding.Outline
	Remarks []finding.Remark
	Causes  []finding.Cause
	// Fixed holds the ids of the rechecked findings that were refuted.
	Fixed        []string
	Translations map[string]string
	// Unread are the files that were not judged, and Gaps whatever else was left undone.
	Unread []brief.Omission
	Gaps   []string
}

func (o *Outcome) add(other Outcome) {
	o.Findings = append(o.Findings, other.Findings...)
	o.Dropped = append(o.Dropped, other.Dropped...)
	o.Suggestions = append(o.Suggestions, other.Suggestions...)
	o.Outline.Add(other.Outline)
	o.Remarks = append(o.Remarks, other.Remarks...)
	o.Causes = append(o.Causes, other.Causes...)
	o.Criteria = append(o.Criteria, other.Criteria...)
	o.Fixed = append(o.Fixed, other.Fixed...)
	o.Unread = append(o.Unread, other.Unread...)
	o.Gaps = append(o.Gaps, other.Gaps...)
	if other.Translations != nil {
		o.Translations = other.Translations
	}
}

// An inspector runs one pass.
type inspector struct {
	Task
	progress *sync.Mutex
	// admitted lets the next pass start.
	admitted func()
	// deadline is zero if the review has no time limit.
	started, deadline time.Time
	// toolState identifies the tree that the tools read.
	toolState func() string
}

func newInspector(ctx context.Context, task Task) *inspector {
	in := &inspector{Task: task, progress: new(sync.Mutex), admitted: func() {}, started: time.Now()}
	in.deadline, _ = ctx.Deadline()
	in.toolState = sync.OnceValue(func() string { return task.Change.Commit + " " + task.Change.ID() })
	return in
}

// Run makes all passes over a brief that has at least one bundle. The order of
// the outcome does not depend on which of them ends first.
func Run(ctx context.Context, task Task) Outcome {
	in := newInspector(ctx, task)
	var passes []func(*inspector, context.Context) Outcome
	for index := range task.Brief.Bundles {
		passes = append(passes, func(in *inspector, ctx context.Context) Outcome { return in.review(ctx, index) })
	}
	// These come right after the riskiest bundle, since a large change would leave nothing for them.
	passes = slices.Insert(passes, 1, (*inspector).judgeCriteria, (*inspector).translate)
	passes = append(passes, (*inspector).recheck)

	outcomes := make([]Outcome, len(passes))
	var group errgroup.Group
	group.SetLimit(workers)
	for i, pass := range passes {
		// The next pass waits until the budget has admitted this one, so that they start in order.
		admitted := make(chan struct{})
		own := *in
		own.admitted = sync.OnceFunc(func() { close(admitted) })
		group.Go(func() error {
			defer own.admitted()
			outcomes[i] = pass(&own, ctx)
			return nil
		})
		<-admitted
	}
	_ = group.Wait() // A pass has no error, only an outcome.
	var all Outcome
	for _, outcome := range outcomes {
		all.add(outcome)
	}
	return all
}

// review finds, grounds and verifies the defects of one bundle.
func (in *inspector) review(ctx context.Context, index int) Outcome {
	bundle := in.Brief.Bundles[index]
	in.report("Reading bundle %d of %d (%s)", index+1, len(in.Brief.Bundles), render.Count(len(bundle.Paths), "file"))
	f := in.promptData()
	f.Raised = list(slices.DeleteFunc(slices.Concat(in.Open, in.Dismissed), func(each finding.Finding) bool {
		return !slices.Contains(bundle.Paths, each.Path)
	}))
	q := question{pass: "find", promptData: f, code: bundle.Text, maxTokens: findTokens}
	answer, err := ask(ctx, in, q, finding.ParseAnswer, func(answer finding.Answer) bool {
		return !slices.ContainsFunc(bundle.Paths, func(path string) bool { return leftUnread(answer, path) })
	})
	outcome := Outcome{Suggestions: answer.Suggestions, Outline: answer.Outline, Remarks: answer.Remarks, Causes: answer.Causes}
	for _, path := range bundle.Paths {
		if err != nil {
			outcome.Unread = append(outcome.Unread, brief.Omission{Path: path, Reason: explain(err)})
		} else if leftUnread(answer, path) {
			outcome.Unread = append(outcome.Unread, brief.Omission{Path: path, Reason: "the model says that it did not read it"})
		}
	}
	var grounded []finding.Finding
	for _, claim := range answer.Findings {
		found, err := in.Ground(ctx, claim)
		if err == nil {
			grounded = append(grounded, found)
			continue
		}
		outcome.Dropped = append(outcome.Dropped, claim.Drop(err.Error()))
		if errors.Is(err, finding.ErrUnreadable) {
			outcome.Gaps = append(outcome.Gaps, fmt.Sprintf("A claim about %s could not be checked: %v.", claim.Path, err))
		}
	}
	outcome.add(in.verify(ctx, bundle.Text, finding.Merge(grounded)))
	return outcome
}

func leftUnread(answer finding.Answer, path string) bool {
	return answer.Read != nil && !slices.Contains(*answer.Read, path)
}

func (in *inspector) report(format string, values ...any) {
	if in.Progress == nil {
		return
	}
	in.progress.Lock()
	defer in.progress.Unlock()
	in.Progress(fmt.Sprintf(format, values...))
}

// explain says why a question got no answer.
func explain(err error) string {
	switch {
	case errors.Is(err, llm.ErrBudget):
		return llm.ErrBudget.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return "time ran out"
	}
	return err.Error()
}
