// Package report shows a review: on a terminal, as Markdown, and for other programs.
package report

import (
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/review"
)

// What a verdict advises.
const (
	adviceBlocking   = "Fix the blocking findings before merging."
	adviceMinor      = "Nothing here blocks a merge."
	adviceCriteria   = "An acceptance criterion is not met."
	adviceIncomplete = "This review did not finish, so there may be defects that it does not list."
	adviceClean      = "Nothing was found in the reviewed changes."
	adviceUnjudged   = review.Unjudged
	adviceEmpty      = "There was nothing to review."
	adviceSkipped    = "Every file was skipped, so nothing was reviewed."
)

// Notes on how a review was posted. [NameForge] fills in their placeholder.
const (
	NoteOwnPull       = "{forge} lets nobody approve or block their own pull request, so this is a comment: ask another reviewer."
	NoteEventRefused  = "{forge} did not let this account approve or request changes, so this is a comment: ask another reviewer."
	NoteInlineRefused = "{forge} refused the inline comments, so the findings are here in full."
	NoteReviewRefused = "{forge} refused the review, so it is posted as a comment."
)

// NameForge puts the forge's name in a note.
func NameForge(note string, forge pr.Dialect) string {
	return strings.ReplaceAll(note, "{forge}", forge.String())
}

// These lead to the command that dismisses a finding.
const (
	phraseReply   = "Wrong? Reply here, or dismiss it:"
	phraseDismiss = "To dismiss a finding:"
)

const noteOmitted = "not shown, but counted: pullgate review --dry-run lists them all"

// Phrases lists the reports' fixed phrases, for a model to translate.
func Phrases() []string {
	return []string{
		"PR Review", "Verdict", "Failure", "Fix", "Replacement", "Documentation", "Where", "Rationale found",
		"Acceptance criteria", "Fixed", "Dismissed", "Dropped", "Skipped", "Not read", "Unconfirmed",
		"already raised", "removed line", "findings", "INCOMPLETE", "These suggestions do not block a merge.",
		"none", "commented inline", "continued below", "continued", "more", "Criterion", "Status", "Evidence", "Reviewed by",
		"Walkthrough", "Read in this order", "Files", "Lines", "Owners", "The files of each group", "Look hardest at", "What was checked", "This could be separate changes",
		"Remarks", "These are not defects, and block nothing.", "Why CI fails", phraseReply, phraseDismiss,
		adviceBlocking, adviceMinor, adviceCriteria, adviceIncomplete, adviceClean, adviceUnjudged, adviceEmpty, adviceSkipped,
		NoteOwnPull, NoteEventRefused, NoteInlineRefused, NoteReviewRefused, noteOmitted,
	}
}

// advice says what follows from a result. An incomplete one that does not block has its gaps instead.
func advice(result *review.Result) string {
	switch {
	case result.Blocking():
		return adviceBlocking
	case !result.Complete:
		return ""
	case result.Empty && len(result.Skipped) > 0:
		return adviceSkipped
	case result.Empty:
		return adviceEmpty
	case slices.ContainsFunc(result.Criteria, func(each review.Verification) bool { return each.Status == review.Fail }):
		return adviceCriteria
	case !result.Judged:
		return adviceUnjudged
	case len(result.Findings) > 0:
		return adviceMinor
	}
	return adviceClean
}

// A wording is the language of one report.
type wording struct {
	translations map[string]string
}

func words(result *review.Result) wording { return wording{result.Translations} }

// translate returns one of [Phrases] in the report's language. A model wrote the
// translation, so it has to be escaped like any other text.
func (w wording) translate(phrase string) string {
	if translated := w.translations[phrase]; translated != "" {
		return translated
	}
	return phrase
}

// severityName returns what the policy calls a severity. It is never translated.
func severityName(severity finding.Severity, names policy.Severities) string {
	switch severity {
	case finding.Critical:
		return names.Critical
	case finding.Minor:
		return names.Minor
	}
	return names.High
}

func severities() []finding.Severity {
	return []finding.Severity{finding.Critical, finding.High, finding.Minor}
}
