package setup

import (
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

func workTree(t *testing.T, files map[string]string, messages ...string) Facts {
	facts := Facts{Entries: map[string]fs.FileMode{}, Texts: map[string]pr.Fact[string]{}}
	for path, text := range files {
		facts.Entries[path], facts.Texts[path], facts.Entries[filepath.ToSlash(filepath.Dir(path))] = 0, pr.Known(text), fs.ModeDir
	}
	sources, err := facts.PolicySources()
	if err == nil {
		facts.Policy, err = policy.Load(sources)
	}
	if err != nil {
		t.Fatal(err)
	}
	var history []Commit
	for _, message := range messages {
		history = append(history, Commit{Author: "Maya", Message: message})
	}
	facts.History = pr.Known(history)
	return facts
}

func planned(t *testing.T, facts Facts, path string) string {
	t.Helper()
	result, err := Plan(facts, Options{Policy: true, Workflow: true}.WithNeededJobs())
	if err != nil {
		t.Fatal(err)
	}
	content, _ := result.written(path)
	return content
}

func load(t *testing.T, files map[string]string, config string) *policy.Policy {
	t.Helper()
	loaded, err := policy.Load(policy.Sources{Files: files, Config: &policy.File{Name: ".pullgate.yml", Text: config}})
	if err != nil {
		t.Fatalf("%v\n%s", err, config)
	}
	return loaded
}

func TestWithNoHabitThePolicyChangesNothing(t *testing.T) {
	for _, files := range []map[string]string{nil, {
		policy.PersonalPath:                 "---\nenforcement_level: lenient\n---\n",
		".claude/pr-checks-allow-flaky.txt": "smoke\n",
		".eagerworks/pr-review.json":        `{"review": {"maxRounds": 2}}`,
		"CODEOWNERS":                        "* @acme/core\n",
		"docs/pull_request_template.md":     "## Why\n",
	}} {
		before, after := load(t, files, "").Settings(), load(t, files, planned(t, workTree(t, files), ".pullgate.yml")).Settings()
		for i := range before {
			if !reflect.DeepEqual(before[i].Value, after[i].Value) {
				t.Errorf("%s went from %v to %v", before[i].Key, before[i].Value, after[i].Value)
			}
		}
	}
}

func TestEverySuggestionLoadsOnceItIsUncommented(t *testing.T) {
	files := map[string]string{".github/CODEOWNERS": "* @acme/Core @bob\n/a/ @acme/core @acme/null\n", "PULL_REQUEST_TEMPLATE.md": "## Why\n"}
	suggestion := regexp.MustCompile(`(?m)^( *)# ( *[a-z_"]+:)`)
	for _, history := range [][]string{nil, slices.Repeat([]string{"fix: Round"}, 20)} {
		got := load(t, nil, suggestion.ReplaceAllString(planned(t, workTree(t, files, history...), ".pullgate.yml"), "$1$2"))
		if !got.Shadow || got.Check.EnforcementLevel != policy.Strict || len(got.Ready.CI.AllowFlaky) != 1 || len(got.Triage.Title.Types) == 0 ||
			!got.Triage.ExactTemplate || len(got.Triage.Teams) != 1 || got.Triage.Teams["core"].Label != "team:core" {
			t.Errorf("a suggestion has no effect: %+v", got.Triage)
		}
	}
}

func TestTitlesAreRecoveredFromMerges(t *testing.T) {
	got := titlesOf([]Commit{
		{"Maya", "fix: Round the tax (#12)\n\n* wip\n"},
		{"Maya", "Merge pull request #11 from alice/carts\n\nfeat: Save carts\n"},
		{"Maya", "docs: Explain (briefly) (#10)"},
		{"Maya", "Merge pull request #9 from acme/dependabot/npm/x\n\nBump x"},
		{"dependabot[bot]", "Bump y (#8)"},
		{"Maya", "Merge pull request 'fix: Read 'id' (again)' (#7) from ids into main\n\nReviewed-by: Bob"},
		{"Maya", "Merge pull request 'Update z' (#6) from renovate/z into main"},
		{"Maya", "Merge branch 'main' of example.com"},
		{"Maya", "1.2.0"},
		{"Maya", ""},
	})
	if want := []string{"fix: Round the tax", "feat: Save carts", "docs: Explain (briefly)", "fix: Read 'id' (again)"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhatExistsUnderAnotherPathIsKept(t *testing.T) {
	for _, config := range policy.ConfigPaths() {
		facts := workTree(t, map[string]string{config: "", ".github/workflows/gate.yml": "name: pullgate", ".github/workflows/relay.yaml": "name: pullgate relay"})
		result, err := Plan(facts, Options{Policy: true, Workflow: true}.WithNeededJobs())
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Text(render.Terminal{}); len(result.Files) > 0 || strings.Count(text, "kept ") != 3 {
			t.Errorf("with %s:\n%s", config, text)
		}
	}
}

func TestTheStartingPolicyOverridesNothingOfTheOrganisations(t *testing.T) {
	got, err := policy.Load(policy.Sources{
		Organisation: &policy.File{Name: "acme/.github/pullgate.yml", Text: "ready: {ci: {must_run: [audit]}}\ntriage: {max_additions: 300}\n"},
		Files:        map[string]string{".pullgate.yml": planned(t, workTree(t, nil), ".pullgate.yml")},
	})
	if err != nil || !slices.Equal(got.Ready.CI.MustRun, []string{"audit"}) || got.Triage.MaxAdditions != 300 {
		t.Errorf("got %+v, %v", got, err)
	}
}
