package ci

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/pr"
)

// A Run is the Actions run that pullgate is a job of. It is zero elsewhere.
type Run struct {
	ID       int64
	Workflow string
	// Runner names the machine, which tells our job from the run's others.
	Runner string
	// Job is our job's key in the workflow's file.
	Job string
}

// has reports whether a check belongs to the run. For a token that may not read Actions, it goes by
// the check's link.
func (r Run) has(check pr.Check) bool {
	if check.Run.ID != 0 {
		return check.Run.ID == r.ID
	}
	return check.App.IsActions() && strings.Contains(check.URL, fmt.Sprintf("/actions/runs/%d/", r.ID))
}

// JobsIn returns the run's jobs among a commit's checks, which name no runner.
func (r Run) JobsIn(checks []pr.Check) []pr.Job {
	newest, _ := standingAttempts(slices.DeleteFunc(slices.Clone(checks), func(check pr.Check) bool { return !r.has(check) }), nil)
	jobs := make([]pr.Job, len(newest))
	for i, check := range newest {
		jobs[i] = pr.Job{Name: check.Name, Finished: outcomeOf(check.State) != Running}
	}
	return jobs
}

// InProgressIn reports whether one of the run's jobs is in progress among a commit's checks, as ours must be.
func (r Run) InProgressIn(checks []pr.Check) bool {
	return slices.ContainsFunc(checks, func(check pr.Check) bool { return r.has(check) && check.State == pr.InProgress })
}

// OwnJob picks our job: the only unfinished one, or else the one on our runner.
func (r Run) OwnJob(jobs []pr.Job) (name string, found bool) {
	candidates := slices.DeleteFunc(slices.Clone(jobs), func(job pr.Job) bool { return job.Finished })
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(job pr.Job) bool { return job.Runner == "" || job.Runner != r.Runner })
	}
	if len(candidates) != 1 {
		return "", false
	}
	return candidates[0].Name, true
}

// MarkOwn marks the job that pullgate runs in, in this run and in the workflow's other runs, so that
// [Classify] does not wait for it. If that job is not among the jobs, nothing is marked.
func (r Run) MarkOwn(pull *pr.Snapshot, jobs []pr.Job) {
	name, found := r.OwnJob(jobs)
	if !found {
		return
	}
	checks, checksErr := pull.Checks.Get()
	// Two workflows can have one name, so the ID decides wherever it is known.
	ours := func(run pr.WorkflowRun) bool { return run.Workflow != "" && run.Workflow == r.Workflow }
	if at := slices.IndexFunc(checks, r.has); at >= 0 && checks[at].Run.WorkflowID != 0 {
		ours = func(run pr.WorkflowRun) bool { return run.WorkflowID == checks[at].Run.WorkflowID }
	}
	checks = slices.Clone(checks)
	for i, check := range checks {
		checks[i].Own = check.Name == name && (r.has(check) || ours(check.Run))
	}
	pull.Checks = pr.Partial(checks, checksErr)

	// Where we are the workflow's only job, a run that is queued behind this
	// one, or was cancelled in that queue, is ours too, though it shows no job.
	if suites, err := pull.Suites.Get(); len(jobs) == 1 {
		pull.Suites = pr.Partial(slices.DeleteFunc(slices.Clone(suites), func(suite pr.Suite) bool {
			return ours(suite.Run) && (suite.State == pr.Cancelled || outcomeOf(suite.State) == Running)
		}), err)
	}
}

// MarkOwnStatus marks our job on Gitea and Forgejo, where a job is a commit status
// named "WORKFLOW / JOB (EVENT)". It marks the statuses of all events, since the
// run for a comment sets none, and would wait for the job's own earlier failure.
func (r Run) MarkOwnStatus(pull *pr.Snapshot) {
	checks, err := pull.Checks.Get()
	jobOf := func(check pr.Check) string { return strings.TrimSuffix(check.Name, " ("+check.Run.Event+")") }
	own := r.Workflow + " / " + r.Job
	if !slices.ContainsFunc(checks, func(check pr.Check) bool { return check.Run.ID != 0 && jobOf(check) == own }) {
		// The job has a name of its own, so it is known only as the one of our run that is under way.
		running := slices.DeleteFunc(slices.Clone(checks), func(check pr.Check) bool { return check.Run.ID != r.ID || check.State != pr.InProgress })
		if len(running) != 1 {
			return
		}
		own = jobOf(running[0])
	}
	checks = slices.Clone(checks)
	for i, check := range checks {
		checks[i].Own = check.Run.ID != 0 && jobOf(check) == own
	}
	pull.Checks = pr.Partial(checks, err)
}
