package action

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"pullgate/internal/fake/github"
)

func TestABadInputIsNamedBeforeAnyRequest(t *testing.T) {
	for _, test := range []struct {
		variable string
		typed    object
		want     string
	}{
		{variable: "INPUT_JOBS=ready,FIX", want: "never runs fix"},
		{variable: "INPUT_JOBS=redy", want: `"redy" is not a job`},
		{variable: "INPUT_JOBS=,", want: "names no job"},
		{variable: "INPUT_PUBLISH=maybe", want: "the input publish"},
		{variable: "INPUT_FAIL_ON=never", want: "the input fail-on"},
		{variable: "INPUT_MAX-BUDGET-USD=-1", want: "not an amount"},
		{variable: "INPUT_PR_NUMBER=acme/other#1", want: "not a pull request's number"},
		{typed: object{"max-budget-usd": "NaN"}, want: "not an amount"},
		{typed: object{"pr_number": "0"}, want: "pr_number"},
		{typed: object{"model": " command:true"}, want: "cannot choose a model that starts with"},
	} {
		t.Run(test.want, func(t *testing.T) {
			r := newRig(t, github.TokenActions, github.World{})
			if test.variable != "" {
				r.set(test.variable)
			}
			got := r.run(onDispatch(test.typed))
			if r.want(got, "ERROR"); got.err == nil || !strings.Contains(got.err.Error(), test.want) || len(r.Requests()) > 0 {
				t.Errorf("after %d requests: %s", len(r.Requests()), got)
			}
		})
	}
}

func TestTheManifestPassesEachInputOnWithItsDefault(t *testing.T) {
	data, err := os.ReadFile("../../../action.yml")
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	if err := yaml.Unmarshal(data, &manifest); err != nil {
		t.Fatal(err)
	}
	var read []string
	unset, _ := readInputs(func(variable string) string { read = append(read, variable); return "" }, nil)
	read = append(read, "GH_TOKEN", "RELEASES_FROM")

	defaults := map[string]string{}
	for _, step := range manifest.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is part of a script: %s", step.Run)
		}
		for variable, value := range step.Env {
			if name, ok := strings.CutPrefix(strings.TrimSuffix(value, " }}"), "${{ inputs."); ok && slices.Contains(read, variable) {
				defaults[variable] = manifest.Inputs[name].Default
				delete(manifest.Inputs, name)
			}
		}
	}
	if len(manifest.Inputs) > 0 {
		t.Errorf("nothing reads %v", manifest.Inputs)
	}
	if declared, err := readInputs(func(variable string) string { return defaults[variable] }, nil); err != nil || !reflect.DeepEqual(declared, unset) {
		t.Errorf("action.yml's defaults are %+v, and the program's %+v: %v", declared, unset, err)
	}
}
