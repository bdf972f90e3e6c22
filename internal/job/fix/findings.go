package fixjob

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/fix"
	"pullgate/internal/plan"
	"pullgate/internal/render"
	"pullgate/internal/review/analyze"
)

// A findingList is what a repair starts from.
type findingList struct {
	items   []*fix.Item
	records []finding.Suggestion
	// named holds the findings by the ids that their file gave them, in lower case.
	named map[string]*fix.Item
	// notPicked are the blocking findings that were not picked.
	notPicked []finding.Finding
	// gaps are why there may be more findings.
	gaps, notes []string
}

func (f *repair) findings(ctx context.Context) (list findingList, err error) {
	masked, mask, _ := analyze.Mask(ctx, f.Change)
	switch {
	case f.Answer != nil:
		list = given(ctx, *f.Answer, masked, mask)
	case f.options.Threads:
		list, err = f.fromThreads(ctx, masked, mask)
	default:
		list, err = f.fromReview(ctx)
	}
	if err != nil || len(f.options.Only) == 0 {
		return list, err
	}
	return list.only(f.options.Only)
}

// only picks findings by id.
func (w findingList) only(wanted []string) (findingList, error) {
	var ids []string
	byName := map[string]*fix.Item{}
	for i, item := range w.items {
		ids = append(ids, item.ID)
		// F1, F2 and so on are the ids of `review --format findings`, unless the file uses them itself.
		if w.named["f1"] == nil && w.named[fmt.Sprint("f", i+1)] == nil {
			byName[fmt.Sprint("f", i+1)] = item
		}
		byName[item.Finding.ID] = item
	}
	maps.Copy(byName, w.named)
	var picked []*fix.Item
	for _, id := range wanted {
		if item := byName[strings.ToLower(strings.TrimSpace(id))]; item == nil {
			return w, fmt.Errorf("--only: there is no finding %s; the ids are %s", id, cmp.Or(render.List(ids, 20), "none"))
		} else if !slices.Contains(picked, item) {
			picked = append(picked, item)
		}
	}
	chosen := findingList{items: picked}
	for _, item := range w.items {
		if item.Severity.Blocking() && !slices.Contains(picked, item) {
			chosen.notPicked = append(chosen.notPicked, item.Finding)
		}
	}
	return chosen, nil
}

func itemsOf(findings []finding.Finding) []*fix.Item {
	items := make([]*fix.Item, len(findings))
	for i, each := range findings {
		items[i] = fix.NewItem(each)
	}
	return items
}

// given grounds a file's findings. One that is not in the code stays open: it may be about another commit.
func given(ctx context.Context, answer finding.Answer, change diff.Change, mask func(string) string) findingList {
	list := findingList{records: answer.Suggestions, named: map[string]*fix.Item{}}
	if answer.Incomplete {
		list.gaps = []string{"The findings are those of an incomplete review, so there may be more."}
	}
	var grounded []finding.Finding
	var lost []*fix.Item
	var ids []string
	locator := finding.NewLocator(change)
	for _, claim := range answer.Findings {
		claim.Quote, claim.Claim, claim.Failure, claim.Fix = mask(claim.Quote), mask(claim.Claim), mask(claim.Failure), mask(claim.Fix)
		found, err := locator.Ground(ctx, claim)
		if err == nil {
			grounded, ids = append(grounded, found), append(ids, claim.ID)
			continue
		}
		stated := finding.Finding{ID: plan.Digest(claim.Path, claim.Quote, claim.Claim)[:8], Severity: claim.Severity, Lens: claim.Lens, Path: claim.Path, Claim: claim.Claim}
		lost = append(lost, fix.NewItem(stated).Exclude("not tried: "+err.Error()))
		list.name(lost[len(lost)-1], claim.ID)
	}
	list.items = itemsOf(finding.Merge(slices.Clone(grounded)))
	for i, found := range grounded {
		at := slices.IndexFunc(list.items, func(item *fix.Item) bool {
			return item.Path == found.Path && item.Line == found.Line && item.Claim == found.Claim
		})
		if at < 0 { // It was merged into its twin.
			at = slices.IndexFunc(list.items, func(item *fix.Item) bool { return finding.Same(item.Finding, found) })
		}
		if at >= 0 {
			list.name(list.items[at], ids[i])
		}
	}
	list.items = append(list.items, lost...)
	return list
}

// name gives a finding the id that its file gave it, if that is a plain word and not taken.
func (w findingList) name(item *fix.Item, id string) {
	const longest = 64
	odd := func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsDigit(char) && !strings.ContainsRune("-_.", char)
	}
	if id == "" || len(id) > longest || strings.ContainsFunc(id, odd) || w.named[strings.ToLower(id)] != nil {
		return
	}
	if w.named[strings.ToLower(item.ID)] != item {
		item.ID = id
	}
	w.named[strings.ToLower(id)] = item
}

func (f *repair) fromReview(ctx context.Context) (findingList, error) {
	reviewed, err := f.Judge(ctx)
	if err != nil {
		return findingList{}, err
	}
	list := findingList{items: itemsOf(reviewed.Findings), records: reviewed.Documentation}
	if f.Model.Off {
		list.notes = []string{"No model looked for findings: give --findings, --threads or a model for more than the analysers see."}
	}
	for _, gap := range reviewed.Gaps {
		list.gaps = append(list.gaps, "The review was incomplete: "+gap)
	}
	return list, nil
}
