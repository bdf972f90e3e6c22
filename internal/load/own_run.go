package load

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/forge/forges"
	"pullgate/internal/pr"
	"pullgate/internal/rules/ci"
)

// OwnRun is the Actions run that pullgate is a job of. It is zero elsewhere.
type OwnRun struct {
	ci.Run
	// Repo is the "owner/name" that it runs in, and URL its page. Either may be empty.
	Repo, URL string
}

// OwnRunFromEnv reads the variables that Actions sets.
func OwnRunFromEnv() OwnRun {
	id, err := strconv.ParseInt(forges.RunNumber(), 10, 64)
	if err != nil {
		return OwnRun{}
	}
	run := ci.Run{ID: id, Workflow: forges.ActionsValue("WORKFLOW"), Runner: os.Getenv("RUNNER_NAME"), Job: forges.ActionsValue("JOB")}
	own := OwnRun{Run: run, Repo: forges.ActionsValue("REPOSITORY")}
	if server := forges.ActionsValue("SERVER_URL"); server != "" && own.Repo != "" {
		own.URL = fmt.Sprintf("%s/%s/actions/runs/%d", server, own.Repo, id)
	}
	return own
}

// markOwnJob keeps our own job from holding up its own verdict. A job that
// cannot be told from the others counts like any check.
func (l *Loader) markOwnJob(ctx context.Context, read Pull) {
	own, pull := l.OwnRun, read.Snapshot
	checks, _ := pull.Checks.Get()
	elsewhere := own.Repo != "" && !strings.EqualFold(own.Repo, pull.Repo.String())
	switch {
	case own.ID == 0 || elsewhere:
		return
	case !pull.Dialect.IsGitHub():
		own.MarkOwnStatus(pull)
		return
	case !slices.ContainsFunc(checks, func(check pr.Check) bool { return check.App.IsActions() }):
		return
	}
	jobs := own.JobsIn(checks)
	if _, found := own.OwnJob(jobs); !found || !own.InProgressIn(checks) {
		// The run is on another commit, has several jobs under way, or does not show ours yet.
		jobs, _ = l.ownJobs.Get(pull.Repo, func() ([]pr.Job, error) {
			listed, err := read.Forge.Jobs(ctx, pull.Repo, own.ID)
			if err != nil {
				l.Note(ctx, fmt.Sprintf("cannot tell which job of run %d is our own (%v): give the workflow `actions: read`", own.ID, err))
			}
			return listed, err
		})
	}
	own.MarkOwn(pull, jobs)
}
