package doctorjob

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"pullgate/internal/forge"
	initjob "pullgate/internal/job/init"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/render"
	"pullgate/internal/setup"
	"pullgate/internal/textfile"
)

const appRemedy = "Check PULLGATE_APP_ID and its key, and install the App on the repository."

// A jobExam compares the permissions of each job that is turned on with the table in package setup.
type jobExam struct {
	*Diagnosis
	Options
	repo   pr.Repo
	client forge.Forge
	policy *policy.Policy
}

func examineJobs(ctx context.Context, loader *load.Loader, d *Diagnosis, options Options, config *policy.Policy) {
	repo, client, _ := loader.RepoForge(ctx) // It has answered before.
	e := &jobExam{Diagnosis: d, Options: options, repo: repo, client: client, policy: config}
	before := len(d.Checks)
	e.workflows(ctx, loader)
	// Only the server's own environment shows for certain that this token is the one that runs the jobs.
	switch served := setup.ServerJobs(config); {
	case options.App != nil:
		e.app(ctx, slices.Concat(served, options.Jobs))
	case len(options.Jobs) > 0:
		e.token(ctx, options.Jobs, ready.Fail)
	case options.Server:
		e.token(ctx, served, ready.Fail)
	case config.Serve != policy.Serve{}:
		e.token(ctx, served, ready.Warn)
	}
	if len(d.Checks) == before {
		d.add("jobs", ready.Skip, "no workflow runs one, and the policy turns none on for a server", "`pullgate init` sets jobs up. `pullgate doctor --jobs all` tries this token for each.")
	}
}

// judge adds a job's item. A missing permission that the job cannot do without gets the status worst.
func (e *jobExam) judge(job setup.Job, holder string, needs []setup.Need, allowed func(setup.Need) bool, worst ready.Status, remedy string) {
	status := ready.Pass
	var lacks []string
	for _, need := range slices.DeleteFunc(needs, allowed) {
		lacks = append(lacks, fmt.Sprintf("`%s` to %s", need, need.To))
		if !need.Optional {
			status = worst
		} else if status == ready.Pass {
			status = ready.Warn
		}
	}
	if status == ready.Pass {
		e.add("job:"+string(job), status, holder+" has the permissions", "")
	} else {
		e.add("job:"+string(job), status, holder+" lacks "+render.List(lacks, len(lacks)), remedy)
	}
}

func (e *jobExam) workflows(ctx context.Context, loader *load.Loader) {
	facts, err := e.readWorkflows(ctx, loader)
	if err != nil {
		e.add("workflows", ready.Fail, "cannot read the workflows: "+err.Error(), "Run this in a checkout of the repository.")
		return
	}
	for _, file := range facts.BrokenWorkflows() {
		e.add("workflows", ready.Warn, file+" is not a valid workflow, so its jobs were not examined", "Correct the file.")
	}
	for _, step := range facts.Steps() {
		if step.Action.Repo != "" && step.Action.IsPlaceholder() {
			e.add("workflows", ready.Fail, fmt.Sprintf("%s still has the placeholder %s", step.File, step.Action), "Replace it with the repository that holds pullgate, and a version or a commit.")
		}
		for _, job := range step.Jobs {
			e.workflowJob(step, job)
		}
	}
}

func (e *jobExam) workflowJob(step setup.Step, job setup.Job) {
	id := "job:" + string(job)
	ownToken := step.Token == "" || strings.Contains(step.Token, "github.token") || strings.Contains(step.Token, "GITHUB_TOKEN")
	circumstances := setup.Circumstances{Policy: e.policy, Unpublished: step.Unpublished}
	switch dialect := e.client.Dialect(); {
	case !ownToken:
		e.add(id, ready.Skip, step.File+" has a token of its own, which cannot be read from here", fmt.Sprintf("With that token, run `pullgate doctor --jobs %s`.", job))
	case !dialect.IsGitHub():
		e.add(id, ready.Pass, fmt.Sprintf("%s runs it, with the token that %s gives each workflow", step.File, dialect), "")
	case step.Permissions == nil:
		e.add(id, ready.Warn, step.File+" names no permissions, so it gets the repository's default ones", "Add these: "+strings.Join(circumstances.Permissions(job).Lines(), ", ")+".")
	default:
		e.judge(job, step.File, circumstances.Needs(job), step.Permissions.Allow, ready.Fail, "Add what it lacks under `permissions`.")
	}
	if job == setup.Merge && ownToken && !strings.Contains(step.Token, "||") {
		e.add(id, ready.Warn, step.File+" merges with the workflow's own token, which starts no CI", "Give the step the input `token`, with an App's or a person's token.")
	}
}

// readWorkflows reads the checkout's. Elsewhere it reads those that init writes, from the default branch.
func (e *jobExam) readWorkflows(ctx context.Context, loader *load.Loader) (facts setup.Facts, err error) {
	if loader.InCheckoutOf(ctx, e.repo) {
		facts, err = initjob.ReadFolder(ctx, loader)
	} else {
		var files map[string][]byte
		files, err = e.client.ReadFiles(ctx, e.repo, "HEAD", setup.WorkflowPaths(e.client.Dialect()))
		facts = setup.Facts{Entries: map[string]fs.FileMode{}, Texts: map[string]pr.Fact[string]{}}
		for file, data := range files {
			facts.Entries[file], facts.Entries[path.Dir(file)], facts.Texts[file] = 0, fs.ModeDir, pr.Partial(textfile.Decode(data))
		}
	}
	facts.Dialect = e.client.Dialect()
	return facts, err
}

func (e *jobExam) app(ctx context.Context, jobs []setup.Job) {
	installation, err := e.App.InstalledOn(ctx, e.repo)
	if err != nil {
		e.add("app", ready.Fail, err.Error(), appRemedy)
		return
	}
	if missing := installation.MissingEvents; len(missing) > 0 {
		e.add("app", ready.Warn, "the App does not get the events "+render.List(missing, len(missing)), "Subscribe to them in the App's settings. Until then, only a sweep notices those changes.")
	}
	for _, job := range setup.AllJobs() {
		if slices.Contains(jobs, job) {
			e.judge(job, "the App", setup.Circumstances{Policy: e.policy, App: true}.Needs(job), setup.Permissions(installation.Permissions).Allow,
				ready.Fail, "Add what it lacks in the App's settings. Then accept the change on its installation.")
		}
	}
}

// token tries the writes. Whether the token can read shows on real pull requests.
func (e *jobExam) token(ctx context.Context, jobs []setup.Job, worst ready.Status) {
	circumstances := setup.Circumstances{Policy: e.policy}
	var writes []string
	for name, level := range circumstances.Permissions(jobs...) {
		if level == setup.Write {
			writes = append(writes, name)
		}
	}
	refused, err := e.client.RefusedWrites(ctx, e.repo, slices.Sorted(slices.Values(writes)))
	if err != nil {
		e.add("jobs", worst, "cannot tell what the token may write: "+err.Error(), "Run this again.")
		return
	}
	allowed := func(need setup.Need) bool { return need.Level != setup.Write || refused[need.Name] == nil }
	for _, job := range jobs {
		var remedy string
		if lacks := slices.DeleteFunc(circumstances.Needs(job), allowed); len(lacks) > 0 {
			remedy = fmt.Sprintf("Use a token that may. This one was refused: %s.", render.Line(refused[lacks[0].Name].Error()))
		}
		e.judge(job, "this token", circumstances.Needs(job), allowed, worst, remedy)
	}
}

// asApp returns a loader that acts as the App's installation, for a server's machine that has no token.
func asApp(ctx context.Context, loader *load.Loader, app forge.App) (*load.Loader, error) {
	repo, _, err := loader.RepoForge(ctx)
	if app == nil || !load.Unauthenticated(err) {
		return loader, nil
	}
	installation, err := app.InstalledOn(ctx, repo)
	if err != nil {
		return loader, err
	}
	session, err := app.Session(installation.ID)
	if err != nil {
		return loader, err
	}
	settings := loader.Settings
	settings.Repo = repo.Host + "/" + repo.String()
	settings.Connected, err = session.Connect(ctx, forge.Options{Log: loader.Log})
	return load.New(settings), err
}
