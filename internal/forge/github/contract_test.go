package github

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/vektah/gqlparser/v2"

	"pullgate/internal/fake/contract"
	"pullgate/internal/fake/contract/validate"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/ci"
)

func TestEveryDefinitionFitsThePublishedSchema(t *testing.T) {
	contract.Path(t, "contracts")
	schema, err := validate.GitHubGraphQL()
	if err != nil {
		t.Fatal(err)
	}
	// The other fragments are written out inside these documents.
	documents := map[string]string{}
	for name, found := range definitions() {
		if found.on == "" {
			documents[name] = found.text
		}
	}
	pull := &reading{Snapshot: &pr.Snapshot{Number: 1}}
	var full, reduced []task
	for section := range handlers() {
		full = append(full, task{pull: pull, section: section})
		reduced = append(reduced, task{pull: pull, section: section, reduced: true, after: "cursor"})
	}
	documents["every section"] = buildRequest(full, []string{"HEAD:README.md"}, []string{"HEAD:pullgate.yml"}).String()
	documents["every reduced section"] = buildRequest(reduced, nil, nil).String()
	for name, document := range documents {
		if _, problems := gqlparser.LoadQueryWithRules(schema, document, nil); len(problems) > 0 {
			t.Errorf("%s: %v", name, problems)
		}
	}
}

func decodeFile(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(contract.Path(t, path))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestChecksAgreeWithGH(t *testing.T) {
	var cases []struct {
		Fixture, Test, Outcome string
		RequiredOnly           bool `json:"required_only"`
	}
	decodeFile(t, "data/gh-checks/expected.json", &cases)
	for _, test := range cases {
		t.Run(test.Test, func(t *testing.T) {
			results := classifyFixture(t, "data/gh-checks/"+test.Fixture)
			results = slices.DeleteFunc(results, func(result ci.Result) bool { return test.RequiredOnly && !result.Required })
			// gh passes over a cancelled check, which fails here.
			results = slices.DeleteFunc(results, func(result ci.Result) bool {
				if result.State == pr.Cancelled && result.Outcome != ci.Failed {
					t.Errorf("the cancelled check %q does not fail", result.Name)
				}
				return result.State == pr.Cancelled
			})
			got := "pass"
			switch {
			case len(results) == 0:
				got = "error"
			case len(ci.With(results, ci.Failed)) > 0:
				got = "fail"
			case len(ci.With(results, ci.Passed, ci.Skipped)) < len(results):
				got = "pending"
			}
			if got != test.Outcome {
				t.Errorf("got %s, want %s: %+v", got, test.Outcome, results)
			}
		})
	}
}

func classifyFixture(t *testing.T, path string) []ci.Result {
	var fixture struct {
		Data struct {
			Node struct{ StatusCheckRollup wireCommits }
		}
	}
	decodeFile(t, path, &fixture)
	commits := fixture.Data.Node.StatusCheckRollup
	head := commits.Nodes[0].Commit
	for _, check := range head.StatusCheckRollup.Contexts.Nodes {
		if check.State != "" && check.Context == "" {
			check.Context = check.Name // The fixtures name a status as no real reply does.
		}
	}
	pull := &reading{Snapshot: &pr.Snapshot{Head: pr.Ref{SHA: head.OID}}}
	decodeChecks(pull, &answer{Checks: commits}, nil)
	known(t, pull.Checks)
	return ci.Classify(pull.Snapshot, policy.CI{}).Results
}
