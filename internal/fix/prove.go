package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
	"pullgate/internal/rules/filekind"
)

// check runs the checks on a state, after an optional change to it.
func (r *run) check(ctx context.Context, tree string, prepare func() error) ([]Run, error) {
	err := r.Workshop.Reset(ctx, tree)
	if err == nil && prepare != nil {
		err = prepare()
	}
	runs := make([]Run, len(r.Checks))
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], err = r.Workshop.Check(ctx, r.Checks[i])
	}
	return runs, err
}

// prove rejects a round that breaks a check. For each finding whose repair a
// check depends on, it returns a sentence that says so.
func (a *attempt) prove(ctx context.Context) (map[*Item]string, error) {
	if len(a.Checks) == 0 {
		return nil, nil
	}
	a.say("running the checks")
	var err error
	if a.runs, err = a.check(ctx, a.tree, nil); err != nil {
		return nil, err
	}
	cured := false
	for i, each := range a.runs {
		if a.baseline[i].Passed && !each.Passed {
			return nil, &rejection{reason: fmt.Sprintf("it broke the check `%s`", each.Command), detail: each.Output}
		}
		cured = cured || each.Passed && !a.baseline[i].Passed
	}
	proofs := map[*Item]string{}
	if !cured && !slices.ContainsFunc(a.change.Files, addsTest) {
		return proofs, nil
	}
	for _, item := range a.items {
		if proofs[item], err = a.proveOne(ctx, item); err != nil {
			return nil, err
		}
	}
	return proofs, nil
}

func addsTest(file diff.File) bool {
	return filekind.IsTest(file.Path) && len(file.Added()) > 0 || slices.ContainsFunc(file.Hunks, func(hunk diff.Hunk) bool { return isInlineTest(file.Path, hunk) })
}

func isInlineTest(path string, hunk diff.Hunk) bool {
	var added []string
	for _, line := range (diff.File{Hunks: []diff.Hunk{hunk}}).Added() {
		added = append(added, line.Text)
	}
	return filekind.AddsInlineTest(path, added)
}

// proveOne takes one finding's repair back out, leaves the tests in, and looks
// for a check that then fails.
func (a *attempt) proveOne(ctx context.Context, item *Item) (string, error) {
	var repair []diff.File
	for _, file := range a.shares[item] {
		file.Hunks = slices.DeleteFunc(slices.Clone(file.Hunks), func(hunk diff.Hunk) bool { return isInlineTest(file.Path, hunk) })
		// Any test fails without a whole file, which proves nothing of the finding.
		if file.Change == pr.Modified && len(file.Hunks) > 0 && (file.Path == item.Finding.Path || !filekind.IsTest(file.Path)) {
			repair = append(repair, file)
		}
	}
	if len(repair) == 0 {
		return "", nil
	}
	a.say("running the checks without the repair of " + item.ID)
	without, err := a.check(ctx, a.tree, func() error { return a.undo(ctx, repair) })
	if err != nil {
		return "", err
	}
	for i, each := range without {
		if !each.Passed && a.runs[i].Passed {
			return fmt.Sprintf("`%s` fails without the repair, and passes with it", each.Command), nil
		}
	}
	return "", nil
}

// undo takes hunks back out of the workshop's files. It goes by their line
// numbers alone, since their text is masked.
func (a *attempt) undo(ctx context.Context, files []diff.File) error {
	for _, file := range files {
		original, originalErr := a.Workshop.Read(ctx, a.Tree, file.Path)
		repaired, repairedErr := a.Workshop.Read(ctx, a.tree, file.Path)
		if err := cmp.Or(originalErr, repairedErr); err != nil {
			return err
		}
		if err := a.Workshop.Write(file.Path, withoutHunks(original, repaired, file.Hunks)); err != nil {
			return err
		}
	}
	return nil
}

// withoutHunks returns the repaired text with the original's lines wherever one of the hunks is.
func withoutHunks(original, repaired string, hunks []diff.Hunk) string {
	before, after := strings.SplitAfter(original, "\n"), strings.SplitAfter(repaired, "\n")
	var text strings.Builder
	next := 0
	for _, hunk := range hunks {
		for _, line := range hunk.Lines {
			if line.Op != diff.Remove {
				text.WriteString(strings.Join(after[next:line.New-1], ""))
				next = line.New
			} else if start := hunk.NewStart - 1; next < start {
				text.WriteString(strings.Join(after[next:start], ""))
				next = start
			}
			if line.Op != diff.Add {
				text.WriteString(before[line.Old-1])
			}
		}
	}
	return text.String() + strings.Join(after[next:], "")
}
