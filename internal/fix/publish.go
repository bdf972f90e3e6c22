package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

const (
	markerJob      = "fix"
	maxSuggestions = 30
)

// CommitMessage describes the kept changes.
func (r *Result) CommitMessage(number int, names policy.Severities) string {
	// A claim and a path are someone else's text: they may not mention anyone, close an issue or switch CI off.
	inert := strings.NewReplacer("@", "@ ", "#", "# ", "[", "(", "]", ")", "://", ": //")
	var message strings.Builder
	fmt.Fprintf(&message, "fix: resolve AI review findings on PR #%d\n\n", number)
	for _, item := range r.Findings {
		if item.Repaired() {
			severity := cmp.Or(map[finding.Severity]string{finding.Critical: names.Critical, finding.Minor: names.Minor}[item.Severity], names.High)
			fmt.Fprintf(&message, "- [%s] %s (%s)\n", severity, inert.Replace(render.Clip(item.Claim, 200)), inert.Replace(render.Line(render.Place(item.Path, item.Line))))
		}
	}
	return message.String() + "\nCo-Authored-By: pullgate <pullgate@noreply.invalid>\n"
}

// Suggest plans one review that offers a repair which cannot be pushed: as
// suggestions where the pull request's diff has the lines, and else as a patch.
// Lines with a masked secret are never offered as a suggestion.
func (r *Result) Suggest(pull *pr.Snapshot, identities []string, pullFiles, repair []diff.File) (plan.Plan, error) {
	identity, identityErr := plan.IdentityOf(pull, identities)
	reviews, reviewsErr := pull.Reviews.Get()
	said, commentsErr := pull.Comments.Get()
	if err := cmp.Or(identityErr, reviewsErr, commentsErr); err != nil {
		return plan.Plan{}, fmt.Errorf("the suggestions were not posted: %w", err)
	}
	marker := plan.Marker{Job: markerJob, Key: plan.Digest(pull.Head.SHA, r.Patch)}
	said = slices.Clone(said)
	for _, review := range reviews {
		said = append(said, review.Comment)
	}
	if _, posted := identity.Latest(said, markerJob, func(other plan.Marker) bool { return other.Key == marker.Key }); posted {
		return plan.For(pull), nil
	}

	var inline []plan.Inline
	for _, file := range repair {
		at := slices.IndexFunc(pullFiles, func(other diff.File) bool { return other.Path == file.Path })
		for _, hunk := range file.Hunks {
			first, last, code := replacement(hunk)
			block, ok := render.Fence("suggestion", code)
			if ok && pull.Dialect.Conventions().Suggestions && at >= 0 && len(inline) < maxSuggestions && !strings.Contains(code, finding.Masked) && first > 0 && pullFiles[at].Anchorable(first, last) {
				suggestion := plan.Inline{Path: file.Path, Line: last, Body: plan.WithMarker(block, marker)}
				if first < last {
					suggestion.StartLine = first
				}
				inline = append(inline, suggestion)
			}
		}
	}
	offer := *r
	offer.Notes, offer.Saved = nil, ""
	body := plan.WithMarker("This branch cannot be pushed to, so here are the repairs for you to apply.\n\n"+offer.Markdown(), marker)
	return plan.For(pull, plan.Review{
		On: pull.Ref(), Commit: pull.Head.SHA, Form: plan.Form{Event: plan.CommentOnly, Body: body, Comments: inline},
		Fallbacks: []plan.Form{{Event: plan.CommentOnly, Body: body}, {Body: body}},
	}), nil
}

// replacement returns the fewest old lines that hold a hunk's changes, and the
// code that takes their place. It needs one old line even to add only.
func replacement(hunk diff.Hunk) (first, last int, code string) {
	lines := hunk.Lines
	changes := func(line diff.Line) bool { return line.Op != diff.Context }
	start, end := slices.IndexFunc(lines, changes), len(lines)
	for end > 0 && !changes(lines[end-1]) {
		end--
	}
	if start < 0 {
		return 0, 0, ""
	}
	if !slices.ContainsFunc(lines[start:end], func(line diff.Line) bool { return line.Op != diff.Add }) {
		if start > 0 {
			start--
		} else {
			end = min(end+1, len(lines))
		}
	}
	var kept []string
	for _, line := range lines[start:end] {
		if line.Op != diff.Add {
			first, last = cmp.Or(first, line.Old), line.Old
		}
		if line.Op != diff.Remove {
			kept = append(kept, strings.TrimSuffix(line.Text, "\r"))
		}
	}
	return first, last, strings.Join(kept, "\n")
}
