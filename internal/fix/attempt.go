package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/llm"
)

// An attempt is one round's try at the findings that are due.
type attempt struct {
	*run
	items    []*Item
	repairer Repairer
	declined map[string]string
	// tree is the state that the repairer left, and change its difference from the kept one.
	tree         string
	change       diff.Change
	runs         []CheckRun
	attributions map[*Item]attribution
}

// make goes through a round's four steps, and keeps the change if it got anywhere.
func (a *attempt) make(ctx context.Context) error {
	if err := a.repair(ctx); err != nil {
		return err
	}
	if a.tree == a.Tree {
		if a.noteDeclined() == 0 {
			a.Stopped = NoProgress
		}
		return nil
	}
	if err := a.checkLimits(ctx); err != nil {
		return err
	}
	a.attributions = attribute(a.change.Files, filter(a.items, func(item *Item) bool { return a.declined[item.ID] == "" }))
	proofs, err := a.prove(ctx)
	if err != nil {
		return err
	}
	a.say("reviewing the repair")
	assessment, err := a.Review(ctx, a.Tree, a.tree, findingsOf(a.items))
	if err != nil {
		return err
	}
	return a.recordOutcomes(ctx, proofs, assessment)
}

func findingsOf(items []*Item) []finding.Finding {
	findings := make([]finding.Finding, len(items))
	for i, item := range items {
		findings[i] = item.Finding
	}
	return findings
}

func (a *attempt) repair(ctx context.Context) (err error) {
	a.say("repairing")
	if err := a.Workspace.Reset(ctx, a.Tree); err != nil {
		return err
	}
	task, err := a.task(ctx)
	if err != nil {
		return err
	}
	a.declined, err = a.repairer(ctx, task)
	if ctx.Err() != nil || errors.Is(err, llm.ErrBudget) || errors.Is(err, llm.ErrSpendLimit) || errors.Is(err, llm.ErrKeyRejected) || errors.Is(err, ErrNoRepairer) {
		return err
	} else if err != nil {
		return reject("%v", err)
	}
	if a.tree, err = a.Workspace.Record(ctx); errors.Is(err, ErrTampered) {
		return reject("%v", err)
	} else if err != nil {
		return err
	}
	a.change, err = a.Workspace.Compare(ctx, a.Tree, a.tree)
	return err
}

// ErrNoRepairer is a [Repairer] that cannot start, so that no round would do better.
var ErrNoRepairer = errors.New("the agent cannot be run")

func (a *attempt) noteDeclined() (count int) {
	for _, item := range a.items {
		if reason := a.declined[item.ID]; reason != "" && item.Outcome == Open {
			item.Outcome, item.Note = Declined, reason
			count++
		}
	}
	return count
}

// recordOutcomes gives each finding its outcome. A change that repaired nothing is not kept.
func (a *attempt) recordOutcomes(ctx context.Context, proofs map[*Item]string, assessment Assessment) error {
	repaired := 0
	for _, item := range a.items {
		if item.Outcome, item.Note = a.outcome(item, proofs[item], assessment); item.Repaired() {
			repaired++
		}
	}
	if declined := a.noteDeclined(); repaired == 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("Round %d was discarded: it repaired nothing.", a.Rounds))
		if declined == 0 {
			a.Stopped = NoProgress
		}
		return nil
	}
	a.Tree, a.baseline, a.Records = a.tree, a.runs, nil
	locator := finding.NewLocator(a.change)
	for _, item := range a.due() {
		if moved, found, err := locator.Relocate(ctx, item.Finding); err == nil && found {
			item.Finding = moved
		}
	}
	for _, found := range assessment.New {
		if found.Severity.Blocking() && touches(a.change.Files, found) && !slices.ContainsFunc(a.Findings, func(item *Item) bool { return item.Finding.ID == found.ID && !item.Repaired() }) {
			item := NewItem(found)
			item.Introduced, item.Note = true, fmt.Sprintf("brought in by round %d", a.Rounds)
			a.Findings = append(a.Findings, item)
		}
	}
	return nil
}

func (a *attempt) outcome(item *Item, proof string, assessment Assessment) (Outcome, string) {
	gone, changed := slices.Contains(assessment.Gone, item.Finding.ID), a.attributions[item].changed
	switch {
	case proof != "":
	case assessment.Judged && !gone && changed:
		return Open, "the second review still finds it after the attempt"
	case !changed && (!assessment.Judged || !gone || a.declined[item.ID] != ""):
		return Open, notRepaired
	case slices.ContainsFunc(a.runs, func(each CheckRun) bool { return !each.Passed }):
		item.waiting = &assessment
	}
	return grade(proof, a.runs, assessment)
}

// grade says how much has been shown of a repair.
func grade(proof string, runs []CheckRun, assessment Assessment) (Outcome, string) {
	failing := slices.IndexFunc(runs, func(each CheckRun) bool { return !each.Passed })
	switch {
	case proof != "":
		return Proved, proof
	case len(runs) == 0:
		return Unverified, "changed, but there are no checks to run: give --check, or set review.local_checks"
	case failing >= 0:
		return Unverified, fmt.Sprintf("changed, but `%s` fails%s, as it did before", runs[failing].Command, runs[failing].ending())
	case assessment.Gap != "":
		return Unverified, "the checks pass, but the second review was incomplete: " + assessment.Gap
	case !assessment.Judged:
		return Unverified, "the checks pass, but no test shows the repair and no model has reviewed it"
	}
	return Fixed, "the checks pass, and the second review agrees"
}

// touches reports whether a finding is on code that a change added or removed.
func touches(files []diff.File, found finding.Finding) bool {
	return slices.ContainsFunc(files, func(file diff.File) bool {
		return file.Path == found.Path && (found.Removed || slices.ContainsFunc(file.Added(), func(line diff.Line) bool {
			return line.New >= found.Line && line.New <= found.LastLine()
		}))
	})
}
