// Package memory is a forge held in memory, for quick tests of what reads, judges and writes.
//
// It models no server: it answers from snapshots, and records the steps that it is given.
package memory

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// A Forge implements the part of [forge.Forge] that applying and publishing use. Any other method panics.
type Forge struct {
	forge.Forge

	// Pulls are those of one repository.
	Pulls  []*pr.Snapshot
	Viewer pr.Actor
	// Files holds each revision's files by path. "HEAD" is the default branch.
	Files map[string]map[string][]byte
	// Standing holds the published results, oldest first, and Publisher who set them if it was not the viewer.
	Standing  []plan.Status
	Publisher pr.Actor
	// Fail holds the error of a method, by its name. Unreadable holds that of Read, by number.
	Fail       map[string]error
	Unreadable map[int]error
	// OnApply, if set, runs before each write. It may change the forge, or refuse the write.
	OnApply func(plan.Step) error
	// Applied are the writes that were made.
	Applied []plan.Step

	mutex sync.Mutex
}

func (f *Forge) pull(number int) *pr.Snapshot {
	return f.Pulls[slices.IndexFunc(f.Pulls, func(pull *pr.Snapshot) bool { return pull.Number == number })]
}

// Dialect implements [forge.Forge].
func (f *Forge) Dialect() pr.Dialect { return pr.Dialect{} }

// Access implements [forge.Forge].
func (f *Forge) Access(context.Context, pr.Repo) (pr.Actor, pr.Permission, error) {
	return f.Viewer, pr.Write, f.Fail["Access"]
}

// Read implements [forge.Forge]. A snapshot's checks gain the statuses that stand on its head.
func (f *Forge) Read(ctx context.Context, repo pr.Repo, numbers []int, want forge.Want) forge.Batch {
	batch := forge.Batch{Files: pr.Partial(f.ReadFiles(ctx, repo, "HEAD", want.Files)), OwnerFiles: pr.Known(map[string][]byte{})}
	for _, number := range numbers {
		if err := f.Unreadable[number]; err != nil {
			batch.Pulls = append(batch.Pulls, forge.Outcome{Err: err})
			continue
		}
		pull := *f.pull(number)
		checks, _ := pull.Checks.Get()
		for _, status := range slices.Backward(f.Standing) {
			if status.Commit == pull.Head.SHA && status.App == "" {
				checks = append(slices.Clip(checks), pr.Check{Status: true, Name: status.Name, State: status.State, Description: status.Description, Creator: cmp.Or(f.Publisher, f.Viewer)})
			}
		}
		if pull.Viewer, pull.Checks = pr.Known(f.Viewer), pr.Known(checks); f.Fail["Checks"] != nil {
			pull.Checks = pr.Unknown[[]pr.Check](f.Fail["Checks"])
		}
		batch.Pulls = append(batch.Pulls, forge.Outcome{Pull: &pull})
	}
	return batch
}

// ReadBasics implements [forge.Forge]. With an error it still answers, so that a test notices an error that is ignored.
func (f *Forge) ReadBasics(_ context.Context, ref pr.IssueRef) (forge.Basics, error) {
	pull := f.pull(ref.Number)
	comments, _ := pull.Comments.Get()
	return forge.Basics{Head: pull.Head.SHA, Base: pull.Base.Name, State: pull.State, Title: pull.Title, Comments: len(comments)}, f.Fail["ReadBasics"]
}

// ReadFiles implements [forge.Forge].
func (f *Forge) ReadFiles(_ context.Context, _ pr.Repo, revision string, paths []string) (map[string][]byte, error) {
	found := map[string][]byte{}
	for _, path := range paths {
		if data, ok := f.Files[revision][path]; ok {
			found[path] = data
		}
	}
	return found, f.Fail["ReadFiles "+revision]
}

// Comments implements [forge.Forge].
func (f *Forge) Comments(_ context.Context, on pr.IssueRef) ([]pr.Comment, error) {
	comments, _ := f.pull(on.Number).Comments.Get()
	return comments, f.Fail["Comments"]
}

// Reviews implements [forge.Forge].
func (f *Forge) Reviews(_ context.Context, on pr.IssueRef) ([]pr.Review, error) {
	reviews, _ := f.pull(on.Number).Reviews.Get()
	return reviews, f.Fail["Reviews"]
}

// Issues implements [forge.Forge]. A pull request stands in for an issue.
func (f *Forge) Issues(_ context.Context, refs []pr.IssueRef) (issues []pr.Issue, _ error) {
	for _, ref := range refs {
		issues = append(issues, pr.Issue{IssueRef: ref, Body: f.pull(ref.Number).Body})
	}
	return issues, f.Fail["Issues"]
}

// OpenPulls implements [forge.Forge]. With an error, it lists only the first.
func (f *Forge) OpenPulls(_ context.Context, repo pr.Repo) iter.Seq2[forge.Page, error] {
	return func(yield func(forge.Page, error) bool) {
		var page forge.Page
		for _, pull := range f.Pulls {
			if pull.State == pr.Open && (f.Fail["OpenPulls"] == nil || len(page.Pulls) == 0) {
				page.Pulls = append(page.Pulls, pr.Selector{Repo: repo, Number: pull.Number})
			}
		}
		yield(page, f.Fail["OpenPulls"])
	}
}

// PullsAt implements [forge.Forge].
func (f *Forge) PullsAt(_ context.Context, _ pr.Repo, commit, _ string) (numbers []int, _ error) {
	for _, pull := range f.Pulls {
		if pull.Head.SHA == commit && pull.State == pr.Open {
			numbers = append(numbers, pull.Number)
		}
	}
	return numbers, f.Fail["PullsAt"]
}

// Published implements [forge.Forge].
func (f *Forge) Published(_ context.Context, step plan.Status) (plan.Status, pr.Actor, error) {
	for _, status := range slices.Backward(f.Standing) {
		if f.Fail["Published"] == nil && status.Commit == step.Commit && status.Name == step.Name && status.App == step.App {
			return status, cmp.Or(f.Publisher, f.Viewer), nil
		}
	}
	return plan.Status{}, pr.Actor{}, f.Fail["Published"]
}

// CanLabel implements [forge.Forge].
func (f *Forge) CanLabel(context.Context, pr.IssueRef) error { return f.Fail["CanLabel"] }

// Apply implements [forge.Forge]. Only statuses and comments show in later reads.
func (f *Forge) Apply(_ context.Context, step plan.Step) (forge.Receipt, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.OnApply != nil {
		if err := f.OnApply(step); err != nil {
			return forge.Receipt{}, err
		}
	}
	f.Applied = append(f.Applied, step)
	switch step := step.(type) {
	case plan.Status:
		f.Standing = append(f.Standing, step)
	case plan.Comment:
		f.AddComment(step.On.Number, step.Body)
	}
	return forge.Receipt{}, nil
}

// AddComment posts as the viewer, as another run would.
func (f *Forge) AddComment(number int, body string) {
	pull := f.pull(number)
	comments, _ := pull.Comments.Get()
	pull.Comments = pr.Known(append(comments, pr.Comment{ID: int64(len(comments) + 1), Author: f.Viewer, Body: body}))
}
