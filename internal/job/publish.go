package job

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pullgate/internal/check"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/rules/ci"
	"pullgate/internal/rules/gate"
)

// A Publication is what is to be reported on head commits, but for what already stands.
type Publication []posting

// Plan lists the writes.
func (p Publication) Plan() plan.Plan {
	var todo plan.Plan
	for _, each := range p {
		todo.Steps = append(todo.Steps, each.step)
	}
	return todo
}

// Annotate gives each result the writes on its head, for its JSON.
func (p Publication) Annotate(rows []ready.Row) {
	onHead := map[[2]string][]plan.Step{}
	for _, each := range p {
		head := [2]string{each.step.Repo.String(), each.step.Commit}
		onHead[head] = append(onHead[head], each.step)
	}
	for _, row := range rows {
		if row.Err == nil {
			row.Result.Plan = &plan.Plan{Steps: onHead[[2]string{row.Result.Repo, row.Result.Head}]}
		}
	}
}

// GateReady is [Runner.Ready] as a required check judges, with the verdicts to
// publish. There may be some beside an error: what could not be read is pending.
func (r *Loader) GateReady(ctx context.Context, selection Selection, options ReadyOptions) ([]ready.Row, Publication, error) {
	outcomes, todo, err := (&Gate[*ready.Result]{
		runner: r, Name: ci.ReadyName, Parts: ReadyParts(),
		Enforcement: func(*policy.Policy) Enforcement { return Binding },
		Judge: func(ctx context.Context, read LoadedPull) (*ready.Result, error) {
			ready.AsGate(read.Snapshot, options.Strict || read.Policy.Ready.Strict)
			return r.readyOf(ctx, read, selection, options)
		},
	}).run(ctx, selection)
	rows, err := rowsOf(selection, outcomes, err)
	return rows, todo, err
}

// GateCheck is to [Runner.Check] what [Runner.GateReady] is to [Runner.Ready].
func (r *Loader) GateCheck(ctx context.Context, selection Selection, options CheckOptions) (*check.Result, Publication, error) {
	outcomes, todo, err := (&Gate[*check.Result]{
		runner: r, Name: ci.CheckName, Parts: CheckParts(),
		Enforcement: options.enforcement,
		Judge: func(ctx context.Context, read LoadedPull) (*check.Result, error) {
			return r.checkOf(ctx, read, options)
		},
	}).run(ctx, selection)
	if len(outcomes) == 0 {
		return nil, todo, err
	}
	return outcomes[0].Value, todo, cmp.Or(outcomes[0].Err, err)
}

// enforcement takes an unknown policy for strict, unless the flag says otherwise.
func (o CheckOptions) enforcement(config *policy.Policy) Enforcement {
	level := policy.Strict
	if config != nil {
		if !config.Check.Enabled {
			return Disabled
		}
		level = config.Check.EnforcementLevel
	}
	if cmp.Or(o.Enforcement, level) != policy.Strict {
		return Advisory
	}
	return Binding
}

// Publish makes each write, whatever became of those before, and returns those
// that were made. If GitHub denies the first, it stops with [ErrReadOnly].
func (r *Loader) Publish(ctx context.Context, todo Publication) (done []plan.Step, err error) {
	var failures []error
	for _, each := range todo {
		step, err := r.post(ctx, each)
		if step != nil {
			done = append(done, step)
		}
		switch denied := errors.Is(err, ErrReadOnly); {
		case denied && len(done)+len(failures) == 0:
			return nil, err
		case denied: // A later denial is a failure like any other, and must not excuse the rest.
			failures = append(failures, errors.New(err.Error()))
		case err != nil:
			failures = append(failures, err)
		}
	}
	return done, errors.Join(failures...)
}

// PublishReady judges as the gate, and publishes. A row whose verdict could not
// be published has both its result and an error.
func (r *Loader) PublishReady(ctx context.Context, selection Selection, options ReadyOptions) ([]ready.Row, error) {
	rows, todo, err := r.GateReady(ctx, selection, options)
	var denied error
	for _, each := range todo {
		failure := denied
		if failure == nil {
			_, failure = r.post(ctx, each)
		}
		if errors.Is(failure, ErrReadOnly) {
			denied = failure
		}
		for i, row := range rows {
			if failure != nil && row.Err == nil && row.Result.Head == each.step.Commit && row.Result.Repo == each.step.Repo.String() {
				rows[i].Err = failure
			}
		}
	}
	return rows, err
}

// PublishCheck judges as the gate, and publishes. If that fails, it returns the result with the error.
func (r *Loader) PublishCheck(ctx context.Context, selection Selection, options CheckOptions) (*check.Result, error) {
	result, todo, err := r.GateCheck(ctx, selection, options)
	_, failure := r.Publish(ctx, todo)
	return result, cmp.Or(err, failure)
}

// PassQueueCommit passes a merge queue's commit for each of the jobs that
// publishes. Its pull requests were judged before they joined the queue.
func (r *Loader) PassQueueCommit(ctx context.Context, repo pr.Repo, commit string, jobs []string) error {
	const summary = "Passes: each pull request was judged before it joined the merge queue."
	client, err := r.Forge(repo.Host)
	if err != nil {
		return err
	}
	place := target{repo: repo, commit: commit}
	place.viewer, _, err = client.Access(ctx, repo)
	if err != nil {
		return err
	}
	var todo Publication
	for _, name := range []string{ci.ReadyName, ci.CheckName} {
		if slices.ContainsFunc(jobs, func(job string) bool { return "pullgate/"+job == name }) {
			todo = append(todo, r.propose(ctx, client, place, name, gate.Result{Grade: gate.Pass, Summary: summary, Report: summary})...)
		}
	}
	_, err = r.Publish(ctx, todo)
	return err
}

// PullsAt returns the open pull requests whose head is a commit.
func (r *Loader) PullsAt(ctx context.Context, repo pr.Repo, commit string) ([]int, error) {
	client, err := r.Forge(repo.Host)
	if err != nil {
		return nil, err
	}
	return client.PullsAt(ctx, repo, commit, "")
}
