package review

import (
	"context"
	"fmt"
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/render"
	"pullgate/internal/review/walkthrough"
	"pullgate/internal/rules/owners"
)

// addWalkthrough builds the guide for the person who approves the change.
func (r *run) addWalkthrough(ctx context.Context, outline finding.Outline) {
	files := slices.DeleteFunc(slices.Clone(r.change.Files), func(file diff.File) bool { return r.skipped[file.Path] })
	r.result.Outline = walkthrough.Clean(r.withEarlierOutline(outline), files, r.mask)
	in := walkthrough.Input{Files: files, Outline: r.result.Outline}
	if walkthrough.IsLarge(files) {
		in.Owners, in.Coverage = r.codeOwners(ctx), r.coverage(len(files))
	}
	r.result.Walkthrough = walkthrough.Build(in)
}

// withEarlierOutline keeps what the last review said of the files that were not read again.
func (r *run) withEarlierOutline(now finding.Outline) finding.Outline {
	if len(r.unchanged) == 0 {
		return now
	}
	// Files stay in their earlier groups, so that the order of reading is stable.
	earlier := r.Prior.Outline
	merged := finding.Outline{Groups: slices.Clone(earlier.Groups)}
	if len(r.unchanged) >= len(r.pending) {
		// The earlier summary saw more of the change than the new one did.
		merged.Summary, merged.Split = earlier.Summary, earlier.Split
	}
	merged.Add(now)
	for _, each := range earlier.Focus {
		if r.unchanged[each.Path] != "" {
			merged.Focus = append(merged.Focus, each)
		}
	}
	if len(r.pending) == 0 && len(r.unchanged) == len(r.Prior.Reviewed) {
		merged.Checked = append(merged.Checked, earlier.Checked...)
	}
	return merged
}

// codeOwners returns nil if the base has no such file, or it cannot be read.
func (r *run) codeOwners(ctx context.Context) *owners.File {
	for _, path := range owners.Paths(r.Forge) {
		if text, err := r.change.Base.Read(ctx, path); err == nil {
			return owners.Parse(text, r.Forge)
		}
	}
	return nil
}

// coverage says what this review read and ran.
func (r *run) coverage(files int) []string {
	const mostNamed = 4
	read := "No model read the code."
	if count := len(r.result.Reviewed); count == files {
		read = fmt.Sprintf("A model read all %s.", render.Count(files, "file"))
	} else if count > 0 {
		read = fmt.Sprintf("A model read %s of %s.", render.Number(count), render.Count(files, "file"))
	}
	if skipped := len(r.result.Skipped); skipped > 0 {
		read += fmt.Sprintf(" This guide leaves out %s, which the review names.", render.Count(skipped, "skipped file"))
	}
	facts := []string{read + " Rules looked for secrets, conflict markers, skipped tests and destructive migrations."}
	if tools := r.Linters.Tools; len(tools) > 0 {
		facts = append(facts, "Linters' results were included: "+render.List(tools, mostNamed)+".")
	}
	return facts
}
