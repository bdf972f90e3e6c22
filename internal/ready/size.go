package ready

import (
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/filekind"
)

// size warns of a change too large to review well. Only what people wrote counts.
func (in *input) size() Signal {
	changed, err := in.pull.Files.Get()
	var lines, files int
	var leftOut []Item
	for _, file := range changed {
		if kind := filekind.OfChange(file, in.policy.Files); kind.Mechanical() {
			leftOut = append(leftOut, Item{Name: file.Path, Detail: kind.String() + " file, not counted"})
		} else {
			lines += file.Additions + file.Deletions
			files++
		}
	}
	measure := render.Count(lines, "line") + " in " + render.Count(files, "file")
	if err != nil {
		measure = "at least " + measure
	}
	if len(leftOut) > 0 {
		measure += ", leaving out " + render.Count(len(leftOut), "lock, generated or vendored file")
	}

	limit := in.policy.Ready.Size
	switch {
	case lines > limit.LargeLines || files > limit.LargeFiles:
		// Unread files could only add to this, so they change nothing.
		return advise("Size: very large, %s", measure).with(leftOut...).next(in.step(Author, "Split it: this is too much to review well", pr.ViewFiles))
	case err != nil:
		return in.unknownOf("Size", err)
	case lines >= limit.Lines || files >= limit.Files:
		return advise("Size: large, %s", measure).with(leftOut...).next(in.step(Author, "Check that it is one change, and split it if not", pr.ViewFiles))
	}
	return pass("Size: %s", measure).with(leftOut...)
}
