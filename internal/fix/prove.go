package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
	"pullgate/internal/rules/filekind"
)

// check runs the checks on a state, after an optional change to it.
func (r *run) check(ctx context.Context, tree string, prepare func() error) ([]CheckRun, error) {
	err := r.Workspace.Reset(ctx, tree)
	if err == nil && prepare != nil {
		err = prepare()
	}
	runs := make([]CheckRun, len(r.Checks))
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], err = r.Workspace.Check(ctx, r.Checks[i])
	}
	return runs, err
}

// An experiment finds out which repairs in a change the checks depend on.
type experiment struct {
	*run
	from, to string
	files    []diff.File
	// before and after are how the checks end in those two states.
	before, after []CheckRun
	attributions  map[*Item]attribution
}

// prove rejects a round that breaks a check, and otherwise returns its proofs.
func (a *attempt) prove(ctx context.Context) (proofs map[*Item]string, err error) {
	if len(a.Checks) == 0 {
		return map[*Item]string{}, nil
	}
	a.say("running the checks")
	if a.runs, err = a.check(ctx, a.tree, nil); err != nil {
		return nil, err
	}
	for i, each := range a.runs {
		if a.baseline[i].Passed && !each.Passed {
			return nil, &rejection{reason: fmt.Sprintf("it broke the check `%s`%s", each.Command, each.ending()), detail: each.Output}
		}
	}
	return experiment{run: a.run, from: a.Tree, to: a.tree, files: a.change.Files, before: a.baseline, after: a.runs, attributions: a.attributions}.proofs(ctx, a.items)
}

// proofs says, for each finding whose repair a check depends on, which check that is.
func (t experiment) proofs(ctx context.Context, items []*Item) (proofs map[*Item]string, err error) {
	proofs = map[*Item]string{}
	if t.firstNowPassing() < 0 && !slices.ContainsFunc(t.files, addsTest) {
		return proofs, nil
	}
	for _, item := range items {
		if proofs[item], err = t.proof(ctx, item); err != nil {
			return nil, err
		}
	}
	return proofs, nil
}

// firstNowPassing returns the first check that failed and now passes, or -1.
func (t experiment) firstNowPassing() int {
	for i, each := range t.after {
		if each.Passed && !t.before[i].Passed {
			return i
		}
	}
	return -1
}

func addsTest(file diff.File) bool {
	return filekind.IsTest(file.Path) && len(file.Added()) > 0 || len(inlineTests(file)) > 0
}

func inlineTests(file diff.File) []diff.Hunk {
	return slices.DeleteFunc(piecesOf(file), func(piece diff.Hunk) bool { return !filekind.AddsInlineTest(file.Path, textOf(piece, diff.Add)) })
}

// repairOf returns the pieces to take out. A new file stays, since any test of
// it would fail without it, whatever became of the finding.
func (t experiment) repairOf(item *Item) map[string][]diff.Hunk {
	repair := map[string][]diff.Hunk{}
	for _, file := range t.files {
		pieces := slices.DeleteFunc(slices.Clone(t.attributions[item].own[file.Path]), func(piece diff.Hunk) bool {
			return filekind.AddsInlineTest(file.Path, textOf(piece, diff.Add))
		})
		if file.Change == pr.Modified && !file.Decoded && len(pieces) > 0 {
			repair[file.Path] = pieces
		}
	}
	return repair
}

// proof takes one finding's repair back out, leaves the tests in, and looks for
// a check that then fails.
func (t experiment) proof(ctx context.Context, item *Item) (string, error) {
	const proved = "`%s` fails without the repair, and passes with it"
	repair := t.repairOf(item)
	if len(repair) == 0 {
		// A file that was missing is proved by the tests that were already there.
		if at := t.firstNowPassing(); at >= 0 && len(t.attributions) == 1 && len(t.attributions[item].own) > 0 && !slices.ContainsFunc(t.files, addsTest) {
			return fmt.Sprintf(proved, t.Checks[at]), nil
		}
		return "", nil
	}
	t.say("running the checks without the repair of " + item.ID)
	without, err := t.check(ctx, t.to, func() error { return t.undo(ctx, repair) })
	var control []CheckRun
	for i := 0; i < len(without) && err == nil; i++ {
		if without[i].Passed || !t.after[i].Passed {
			continue
		}
		doubtful := t.before[i].Passed && t.leavesCode(repair)
		if doubtful && control == nil {
			control, err = t.control(ctx, repair)
		}
		if err == nil && (!doubtful || control[i].Passed) {
			return fmt.Sprintf(proved, t.Checks[i]), nil
		}
	}
	return "", err
}

// leavesCode reports whether more than tests and documents differ once a repair is taken out.
func (t experiment) leavesCode(repair map[string][]diff.Hunk) bool {
	return len(t.attributions) > 1 || slices.ContainsFunc(t.files, func(file diff.File) bool {
		return !filekind.IsTest(file.Path) && !filekind.IsDoc(file.Path) && len(repair[file.Path])+len(inlineTests(file)) < max(len(piecesOf(file)), 1)
	})
}

// control runs the old tests on the code without one repair. If they fail too, the rest of the
// change may not even build, and a failing new test proves nothing.
func (t experiment) control(ctx context.Context, repair map[string][]diff.Hunk) ([]CheckRun, error) {
	return t.check(ctx, t.to, func() error {
		for _, file := range t.files {
			var err error
			switch {
			case filekind.IsTest(file.Path) && file.Change == pr.Added:
				err = t.Workspace.Remove(file.Path)
			case file.Change != pr.Modified || file.Decoded:
			case filekind.IsTest(file.Path):
				err = t.undo(ctx, map[string][]diff.Hunk{file.Path: piecesOf(file)})
			default:
				err = t.undo(ctx, map[string][]diff.Hunk{file.Path: slices.Concat(repair[file.Path], inlineTests(file))})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// undo takes pieces back out of the workspace's files.
func (t experiment) undo(ctx context.Context, pieces map[string][]diff.Hunk) error {
	for path, each := range pieces {
		original, originalErr := t.Workspace.Read(ctx, t.from, path)
		repaired, repairedErr := t.Workspace.Read(ctx, t.to, path)
		if err := cmp.Or(originalErr, repairedErr); err != nil {
			return err
		}
		if err := t.Workspace.Write(path, withoutHunks(original, repaired, each)); err != nil {
			return err
		}
	}
	return nil
}

// regradeWaiting judges again the repairs that were made while a check still failed,
// once a later round has put that check right.
func (r *run) regradeWaiting(ctx context.Context) error {
	waiting := filter(r.Findings, func(item *Item) bool { return item.waiting != nil })
	if len(waiting) == 0 || slices.ContainsFunc(r.baseline, func(each CheckRun) bool { return !each.Passed }) {
		return nil
	}
	change, err := r.Workspace.Compare(ctx, r.Start, r.Tree)
	if err != nil {
		return err
	}
	frozen := filter(r.Findings, func(item *Item) bool { return !item.Introduced && item.Repaired() })
	for _, item := range frozen {
		item.Finding = item.stated // The change starts where the finding was.
	}
	whole := experiment{run: r, from: r.Start, to: r.Tree, files: change.Files, before: r.first, after: r.baseline, attributions: attribute(change.Files, frozen)}
	proofs, err := whole.proofs(ctx, waiting)
	for _, item := range waiting {
		item.Outcome, item.Note = grade(proofs[item], r.baseline, *item.waiting)
	}
	return err
}
