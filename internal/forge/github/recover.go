package github

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// This file decides what to ask next when a request, or part of one, fails.

// dropRefused settles the tasks that are known to fail, and shrinks those
// whose full form is.
func (r *reader) dropRefused(tasks []task) []task {
	var left []task
	for _, each := range tasks {
		switch refused := r.client.refusals.of(r.repo, each.section); {
		case each.pull.err != nil:
		case refused.cause != nil:
			r.fail([]task{each}, refused.cause)
		default:
			each.reduced = each.reduced || refused.reduce
			left = append(left, each)
		}
	}
	return left
}

// fail marks the tasks' sections unknown. Nothing follows from them.
func (r *reader) fail(tasks []task, cause error) []task {
	for _, each := range tasks {
		if _, rejected := errors.AsType[*forge.AuthError](cause); rejected && each.pull.err == nil {
			each.pull.err = cause
		}
		handlers()[each.section].decode(each.pull, &answer{}, cause)
	}
	r.files.fault, r.ownerFiles.fault = cause, cause
	return nil
}

// refuse moves a task to its smaller form, or fails it if there is none.
func (r *reader) refuse(refused task, cause error) []task {
	problem, ok := errors.AsType[*graphError](cause)
	permanent := ok && problem.permanent() && refused.section != identity
	if _, ok := reducedForm(refused.section); ok && !refused.reduced {
		if permanent {
			r.client.refusals.add(r.repo, refused.section, refusal{reduce: true})
		}
		refused.reduced = true
		return []task{refused}
	}
	if permanent {
		r.client.refusals.add(r.repo, refused.section, refusal{cause: cause})
	}
	return r.fail([]task{refused}, cause)
}

// refuseBlamed refuses the tasks that blame finds an error for, and keeps the
// others to be asked again. It reports whether it found any.
func (r *reader) refuseBlamed(tasks []task, blame func(task) *graphError) (next []task, found bool) {
	for _, each := range tasks {
		if problem := blame(each); problem != nil {
			found = true
			next = append(next, r.refuse(each, problem)...)
		} else {
			next = append(next, each)
		}
	}
	return next, found
}

// recover handles a reply of no use: the query was refused whole, an error has no
// path or spread upwards from a non-null field, or there is no such repository.
func (r *reader) recover(ctx context.Context, tasks []task, request *request, problems []*graphError) []task {
	if len(problems) == 0 {
		return r.fail(tasks, errNoValue)
	}
	blamed := map[forge.Part]*graphError{}
	for _, problem := range problems {
		if slices.Equal(problem.fields(), []string{"repository"}) {
			return r.fail(tasks, explain(r.repo, problem))
		}
		if section, ok := request.blame(problem, tasks); ok {
			blamed[section] = problem
		}
	}
	next, found := r.refuseBlamed(tasks, func(each task) *graphError {
		if problem := faultOf(each, problems); problem != nil {
			return problem
		}
		return blamed[each.section]
	})
	if !found {
		return r.split(ctx, tasks, problems[0])
	}
	return next
}

// recoverPull handles a null pull request: an error in a non-null field spread
// upwards, or there is no such pull request.
func (r *reader) recoverPull(pull *reading, tasks []task, problems []*graphError) []task {
	next, found := r.refuseBlamed(tasks, func(each task) *graphError { return faultOf(each, problems) })
	if found {
		return next
	}
	pull.err = errNoValue
	for _, problem := range problems {
		if fields := problem.fields(); len(fields) == 0 || slices.Contains(fields, pull.alias()) {
			pull.err = problem
			if problem.Type == "NOT_FOUND" {
				pull.err = forge.ErrNoPull
			}
		}
	}
	return nil
}

func explain(repo pr.Repo, problem *graphError) error {
	if problem.Type == "NOT_FOUND" {
		return noRepoError{repo}
	}
	return problem
}

// A noRepoError is [forge.ErrNoRepo] with the repository's name.
type noRepoError struct{ repo pr.Repo }

func (e noRepoError) Error() string {
	return fmt.Sprintf("there is no repository %s, or the token cannot see it", e.repo.Qualified())
}

func (noRepoError) Unwrap() error { return forge.ErrNoRepo }

// split asks in two halves what failed with no part to blame, as a query
// that timed out does: first by pull request, then by section. A pull request's
// identity goes first and alone, since without it the rest is not worth asking.
func (r *reader) split(ctx context.Context, tasks []task, cause error) []task {
	middle := len(tasks) / 2
	if pulls := pullsOf(tasks); len(pulls) > 1 {
		middle = slices.IndexFunc(tasks, func(each task) bool { return each.pull == pulls[len(pulls)/2] })
	} else if len(tasks) == 1 {
		return r.refuse(tasks[0], cause)
	} else if tasks[0].section == identity {
		middle = 1
	}
	// Each half runs to its end, or their later pages would join up again.
	waiting := tasks[middle].pull
	restarts := waiting.restarts
	r.run(ctx, tasks[:middle])
	if waiting.restarts == restarts { // A restart has read the second half too.
		r.run(ctx, tasks[middle:])
	}
	return nil
}

// faultOf returns the first error that makes a task's answer incomplete.
func faultOf(each task, problems []*graphError) *graphError {
	for _, problem := range problems {
		if _, ok := each.owns(problem); ok && !problem.under(handlers()[each.section].optional) {
			return problem
		}
	}
	return nil
}

// reducible reports whether a task's smaller form leaves out one of the fields.
func reducible(each task, fields []string) bool {
	smaller, ok := reducedForm(each.section)
	return ok && !each.reduced && slices.ContainsFunc(fields, func(field string) bool { return !smaller.mentions(field) })
}
