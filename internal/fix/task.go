package fix

import (
	"context"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/render"
)

//go:embed prompts/task.md
var taskTemplate string

// A Task is what a [Repairer] is asked to do in one round.
type Task struct {
	Findings    []finding.Finding
	Records     []finding.Suggestion
	Allow       []string
	Checks      []string
	Failing     []CheckRun
	Conventions string
	Feedback    string

	// tree is the state to be repaired, and code its files with their secrets masked.
	tree string
	code diff.Tree
}

func (a *attempt) task(ctx context.Context) (Task, error) {
	kept, err := a.Workspace.Compare(ctx, a.Tree, a.Tree)
	findings := findingsOf(a.items)
	for i, item := range a.items {
		findings[i].ID = item.ID
	}
	return Task{
		Findings: findings, Records: a.Records, Allow: a.Limits.Allow, Checks: a.Checks, Conventions: a.Conventions,
		Failing: slices.DeleteFunc(slices.Clone(a.baseline), func(each CheckRun) bool { return each.Passed }), Feedback: strings.TrimSpace(a.feedback),
		tree: a.Tree, code: kept.Head,
	}, err
}

// A shownFile is a file as a model sees it.
type shownFile struct {
	Path, Text string
	Partial    bool
}

// prompt words the task for an agent, which reads the files itself, or with the files for a model.
func (t Task) prompt(forAgent bool, files []shownFile) (string, error) {
	fenced, err := json.Marshal([]any{t.Findings, t.Records, t.Failing, t.Feedback, files})
	if err != nil {
		return "", err
	}
	return render.Fill("of the repair", taskTemplate, struct {
		Task
		ForAgent bool
		Files    []shownFile
		// Fence is made from all that it fences, which therefore cannot hold it.
		Fence string
	}{t, forAgent, files, "data-" + plan.Digest(string(fenced))})
}

// ByAgent returns a repairer that gives the task to a coding agent, which edits
// the files itself. The function runs it, and returns what it printed.
func ByAgent(run func(ctx context.Context, stdin string) (stdout string, err error)) Repairer {
	return func(ctx context.Context, task Task) (map[string]string, error) {
		prompt, err := task.prompt(true, nil)
		if err != nil {
			return nil, err
		}
		said, err := run(ctx, prompt+"\n")
		declined := map[string]string{}
		for line := range strings.Lines(said) {
			rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t-*`"), "DECLINED ")
			if id, reason, _ := strings.Cut(rest, ":"); ok {
				declined[strings.Trim(id, " *`")] = render.Clip(reason, 500)
			}
		}
		return declined, err
	}
}
