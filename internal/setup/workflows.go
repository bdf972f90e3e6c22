package setup

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

//go:embed files/workflows
var workflowTemplates embed.FS

// The templates that are not named after one job.
const (
	gateTemplate  = "gate"
	relayTemplate = "relay"
)

// A newWorkflow is one to write: its template, and the jobs that it runs.
type newWorkflow struct {
	template string
	jobs     []Job
}

// name is the workflow's, as its template has it.
func (w newWorkflow) name() string {
	return strings.TrimSuffix("pullgate "+w.template, " "+gateTemplate)
}

func (w newWorkflow) fileName() string { return strings.ReplaceAll(w.name(), " ", "-") + ".yml" }

// workflowsFor shares jobs out among workflows.
func workflowsFor(jobs []Job, dialect pr.Dialect) (all []newWorkflow) {
	gate := newWorkflow{template: gateTemplate}
	for _, job := range jobs {
		// Outside GitHub a second workflow would be a pending check, which the gate would wait for.
		if job == Ready || job == Check || job == Merge && !dialect.IsGitHub() {
			gate.jobs = append(gate.jobs, job)
		} else {
			all = append(all, newWorkflow{string(job), []Job{job}})
		}
	}
	switch {
	case len(gate.jobs) == 0:
		return all
	case dialect.IsGitHub():
		return append([]newWorkflow{gate, {template: relayTemplate}}, all...)
	}
	return append([]newWorkflow{gate}, all...)
}

// WorkflowPaths lists the files that init may have written.
func WorkflowPaths(dialect pr.Dialect) (paths []string) {
	for _, folder := range workflowFolders(dialect) {
		for _, each := range workflowsFor(AllJobs(), dialect) {
			paths = append(paths, folder+"/"+each.fileName())
		}
	}
	return paths
}

// workflowData fills a workflow's template in.
type workflowData struct {
	GitHub, Gitea, Forgejo bool
	Action                 Action
	Uses, ReleasesFrom     string
	Runner, Watched, Jobs  string
	Merges                 bool
	Permissions            []string
}

func (r *Result) planWorkflows(facts Facts, options Options) error {
	templates, err := template.New("").Delims("[%", "%]").ParseFS(workflowTemplates, "files/workflows/*")
	if err != nil {
		return err
	}
	action, needsCopy := options.Action, false
	if action.Repo == "" {
		action, needsCopy = facts.DefaultAction()
	}
	data := workflowData{GitHub: facts.Dialect.IsGitHub(), Gitea: facts.Dialect.Name == pr.Gitea, Forgejo: facts.Dialect.Name == pr.Forgejo, Action: action, Runner: facts.runner()}
	data.Uses, data.ReleasesFrom = facts.spell(action)
	planned := len(r.Files)
	for _, each := range workflowsFor(options.Jobs, facts.Dialect) {
		file := facts.workflowFolder() + "/" + each.fileName()
		if r.keepsWorkflow(facts, each, file) {
			continue
		}
		if each.template == gateTemplate && !data.Forgejo {
			data.Watched = r.watchedWorkflows(facts)
		}
		data.Jobs, data.Merges = joinJobs(each.jobs, ","), slices.Contains(each.jobs, Merge)
		data.Permissions = Circumstances{Policy: facts.Policy}.Permissions(each.jobs...).Lines()
		var text strings.Builder
		if err := templates.ExecuteTemplate(&text, each.template+".yml", data); err != nil {
			return err
		}
		r.Files = append(r.Files, plan.File{Path: file, Content: text.String()})
	}
	if len(r.Files) > planned {
		r.adviseOnWorkflows(facts, options.Jobs, data, needsCopy)
	}
	return nil
}

// keepsWorkflow reports whether a workflow of the same path or name exists. It says how to add the jobs which that one lacks.
func (r *Result) keepsWorkflow(facts Facts, wanted newWorkflow, file string) bool {
	existing := facts.first(file)
	workflows, _ := facts.workflows()
	if at := slices.IndexFunc(workflows, func(each workflow) bool { return each.Name == wanted.name() }); at >= 0 {
		existing = cmp.Or(existing, workflows[at].file)
	}
	if existing == "" {
		return false
	}
	r.Kept(existing)
	for _, step := range facts.Steps() {
		all := jobsWhere(func(job Job) bool { return slices.Contains(step.Jobs, job) || slices.Contains(wanted.jobs, job) })
		if step.File == existing && len(all) > len(step.Jobs) {
			text := fmt.Sprintf("In %s, set `jobs: %s`.", existing, joinJobs(all, ","))
			if facts.Dialect.IsGitHub() {
				text += " Give that job these permissions: " + strings.Join(Circumstances{Policy: facts.Policy}.Permissions(all...).Lines(), ", ") + "."
			}
			r.then(text)
		}
	}
	return true
}

// watchedWorkflows returns, as YAML, the workflows after which the gate runs again.
func (r *Result) watchedWorkflows(facts Facts) string {
	// pullgate's own are listed whether or not they exist, so that they can be added later.
	own := []string{"pullgate review"}
	if facts.Dialect.IsGitHub() {
		own = []string{"pullgate relay", "pullgate review", "pullgate commands"}
	}
	var watched []string
	workflows, broken := facts.workflows()
	for _, each := range workflows {
		if each.checksPulls() && !slices.Contains(own, each.Name) && !slices.Contains(watched, each.Name) {
			watched = append(watched, each.Name)
		}
	}
	for _, file := range broken {
		r.note("workflows", "%s cannot be read: list it in the gate if it runs on pull requests", file)
	}
	if len(watched) > 0 {
		r.note("workflows", "the gate runs again after %s", render.List(watched, 5))
	} else {
		r.note("workflows", "none runs on pull requests: list each that you add in the gate")
	}
	for _, name := range watched {
		own = append(own, literalPattern(name))
	}
	return flowList(own)
}

// literalPattern escapes a name, since the forge reads it as a glob. GitHub refuses the workflow over "C++".
func literalPattern(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "+", `\+`, "[", `\[`, "]", `\]`, "!", `\!`).Replace(name)
}

func (r *Result) adviseOnWorkflows(facts Facts, jobs []Job, data workflowData, needsCopy bool) {
	switch {
	case data.Action.IsPlaceholder():
		r.then(fmt.Sprintf("Push pullgate's source to a repository of yours. Then replace %s in each new workflow with that repository and its commit.", data.Uses))
	case needsCopy:
		r.then(fmt.Sprintf("Push pullgate's source to %s, because the workflows use %s. This build of pullgate comes from no published release.", data.Action.Repo, data.Uses))
	}
	if !data.GitHub {
		r.then(fmt.Sprintf("Turn on Actions in the repository's settings. %s needs a runner with the label %s.", facts.Dialect, data.Runner))
	}
	if slices.Contains(jobs, Review) {
		r.then("Add the Actions secret ANTHROPIC_API_KEY. Without it, a review has only the findings that need no model.")
	}
	if slices.Contains(jobs, Merge) {
		r.then("Add the Actions secret PULLGATE_TOKEN, with a token that may merge. The workflow's own token can merge too, but its merges and branch updates start no CI.")
	}
}
