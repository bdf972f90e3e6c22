package action

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/dispatch"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/pr"
)

// jobOrder is the order of work. Each job sees what those before it wrote, so
// the verdict comes late, and merging last.
func jobOrder() []string {
	return []string{dispatch.Triage, dispatch.Review, dispatch.Check, dispatch.Ready, dispatch.Merge}
}

// inputs are those of action.yml.
type inputs struct {
	jobs                []string
	publish, allowClose bool
	// failOn is the mildest grade that fails the step.
	failOn grade
	// pull is the pull request of a manual run, or 0.
	pull  int
	model reviewjob.ModelOptions
}

// readInputs reports every mistake at once. What a person typed for a manual
// run replaces the workflow's model and budget, and nothing else.
func readInputs(getenv func(string) string, typed map[string]string) (inputs, error) {
	// The runner keeps a name's hyphens, which a shell cannot pass on.
	given := func(name string) string {
		variable := "INPUT_" + strings.ToUpper(name)
		return cmp.Or(strings.TrimSpace(getenv(variable)), strings.TrimSpace(getenv(underscored(variable))))
	}
	chosen := func(name string) string { return cmp.Or(typed[name], typed[underscored(name)], given(name)) }

	var in inputs
	var mistakes []error
	blame := func(name string, err error) {
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("the input %s: %w", name, err))
		}
	}
	var err error
	in.jobs, err = parseJobs(cmp.Or(given("jobs"), dispatch.Ready))
	blame("jobs", err)
	in.publish, err = parseSwitch(cmp.Or(given("publish"), "true"))
	blame("publish", err)
	in.allowClose, err = parseSwitch(cmp.Or(given("allow-close"), "false"))
	blame("allow-close", err)
	in.failOn, err = parseFailOn(cmp.Or(given("fail-on"), "fix"))
	blame("fail-on", err)
	in.model.BudgetUSD, err = parseBudget(chosen("max-budget-usd"))
	blame("max-budget-usd", err)
	if text := chosen("pr-number"); text != "" {
		in.pull, err = pr.ParseNumber(text)
		blame("pr-number", err)
	}
	in.model.Model, in.model.Price = cmp.Or(chosen("model"), getenv("PULLGATE_MODEL")), getenv("PULLGATE_PRICE")
	blame("model", refuseTypedCommand(typed))
	return in, errors.Join(mistakes...)
}

func underscored(name string) string { return strings.ReplaceAll(name, "-", "_") }

// refuseTypedCommand looks at every typed value, as a workflow may pass any of
// them on as the model.
func refuseTypedCommand(typed map[string]string) error {
	for _, value := range typed {
		if strings.HasPrefix(value, "command:") {
			return errors.New("a manual run cannot choose a model that starts with \"command:\"; write it in the workflow")
		}
	}
	return nil
}

func parseJobs(text string) ([]string, error) {
	names := strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " "))
	for _, name := range names {
		if name == "fix" {
			return nil, errors.New("the Action never runs fix, which executes the pull request's code: run `pullgate fix` on your own machine")
		} else if !slices.Contains(jobOrder(), name) {
			return nil, fmt.Errorf("%q is not a job: choose from ready, check, review, triage and merge", name)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("it names no job")
	}
	return slices.DeleteFunc(jobOrder(), func(name string) bool { return !slices.Contains(names, name) }), nil
}

func parseSwitch(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
	return on, nil
}

func parseFailOn(text string) (grade, error) {
	if mildest, ok := map[string]grade{"wait": waiting, "fix": failing, "error": broken}[strings.ToLower(text)]; ok {
		return mildest, nil
	}
	return ungraded, fmt.Errorf("%q is not one of wait, fix and error", text)
}

func parseBudget(text string) (float64, error) {
	if text == "" {
		return reviewjob.DefaultBudgetUSD, nil
	}
	dollars, err := strconv.ParseFloat(text, 64)
	if err != nil || dollars < 0 || math.IsNaN(dollars) || math.IsInf(dollars, 0) {
		return 0, fmt.Errorf("%q is not an amount of dollars, such as 1.00", text)
	}
	return dollars, nil
}
