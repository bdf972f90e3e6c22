// Package report shows a review: on a terminal, as Markdown, and for other programs.
package report

import (
	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/review"
)

// Phrases lists the reports' fixed phrases, for a model to translate.
func Phrases() []string {
	return []string{
		"PR Review", "Verdict", "Failure", "Fix", "Documentation", "Where", "Rationale found",
		"Acceptance criteria", "Fixed", "Dropped", "Skipped", "Not read", "Not sure without running it",
		"already raised", "removed line", "findings", "INCOMPLETE", "These suggestions do not block a merge.",
	}
}

// A wording is the language of one report.
type wording struct {
	translations map[string]string
}

func words(result *review.Result) wording { return wording{result.Translations} }

// say returns one of [Phrases] in the report's language. A model wrote the
// translation, so it has to be disarmed like any other text.
func (w wording) say(phrase string) string {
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
