package brief

import (
	"fmt"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/render"
	"pullgate/internal/rules/filekind"
)

// A Selection puts each file of a change in one of three lists.
type Selection struct {
	Review []diff.File
	// Skipped files are left out on purpose. Unread ones should be reviewed and cannot be.
	Skipped, Unread []Omission
	Notes           []string
}

// An Omission is a file that is not reviewed.
type Omission struct {
	Path, Reason string
}

// Select decides which files are reviewed. It uses names and settings only, because the author
// controls a file's content. With docs set, the non-code globs do not apply.
func Select(files []diff.File, config *policy.Policy, docs bool) Selection {
	var selection Selection
	var rescued []string
	for _, file := range files {
		reason, ignored := exclusion(file.Path, config, docs)
		if ignored && file.OldPath != "" {
			// Otherwise moving a file would hide what is done to it.
			ignored = Ignored(file.OldPath, config, docs)
		}
		switch {
		case ignored:
			selection.Skipped = append(selection.Skipped, Omission{file.Path, reason})
			continue
		case file.Binary && mustBeText(file.Path):
			selection.Unread = append(selection.Unread, Omission{file.Path, "it is named as code, but its content is binary"})
		case file.Binary:
			selection.Skipped = append(selection.Skipped, Omission{file.Path, "binary file"})
			continue
		case file.Unread:
			selection.Unread = append(selection.Unread, Omission{file.Path, "its patch was withheld"})
		default:
			selection.Review = append(selection.Review, file)
		}
		if reason != "" {
			rescued = append(rescued, fmt.Sprintf("%s (%s)", file.Path, reason))
		}
	}
	if len(rescued) > 0 {
		selection.Notes = []string{"Not skipped, because settings never hide migrations, auth code, CI workflows or a file moved out of sight: " +
			render.List(rescued, mostNamed) + "."}
	}
	return selection
}

// Ignored reports whether a path is left out of reviews, and so yields no findings.
func Ignored(path string, config *policy.Policy, docs bool) bool {
	_, ignored := exclusion(path, config, docs)
	return ignored
}

// exclusion returns the reason to skip a path, if there is one, and whether it is skipped.
// Protected paths are reviewed despite a reason.
func exclusion(path string, config *policy.Policy, docs bool) (reason string, skipped bool) {
	kind := filekind.Of(path, config.Files)
	switch ignore, nonCode := matching(config.Review.IgnorePaths, path), matching(config.Review.NonCode, path); {
	case kind == filekind.Lock || kind == filekind.Vendored:
		// Their names are other projects', and say nothing of this one's risks.
		return kind.String() + " file", true
	case ignore != "":
		reason = "matches the ignored path " + ignore
	case kind.Mechanical():
		reason = kind.String() + " file"
	case nonCode != "" && !docs:
		reason = "matches " + nonCode + ", which is reviewed only with --docs"
	default:
		return "", false
	}
	return reason, !filekind.RiskOf(path).Protected()
}

func matching(globs []string, path string) string {
	for _, glob := range globs {
		if policy.Matches(glob, path) {
			return glob
		}
	}
	return ""
}

// mustBeText reports whether a file holds code that runs. One NUL byte must not hide such a
// file as binary.
func mustBeText(path string) bool {
	risk := filekind.RiskOf(path)
	return filekind.IsSource(path) || risk == filekind.Workflow || risk == filekind.Migration && language(path) == ".sql"
}
