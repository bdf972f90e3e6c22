package setup

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"pullgate/internal/pr"
)

// This file reads the workflows that a repository already has.

// A workflow is one of the repository's. Each field of the type any may also hold an expression.
type workflow struct {
	file string
	Name string `yaml:"name"`
	// On is an event, a list of events or a mapping from them.
	On          any `yaml:"on"`
	Permissions any `yaml:"permissions"`
	Jobs        map[string]struct {
		RunsOn      any `yaml:"runs-on"`
		Permissions any `yaml:"permissions"`
		Steps       []struct {
			ID, Uses, Run string
			With, Env     any
		}
	}
}

// workflowFolders lists where a forge looks for workflows. It reads only the first folder that exists.
func workflowFolders(dialect pr.Dialect) []string {
	all := []string{".forgejo/workflows", ".gitea/workflows", ".github/workflows"}
	return all[slices.Index(all, dialect.Conventions().Workflows):]
}

// workflowFolder returns the folder that the forge reads. Making an earlier one would turn its workflows off.
func (f Facts) workflowFolder() string {
	return cmp.Or(f.first(workflowFolders(f.Dialect)...), f.Dialect.Conventions().Workflows)
}

func isWorkflow(file string) bool {
	return slices.Contains(workflowFolders(pr.Dialect{Name: pr.Forgejo}), path.Dir(file)) && (path.Ext(file) == ".yml" || path.Ext(file) == ".yaml")
}

// workflows returns those that the forge reads, and the files of those that are broken.
func (f Facts) workflows() (read []workflow, broken []string) {
	for _, file := range f.files() {
		if !isWorkflow(file) || path.Dir(file) != f.workflowFolder() {
			continue
		}
		each := workflow{file: file}
		if text, err := f.Texts[file].Get(); err != nil || yaml.Unmarshal([]byte(text), &each) != nil {
			broken = append(broken, file)
			continue
		}
		each.Name = cmp.Or(each.Name, map[bool]string{true: file, false: path.Base(file)}[f.Dialect.IsGitHub()]) // As the forge calls it.
		read = append(read, each)
	}
	return read, broken
}

// BrokenWorkflows lists the files of the workflows that cannot be read.
func (f Facts) BrokenWorkflows() []string {
	_, broken := f.workflows()
	return broken
}

// events returns the filters of each event that starts a workflow.
func (w workflow) events() map[string]any {
	events := map[string]any{}
	switch on := w.On.(type) {
	case string:
		events[on] = nil
	case []any:
		for _, event := range on {
			events[fmt.Sprint(event)] = nil
		}
	case map[string]any:
		events = on
	}
	return events
}

// checksPulls reports whether a workflow may leave a check on a pull request's head.
func (w workflow) checksPulls() bool {
	for event, filters := range w.events() {
		if event == "pull_request" || event == "pull_request_target" || event == "push" && reachesAnyBranch(filters) {
			return true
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

// runner returns the label for "runs-on". Outside GitHub each server has labels of its own, so it follows the other workflows.
func (f Facts) runner() string {
	workflows, _ := f.workflows()
	for _, each := range workflows {
		for _, key := range slices.Sorted(maps.Keys(each.Jobs)) {
			label, _ := each.Jobs[key].RunsOn.(string)
			if !f.Dialect.IsGitHub() && isPlain(label) && !strings.Contains(label, "windows") {
				return label
			}
		}
	}
	if f.Dialect.Name == pr.Forgejo {
		return "docker"
	}
	return "ubuntu-latest"
}

// A Step is a workflow's step that runs pullgate.
type Step struct {
	File   string
	Action Action
	Jobs   []Job
	// Permissions are those of the workflow's token. They are nil if the file leaves them to the repository's settings.
	Permissions Permissions
	// Token is the text of the step's input. It is empty for the workflow's own token.
	Token       string
	Unpublished bool
}

// Steps lists the steps that run pullgate.
func (f Facts) Steps() (steps []Step) {
	workflows, _ := f.workflows()
	for _, each := range workflows {
		for _, key := range slices.Sorted(maps.Keys(each.Jobs)) {
			job := each.Jobs[key]
			for _, found := range job.Steps {
				action, _ := ParseAction(found.Uses)
				input := func(name string) string { return valueIn(found.With, name) }
				if strings.Contains(found.Run, "pullgate action") {
					input = func(name string) string {
						return valueIn(found.Env, map[string]string{"jobs": "INPUT_JOBS", "publish": "INPUT_PUBLISH", "token": "GH_TOKEN"}[name])
					}
				} else if !strings.EqualFold(path.Base(action.Repo), "pullgate") && (found.ID != "pullgate" || found.Uses == "") {
					continue
				}
				step := Step{File: each.file, Action: action, Jobs: each.jobsRun(input("jobs")), Token: input("token"), Unpublished: input("publish") == "false"}
				if step.Permissions = permissionsIn(job.Permissions); step.Permissions == nil {
					step.Permissions = permissionsIn(each.Permissions)
				}
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// jobsRun returns the jobs that a step runs, given its input. A comment runs what it asks for, whatever the input says.
func (w workflow) jobsRun(input string) []Job {
	named, _ := ParseJobs(cmp.Or(input, string(Ready))) // An expression names no job that is known here.
	events := maps.Clone(w.events())
	maps.DeleteFunc(events, func(event string, _ any) bool { return strings.HasSuffix(event, "_comment") })
	_, obeys := w.events()["issue_comment"]
	return jobsWhere(func(job Job) bool { return job == Commands && obeys || len(events) > 0 && slices.Contains(named, job) })
}

func valueIn(mapping any, key string) string {
	values, _ := mapping.(map[string]any)
	if values[key] == nil {
		return ""
	}
	return fmt.Sprint(values[key])
}

func permissionsIn(value any) Permissions {
	if value == nil {
		return nil
	}
	granted := Permissions{}
	for _, name := range []string{"actions", "checks", "contents", "issues", "pull-requests", "security-events", "statuses"} {
		if all, ok := value.(string); ok {
			granted[name] = strings.TrimSuffix(all, "-all")
		} else if level := valueIn(value, name); level != "" {
			granted[name] = level
		}
	}
	return granted
}
