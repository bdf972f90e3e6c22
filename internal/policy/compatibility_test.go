package policy

import (
	"strings"
	"testing"
)

const reviewSettingsPath = ".eagerworks/pr-review.json"

func TestPersonalSettings(t *testing.T) {
	type settings struct {
		Enabled  bool
		Level    Enforcement
		Reviewer string
	}
	for text, want := range map[string]settings{
		"":                            {true, Standard, ""},
		"---\nenabled: false\n---\n":  {false, Standard, ""},
		"---\ndefault_reviewer:\n---": {true, Standard, ""},
		"\uFEFF---\r\nenforcement_level: \"Strict\"\r\ndefault_reviewer: '@robin'\r\n---\r\n": {true, Strict, "@robin"},
		"---\nenforcement_level: lenient # for now\nrepo_path: [not: yaml\n---\n":             {true, Lenient, ""},
		"---\n---\n# Notes\nenabled: false\n---\nenabled: false\n":                            {true, Standard, ""},
	} {
		got := mustLoad(t, Sources{Files: map[string]string{PersonalPath: text}}).Check
		same(t, want, settings{got.Enabled, got.EnforcementLevel, got.DefaultReviewer})
		same(t, "Cerberus", got.Banner.Name)
	}
}

func TestReviewSettings(t *testing.T) {
	for text, want := range map[string]int{
		"":                             3,
		"{}":                           3,
		`{"review": null}`:             3,
		`{"review": {"maxRounds": 5}}`: 5,
		"\uFEFF{\r\n\t// why\r\n\t\"review\": {\"maxRounds\": 2, /* two */},\r\n}": 2,
		`{"$schema": "x", "review": {"$comment": "y", "//": "z", "maxRounds": 1}}`: 1,
	} {
		same(t, want, mustLoad(t, Sources{Files: map[string]string{reviewSettingsPath: text}}).Review.MaxRounds)
	}
}

func TestMistakesInRequirementsAndOtherToolsFilesAreNamed(t *testing.T) {
	for _, test := range []struct{ path, text, want string }{
		{PersonalPath, "---\nenforcement_level: strikt\n---", "ghe.local.md:2"},
		{PersonalPath, "enabled: false", "between two lines of ---"},
		{reviewSettingsPath, `{"review": `, "not valid JSON"},
		{reviewSettingsPath, "{\n\"review\": {\n\"maxRound\": 1}}", "pr-review.json:3"},
		{".pullgate.yml", "check:\n  custom:\n  - {id: a, require: aprovals > 1}", ".pullgate.yml:3: check.custom[0].require: unknown name aprovals"},
		{".pullgate.yml", "check: {custom: [{id: a, when: title, require: fork}]}", "expected bool"},
		{".pullgate.yml", "check: {custom: [{id: ci, require: fork}]}", "an id of its own"},
		{".pullgate.yml", "check: {reports: {folder: ../out}}", "inside the checkout"},
		{".pullgate.yml", "check: {reports: {folder: .git/hooks}}", "not a hidden one"},
		{".pullgate.yml", "triage: {bots: [cubik]}", `"cubic"`},
	} {
		if _, err := Load(Sources{Files: map[string]string{test.path: test.text}}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q: got %v, want %q", test.text, err, test.want)
		}
	}
}
