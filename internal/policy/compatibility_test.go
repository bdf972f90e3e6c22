package policy

import (
	"os"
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
		"---\n---\nenforcement_level: strict\n---\n":                                          {true, Strict, ""},
		"---\n\"Enforcement-Level\":\n  STRICT\n---\n":                                        {true, Strict, ""},
		"---\nother_tool:\n  enabled: false\n---\n":                                           {true, Standard, ""},
	} {
		got := mustLoad(t, Sources{Files: map[string]string{PersonalPath: text}}).Check
		same(t, want, settings{got.Enabled, got.EnforcementLevel, got.DefaultReviewer})
		same(t, "Cerberus", got.Banner.Name)
	}
}

func TestFlakyChecksMayBeQuoted(t *testing.T) {
	got := mustLoad(t, Sources{Files: map[string]string{flakyPath: "\"e2e (a)\" \r\n'lint'\r\n\"a\" or \"b\""}})
	same(t, []string{"e2e (a)", "lint", `"a" or "b"`}, got.Ready.CI.AllowFlaky)
}

func TestReviewSettings(t *testing.T) {
	for text, want := range map[string]int{
		"":   3,
		"{}": 3,
		`{"review": {"maxRounds": 4.0, "extraFocus": ["\ud83d\ude42 a\/b"]}}`: 4,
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
		{PersonalPath, "---\nenforcment_level: strict\n---", `md:2: "enforcment_level: strict" is no setting: did you mean "enforcement_level: VALUE"?`},
		{PersonalPath, "---\nenforcement_level = strict\n---", "md:2: "},
		{PersonalPath, "../settings.md", "symbolic link"},
		{reviewSettingsPath, "{\n\"review\": ", "line 3: not valid JSON"},
		{reviewSettingsPath, "{\"review\": {},\n\"review\": {\"maxRounds\": 1}}", "pr-review.json:2"},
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

func TestTheExampleOfReviewSettingsLoads(t *testing.T) {
	text, err := os.ReadFile("../../examples/pr-review.json")
	if err != nil {
		t.Fatal(err)
	}
	got := mustLoad(t, Sources{Files: map[string]string{reviewSettingsPath: string(text)}}).Review
	same(t, []string{"npm run lint", "npm test"}, got.LocalChecks)
	same(t, "docs/adr", got.Documentation.DecisionRecordsPath)
}
