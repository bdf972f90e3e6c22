// Package walkthrough builds a guide to a change for the person who must approve it.
//
// Code supplies the facts: sizes, risks, owners, and groups by folder. A model's
// [finding.Outline] adds what the change means, and may group the files by purpose.
// Whatever the model says, every file is in exactly one group.
package walkthrough

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/render"
	"pullgate/internal/rules/owners"
)

// These keep a walkthrough to one screen.
const (
	maxGroups       = 8
	maxFocus        = 4
	maxChecked      = 3
	maxSplit        = 4
	maxSummaryBytes = 600
	maxNoteBytes    = 280
	maxTitleBytes   = 80
)

// A Walkthrough is a guide to one change. A small change has only a summary and its
// size. Its JSON is a stable format, and its lists are never nil.
type Walkthrough struct {
	Summary string `json:"summary"`
	Files   int    `json:"files"`
	Size
	// Groups are in the order in which to read them.
	Groups []Group         `json:"groups"`
	Focus  []finding.Focus `json:"focus"`
	// Checked says what the review covered.
	Checked []string `json:"checked"`
	// Split names the unrelated changes that this one holds, if it holds several.
	Split []string `json:"split"`
}

// A Group is files that are best read together. Its paths start with the most important.
type Group struct {
	finding.Group
	Size
	// Risk is the greatest among its files: "migration", "auth", "CI workflow", "data or money", or "".
	Risk   string   `json:"risk"`
	Owners []string `json:"owners"`
}

// Size counts changed lines.
type Size struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

func (s Size) String() string {
	return "+" + render.Number(s.Added) + " −" + render.Number(s.Removed)
}

// Input is what a walkthrough is made from.
type Input struct {
	// Files are those under review, without the skipped ones.
	Files []diff.File
	// Outline has been through [Clean]. It is zero without a model.
	Outline finding.Outline
	// Owners may be nil.
	Owners *owners.File
	// Coverage says what the review read and ran.
	Coverage []string
}

// IsLarge reports whether a change needs more than a sentence.
func IsLarge(files []diff.File) bool {
	const manyFiles, severalFiles, manyLines = 8, 3, 300
	return len(files) >= manyFiles || len(files) >= severalFiles && measure(files).lines() >= manyLines
}

// Build returns a change's walkthrough.
func Build(in Input) Walkthrough {
	files := measure(in.Files)
	guide := Walkthrough{
		Summary: in.Outline.Summary, Files: len(files), Size: files.size(),
		Groups: []Group{}, Focus: []finding.Focus{}, Checked: []string{}, Split: append([]string{}, in.Outline.Split...),
	}
	if guide.Summary == "" && len(files) > 0 {
		guide.Summary = fmt.Sprintf("The change is %s lines in %s.", guide.Size, files.describe())
	}
	if !IsLarge(in.Files) {
		return guide
	}
	for _, each := range group(files, in.Outline.Groups) {
		guide.Groups = append(guide.Groups, each.finish(in.Owners))
	}
	guide.Focus = focus(files, in.Outline.Focus)
	guide.Checked = append(append(guide.Checked, in.Coverage...), in.Outline.Checked...)
	return guide
}

// Clean keeps what an outline says about the given files, masks it, and cuts it to one screen.
func Clean(outline finding.Outline, files []diff.File, mask func(string) string) finding.Outline {
	text := func(text string, bytes int) string { return render.Shorten(render.Line(mask(text)), bytes) }
	texts := func(all []string, most int) (kept []string) {
		for _, each := range all {
			if each = text(each, maxNoteBytes); each != "" && len(kept) < most && !slices.Contains(kept, each) {
				kept = append(kept, each)
			}
		}
		return kept
	}
	clean := finding.Outline{Summary: text(outline.Summary, maxSummaryBytes), Checked: texts(outline.Checked, maxChecked)}
	if split := texts(outline.Split, maxSplit); len(split) > 1 {
		clean.Split = split
	}
	changed := map[string]bool{}
	for _, file := range files {
		changed[file.Path] = true
	}
	for _, each := range outline.Focus {
		repeated := slices.ContainsFunc(clean.Focus, func(kept finding.Focus) bool { return kept.Path == each.Path })
		if each.Why = text(each.Why, maxNoteBytes); changed[each.Path] && each.Why != "" && !repeated && len(clean.Focus) < maxFocus {
			clean.Focus = append(clean.Focus, each)
		}
	}
	for _, each := range outline.Groups {
		clean.Groups = addGroup(clean.Groups, finding.Group{Title: text(each.Title, maxTitleBytes), Note: text(each.Note, maxNoteBytes), Paths: each.Paths}, changed)
	}
	return clean
}

// addGroup gives a group those of its paths that are still free, and joins it to one with the same title.
// One place is left for the files that the model did not group.
func addGroup(groups []finding.Group, next finding.Group, free map[string]bool) []finding.Group {
	at := slices.IndexFunc(groups, func(other finding.Group) bool { return strings.EqualFold(other.Title, next.Title) })
	if next.Title == "" || at < 0 && len(groups) >= maxGroups-1 {
		return groups
	}
	var paths []string
	for _, path := range next.Paths {
		if free[path] {
			paths, free[path] = append(paths, path), false
		}
	}
	if at >= 0 {
		groups[at].Paths, groups[at].Note = append(groups[at].Paths, paths...), cmp.Or(groups[at].Note, next.Note)
	} else if next.Paths = paths; len(paths) > 0 {
		groups = append(groups, next)
	}
	return groups
}
