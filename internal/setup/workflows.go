package setup

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"pullgate/examples"
	"pullgate/internal/plan"
	"pullgate/internal/render"
)

const (
	workflowFolder = ".github/workflows"
	gatePath       = workflowFolder + "/pullgate.yml"
	relayPath      = workflowFolder + "/pullgate-relay.yml"

	// These are as the examples have them.
	gateName, relayName = "pullgate", "pullgate relay"
	exampleList         = "[" + relayName + ", CI]"
	placeholder         = "OWNER/pullgate@SHA"
)

// A workflow is one of the repository's.
type workflow struct {
	Name string `yaml:"name"`
	// On is an event, a list of events or a mapping from them.
	On any `yaml:"on"`
}

func isWorkflow(file string) bool {
	return path.Dir(file) == workflowFolder && (path.Ext(file) == ".yml" || path.Ext(file) == ".yaml")
}

// planWorkflows writes the recommended pair, with the repository's own workflows in place of "CI".
func (r *Result) planWorkflows(facts Facts) {
	var watched []string
	fileOf := map[string]string{}
	for _, file := range slices.DeleteFunc(facts.files(), func(file string) bool { return !isWorkflow(file) }) {
		var each workflow
		text, err := facts.Texts[file].Get()
		if err != nil || yaml.Unmarshal([]byte(text), &each) != nil {
			r.note("workflows", "%s cannot be read: list it in the gate if it runs on pull requests", file)
			continue
		}
		name := cmp.Or(each.Name, file) // As GitHub calls it.
		if fileOf[name] == "" && name != relayName && each.checksPulls() {
			watched = append(watched, name)
		}
		fileOf[name] = file
	}
	patterns := []string{relayName}
	for _, name := range watched {
		patterns = append(patterns, literalPattern(name))
	}
	existing := cmp.Or(facts.first(gatePath), fileOf[gateName])
	r.offer(plan.File{Path: gatePath, Content: strings.Replace(examples.Gate, exampleList, flowList(patterns), 1)}, existing)
	r.offer(plan.File{Path: relayPath, Content: examples.Relay}, cmp.Or(facts.first(relayPath), fileOf[relayName]))
	if existing == "" && len(watched) > 0 {
		r.note("workflows", "the gate runs again after %s", render.List(watched, 5))
	} else if existing == "" {
		r.note("workflows", "none runs on pull requests: list each that you add in the gate")
	}
}

// checksPulls reports whether a workflow may leave a check on a pull request's head.
func (w workflow) checksPulls() bool {
	switch on := w.On.(type) {
	case string:
		return on == "pull_request" || on == "pull_request_target" || on == "push"
	case []any:
		return slices.ContainsFunc(on, func(event any) bool { return workflow{On: event}.checksPulls() })
	case map[string]any:
		for event, filters := range on {
			if (workflow{On: event}).checksPulls() && (event != "push" || reachesAnyBranch(filters)) {
				return true
			}
		}
	}
	return false
}

// reachesAnyBranch tells a push trigger that serves as CI from one for releases or the default branch.
func reachesAnyBranch(filters any) bool {
	named, _ := filters.(map[string]any)
	switch branches := named["branches"].(type) {
	case nil:
		return named["branches-ignore"] != nil || named["tags"] == nil && named["tags-ignore"] == nil
	case []any:
		return slices.Contains(branches, "*") || slices.Contains(branches, "**")
	default:
		return branches == "*" || branches == "**"
	}
}

// literalPattern escapes a name, since GitHub reads it as a glob and refuses the workflow over "C++".
func literalPattern(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "+", `\+`, "[", `\[`, "]", `\]`, "!", `\!`).Replace(name)
}
