package github

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// A reading is a snapshot in the making.
type reading struct {
	*pr.Snapshot
	err      error
	restarts int
	// replies holds the cursors of threads that have more comments, by thread.
	replies map[string]string
	// lacksRulesets says that the server's schema has no rulesets.
	lacksRulesets bool
	// stackErr is why it is unknown whether the pull request is in a stack.
	stackErr error
}

func (r *reading) alias() string { return "pull" + strconv.Itoa(r.Number) }

// Read reads distinct pull requests of one repository, usually in one request.
// Further requests fetch later pages, go round what was refused, and wait a few
// seconds for GitHub to work out whether an open pull request can merge.
func (c *Client) Read(ctx context.Context, repo pr.Repo, numbers []int, want forge.Want) forge.Batch {
	read := &reader{client: c, repo: repo, sections: distinct(want.Parts), files: newFileSet("HEAD", want.Files), ownerFiles: newFileSet("HEAD", want.OwnerFiles)}
	var tasks []task
	pulls := make([]*reading, len(numbers))
	for i, number := range numbers {
		pulls[i] = &reading{Snapshot: &pr.Snapshot{Repo: repo, Number: number}}
		tasks = append(tasks, read.start(pulls[i])...)
	}
	if len(numbers) == 0 {
		c.lookUp(ctx, repo, read.files, read.ownerFiles)
	}
	read.run(ctx, tasks)
	read.awaitMergeability(ctx, pulls)

	batch := forge.Batch{
		Files:      pr.Partial(read.files.contents(ctx, c, repo)),
		OwnerFiles: pr.Partial(read.ownerFiles.contents(ctx, c, forge.OwnerRepo(repo))),
	}
	fallback := map[string]pr.Fact[pr.BranchRules]{}
	for _, pull := range pulls {
		if pull.err == nil {
			c.readReplies(ctx, pull)
			c.readOldPaths(ctx, pull.Snapshot)
			c.readStackRules(ctx, pull)
			c.completeRulesets(ctx, pull, fallback)
			pull.err = context.Cause(ctx)
		}
		if pull.err != nil {
			batch.Pulls = append(batch.Pulls, forge.Outcome{Err: pull.err})
		} else {
			batch.Pulls = append(batch.Pulls, forge.Outcome{Pull: pull.Snapshot})
		}
	}
	return batch
}

// distinct drops repeated parts, whose lists would be read twice.
func distinct(parts []forge.Part) (once []forge.Part) {
	for _, part := range parts {
		if !slices.Contains(once, part) {
			once = append(once, part)
		}
	}
	return once
}

// A reader works through the tasks of one [Client.Read].
type reader struct {
	client   *Client
	repo     pr.Repo
	sections []forge.Part
	// files are the repository's own, and ownerFiles those of the owner's shared one.
	files, ownerFiles *fileSet
}

func (r *reader) start(pull *reading) []task {
	tasks := []task{{pull: pull, section: identity}}
	for _, section := range r.sections {
		if section == forge.Dependencies { // GitHub lets no pull request depend on another.
			pull.Dependencies = pr.Known[[]pr.Dependency](nil)
			continue
		}
		tasks = append(tasks, task{pull: pull, section: section})
	}
	if slices.Contains(r.sections, forge.Rulesets) {
		tasks = append(tasks, task{pull: pull, section: stack})
	}
	return tasks
}

// run asks until no task is left. Each round settles a task, moves it to a
// later page or moves it to a smaller form, so the rounds end.
func (r *reader) run(ctx context.Context, tasks []task) {
	for len(tasks) > 0 {
		tasks = r.ask(ctx, tasks)
	}
}

// ask sends one request for the tasks, and returns those that follow from it.
func (r *reader) ask(ctx context.Context, tasks []task) []task {
	if tasks = r.dropRefused(tasks); len(tasks) == 0 {
		return nil
	}
	mode := retryRead
	if len(pullsOf(tasks)) > 1 {
		mode = retryBatch
	}
	request := buildRequest(tasks, r.files.unread(), r.ownerFiles.unread())
	reply := &reply{}
	var err error
	reply.problems, err = r.client.post(context.WithValue(ctx, batchKey{}, len(pullsOf(tasks))), mode, request.String(), repoVariables(r.repo), reply)
	r.ownerFiles.takeFromOwner(reply)
	switch {
	case timedOut(err):
		return r.split(ctx, tasks, err)
	case err != nil:
		return r.fail(tasks, err)
	case len(tasks) > 1 && slices.ContainsFunc(reply.problems, (*graphError).tooHeavy):
		return r.split(ctx, tasks, reply.problems[0])
	case reply.Repository == nil, slices.ContainsFunc(reply.problems, (*graphError).pathless):
		return r.recover(ctx, tasks, request, reply.problems)
	}
	r.files.decode(reply)
	var next []task
	for _, pull := range pullsOf(tasks) {
		own := slices.DeleteFunc(slices.Clone(tasks), func(each task) bool { return each.pull != pull })
		next = append(next, r.decode(pull, own, reply)...)
	}
	return next
}

func repoVariables(repo pr.Repo) map[string]any {
	return map[string]any{"owner": repo.Owner, "name": repo.Name}
}

// decode stores a reply's answers to one pull request's tasks.
func (r *reader) decode(pull *reading, tasks []task, reply *reply) []task {
	answer, err := reply.answer(pull)
	switch {
	case err != nil:
		return r.fail(tasks, err)
	case answer == nil:
		return r.recoverPull(pull, tasks, reply.problems)
	case pull.Head.SHA != "" && pull.Head.SHA != answer.HeadRefOid:
		return r.restart(pull)
	}
	pull.Head.SHA = answer.HeadRefOid
	var next []task
	for _, each := range tasks {
		var fault error
		if problem := faultOf(each, reply.problems); problem != nil {
			if fields, _ := each.owns(problem); reducible(each, fields) {
				next = append(next, r.refuse(each, problem)...)
				continue
			}
			fault = problem
		}
		after := handlers()[each.section].decode(pull, answer, fault)
		if after != "" && after == each.after {
			r.fail([]task{each}, errSamePage)
		} else if after != "" {
			each.after = after
			next = append(next, each)
		}
	}
	return next
}

// restart reads a pull request anew because it was pushed to between two requests.
func (r *reader) restart(pull *reading) []task {
	const maxRestarts = 2
	*pull = reading{Snapshot: &pr.Snapshot{Repo: r.repo, Number: pull.Number}, restarts: pull.restarts + 1}
	if pull.restarts > maxRestarts {
		pull.err = errors.New("its head keeps moving: try again when the pushes have stopped")
	}
	return r.start(pull)
}

// awaitMergeability asks again while GitHub makes its test merges, which the
// first read of a pull request often starts.
func (r *reader) awaitMergeability(ctx context.Context, pulls []*reading) {
	for _, wait := range []time.Duration{500 * time.Millisecond, time.Second, 2 * time.Second} {
		var tasks []task
		for _, pull := range pulls {
			merge, err := pull.Mergeability.Get()
			if pull.err == nil && err == nil && pull.State == pr.Open && merge.State == pr.MergeComputing && !merge.Conflicting {
				tasks = append(tasks, task{pull: pull, section: forge.Mergeability})
			}
		}
		if len(tasks) == 0 || r.client.sleep(ctx, wait) != nil {
			return
		}
		r.run(ctx, tasks)
	}
}
