// Package review finds what is wrong with a change.
//
// Code does all that code can: it masks secrets, chooses what is read, finds
// what needs no judgement, checks every quotation and remembers what was said.
// Judgement comes from a model ([Run]), or from a coding agent that reads what
// [Prepare] gives it and hands its answer to Run. Both go through the same checks.
//
// Whatever should have been looked at and was not is a gap in the [Result], and
// a result with a gap is never complete.
package review

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review/analyze"
	"pullgate/internal/review/brief"
	"pullgate/internal/review/linter"
)

// Options say who judges a change, and by which rules.
type Options struct {
	Policy *policy.Policy
	// Docs lifts the policy's non-code globs.
	Docs  bool
	Prior Prior
	// Forge says where CODEOWNERS is, and how it is written.
	Forge pr.Dialect
	// Linters are the results of other tools.
	Linters linter.Report
	// Model is nil when there is none, and ModelOff says that this is deliberate.
	Model    llm.Model
	ModelOff bool
	// NoModel says why a model that was wanted is not there.
	NoModel error
	// Answer is an agent's, and takes the model's place. Strict requires it to
	// name the diff and the files that it read.
	Answer *finding.Answer
	Strict bool
	// Phrases are the report's fixed phrases, to be translated.
	Phrases []string
	// Progress, if set, is told what is happening, one call at a time.
	Progress func(string)
}

// Run reviews a change. When the context's deadline passes it returns what it
// has, as an incomplete result; when the context is cancelled, an error.
func Run(ctx context.Context, change diff.Change, options Options) (*Result, error) {
	r := newRun(ctx, change, options)
	r.relocatePrior(ctx)
	analysed := append(r.analyse(ctx), r.lint(ctx)...)
	judged, err := r.judge(ctx)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	r.recordCoverage(judged)
	r.reopenUnread()
	untested, nowTested := r.assessCriteria(ctx, judged.Criteria)
	r.mergeWithPrior(append(finding.Merge(slices.Concat(analysed, judged.Findings)), untested...), slices.Concat(judged.Fixed, nowTested, r.obsoleteCriteriaFindings(), r.clearedByLinters()))
	r.addSuggestions(judged.Suggestions)
	r.addRemarks(ctx, judged.Remarks)
	r.explainCI(ctx, judged.Causes)
	r.addWalkthrough(ctx, judged.Outline)
	r.translate(judged.Translations)
	return r.finish(), nil
}

// A run is a review in progress. Its change has its secrets masked.
type run struct {
	Options
	change  diff.Change
	locator *finding.Locator
	mask    func(string) string
	secrets []finding.Finding
	// selected are the files that count, and pending those of them that no earlier review has judged.
	selected, pending []diff.File
	// unchanged holds the digests of the others.
	unchanged map[string]string
	// skipped says of each of the change's files whether it is left out on purpose.
	skipped map[string]bool
	// unread holds the paths in the result's Unread.
	unread map[string]bool
	// open and dismissed are the earlier findings, at their present lines.
	open, dismissed []finding.Finding
	result          *Result
}

// newRun masks the change and decides which of its files need judging.
func newRun(ctx context.Context, change diff.Change, options Options) *run {
	r := &run{Options: options, skipped: map[string]bool{}, unread: map[string]bool{}, unchanged: map[string]string{}}
	r.change, r.mask, r.secrets = analyze.Mask(ctx, change)
	r.prepareLogs()
	r.locator = finding.NewLocator(r.change)
	selection := brief.Select(r.change.Files, options.Policy, options.Docs)
	for i := 0; ctx.Err() != nil && i < len(selection.Unread); i++ {
		selection.Unread[i].Reason = "time ran out" // Masking did not finish.
	}
	r.selected = selection.Review
	r.result = &Result{
		Schema: Schema, Head: change.Commit, DiffID: change.ID(), Change: r.change,
		Skipped: omissions(selection.Skipped), Unread: []Omission{}, Notes: selection.Notes,
		Empty: len(selection.Review)+len(selection.Unread) == 0, criteriaBlock: options.Policy.Review.Decide,
	}
	for _, file := range r.change.Files {
		r.skipped[file.Path] = false
	}
	for _, file := range selection.Skipped {
		r.skipped[file.Path] = true
	}
	for _, file := range selection.Unread {
		r.markUnread(file)
	}
	for _, file := range r.selected {
		if digest := file.Digest(); options.Prior.Reviewed[file.Path] == digest {
			r.unchanged[file.Path] = digest
		} else {
			r.pending = append(r.pending, file)
		}
	}
	if r.criteriaNeedFullRead() {
		r.pending, r.unchanged = r.selected, map[string]string{}
	}
	if !options.ModelOff || options.Answer != nil {
		r.limitPending()
	}
	r.result.Reviewed = maps.Clone(r.unchanged)
	if same := len(r.unchanged); same > 0 {
		r.note("Not reviewed again: %s with no change since the last complete review.", render.Count(same, "file"))
	}
	if !options.Policy.Review.Documentation.Enabled {
		r.note("The documentation lens is off.")
	}
	return r
}

// maxJudgedSize is the most bytes of diff that go into briefs: about eight million tokens.
const maxJudgedSize = 32 << 20

// limitPending marks as unread the files that no model or agent could get to. Their briefs would only fill memory.
func (r *run) limitPending() {
	var kept []diff.File
	room := maxJudgedSize
	for _, file := range r.pending {
		if size := file.Size(); size <= room {
			kept, room = append(kept, file), room-size
		} else {
			r.markUnread(brief.Omission{Path: file.Path, Reason: fmt.Sprintf("a model is given at most %d MiB of a diff", maxJudgedSize>>20)})
		}
	}
	r.pending = kept
}

// analyse returns the findings that need no model.
func (r *run) analyse(ctx context.Context) []finding.Finding {
	findings, err := analyze.Run(ctx, r.change, r.selected, r.Policy.Review)
	if err != nil {
		r.gap("The checks that need no model did not finish: %v.", err)
	}
	for _, secret := range r.secrets {
		if !r.reportsSecretsIn(secret.Path) {
			r.note("%s seems to add a secret on line %d. It is masked, but is no finding, as the file is skipped.", secret.Path, secret.Line)
			r.result.SecretInSkippedFile = true
		} else {
			findings = append(findings, secret)
		}
	}
	return findings
}

// reportsSecretsIn reports whether a secret in a file is a finding. A review that
// decides reports them even in ignored files, as it could otherwise pass a leak.
func (r *run) reportsSecretsIn(path string) bool {
	return r.Policy.Review.Decide || r.isScanned(path)
}

// isScanned reports whether secrets and linters' results in a file count. The non-code globs
// only keep a file from the model.
func (r *run) isScanned(path string) bool {
	return !r.ignored(path) || !brief.Ignored(path, r.Policy, true)
}

// ignored reports whether a path, in the change or not, yields no findings.
func (r *run) ignored(path string) bool {
	if skipped, changed := r.skipped[path]; changed {
		return skipped
	}
	return brief.Ignored(path, r.Policy, r.Docs)
}

func (r *run) note(format string, values ...any) {
	r.result.Notes = append(r.result.Notes, fmt.Sprintf(format, values...))
}

func (r *run) gap(format string, values ...any) {
	r.result.Gaps = append(r.result.Gaps, fmt.Sprintf(format, values...))
}

func omissions(files []brief.Omission) []Omission {
	converted := make([]Omission, len(files))
	for i, file := range files {
		converted[i] = Omission(file)
	}
	return converted
}
