// Package fixjob runs `pullgate fix`: it gives package fix a scratch clone and findings, and delivers the repairs.
package fixjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/fix"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/llm"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review"
	"pullgate/internal/review/analyze"
	"pullgate/internal/review/conventions"
	"pullgate/internal/source"
)

// The limits of a repair that sets none.
const (
	DefaultCheckTimeout = 10 * time.Minute
	DefaultCITimeout    = 30 * time.Minute
)

// Options are the flags of the fix job. The embedded Answer, if any, holds
// the findings to repair, and its Timeout bounds each use of the model or agent.
type Options struct {
	reviewjob.Options
	// Threads takes the findings from the unresolved threads of review bots and maintainers.
	Threads bool
	// Only picks findings by id.
	Only []string
	// Agent is a coding agent's command line; "" has the model propose edits.
	Agent      string
	AllowPaths []string
	// Checks and MaxRounds replace the policy's, unless they are zero.
	Checks       []string
	MaxRounds    int
	CheckTimeout time.Duration
	// Push commits and pushes, waits for CI, and posts the second review.
	Push      bool
	CITimeout time.Duration
	// TrustFork is asked before code from a source such as "ann's fork" is run. Nil is a no.
	TrustFork func(source string) (bool, error)
}

// A repair is one change on its way through repair.
type repair struct {
	*reviewjob.Work
	options   Options
	workspace *workspace
	// start is the tree to repair, and startBranch what was checked out then.
	start, startBranch string
	// notPicked are the blocking findings that Only left out. They still count in what is posted.
	notPicked []finding.Finding
}

// Run repairs findings in a scratch clone, and delivers what was kept. A result
// beside an error is a repair that could not be delivered as asked.
func Run(ctx context.Context, loader *load.Loader, options Options) (result *fix.Result, err error) {
	work, err := reviewjob.Start(ctx, loader, options.Options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, work.Close()) }()
	f := &repair{Work: work, options: options}
	f.startBranch = f.branchName(ctx)
	if work.Model, err = reviewjob.OpenModel(loader, options.ModelOptions, work.RepoKey); err != nil {
		return nil, err
	}
	if err := f.validate(ctx); err != nil {
		return nil, err
	}
	if err := f.openWorkspace(ctx); err != nil {
		return nil, err
	}
	found, err := f.findings(ctx)
	if err != nil {
		return nil, err
	}
	if !f.canRepair() && !slices.ContainsFunc(found.items, (*fix.Item).HasReplacement) {
		return nil, f.noRepairer()
	}
	f.notPicked = found.notPicked
	loop, err := f.loop(ctx, found.records)
	if err != nil {
		return nil, err
	}
	if result, err = loop.Run(ctx, found.items); err != nil {
		return nil, err
	}
	if empty := f.workspace.EmptySubmodules(); len(empty) > 0 {
		result.Notes = append(result.Notes, "These submodules were empty in the scratch clone, because this checkout lacks their commits: "+
			render.List(empty, 5)+". `git submodule update --init` fetches them.")
	}
	result.Gaps, result.Notes = append(result.Gaps, found.gaps...), append(result.Notes, found.notes...)
	return result, f.deliver(ctx, result)
}

func (f *repair) checks() []string {
	if len(f.options.Checks) > 0 {
		return f.options.Checks
	}
	return f.Policy.Review.LocalChecks
}

// validate refuses, before anything is spent or run, what cannot or may not be done.
func (f *repair) validate(ctx context.Context) error {
	options := f.options
	switch {
	case !f.canRepair() && options.Answer == nil && !options.Threads:
		return f.noRepairer()
	case f.Pull == nil && (options.Push || options.Threads):
		return errors.New("--push and --threads need a pull request: name one, or push your commits first")
	case options.Push && f.Pull.State != pr.Open:
		return load.RequireOpen(f.Pull)
	case options.Agent == "" && len(f.checks()) == 0:
		return nil // None of the code is run.
	}
	source, err := f.untrustedSource(ctx)
	if source == "" || err != nil {
		return err
	}
	if options.TrustFork != nil {
		if trusted, err := options.TrustFork(source); trusted || err != nil {
			return err
		}
	}
	return fmt.Errorf("this would run code from %s with your rights, and there is no sandbox: read the change, then give --trust-fork", source)
}

// untrustedSource says where the code came from, if that is outside the project's own branches.
func (f *repair) untrustedSource(ctx context.Context) (string, error) {
	if pull := f.Described; pull != nil && pull.Fork {
		owner, _, _ := strings.Cut(cmp.Or(pull.HeadRepo, pull.Author.String()), "/")
		return owner + "'s fork", nil
	} else if f.Pull != nil {
		return "", nil
	}
	checkout, err := f.Loader.Checkout(ctx)
	if err != nil {
		return "", nil //nolint:nilerr // Opening the workspace reports it.
	}
	head, err := checkout.Head(ctx)
	if head == "" {
		return "", err
	}
	if foreign, err := checkout.HasForeignCommits(ctx, f.BaseCommit, head); !foreign {
		return "", err
	}
	return "a fork or a pull request that was fetched by hand", nil
}

// canRepair reports whether a model or an agent can write repairs.
func (f *repair) canRepair() bool { return f.Model.Meter != nil || f.options.Agent != "" }

func (f *repair) noRepairer() error {
	return fmt.Errorf("repairs need --agent or a model, unless a finding has a replacement, and %w", cmp.Or(f.Model.Unavailable, errors.New("--model is none")))
}

func (f *repair) openWorkspace(ctx context.Context) (err error) {
	parent := f.Change.Commit
	if f.options.Scope.Diff != nil {
		// A diff file says what to look at; the code is the work tree's.
		code, err := source.Open(ctx, f.Loader, source.Scope{Worktree: true})
		if err != nil {
			return fmt.Errorf("--diff needs a checkout with the diff applied: %w", err)
		}
		f.OnClose(code.Close)
		if err := code.Load(ctx); err != nil {
			return err
		}
		f.Repo, f.Head, f.Change.Head, parent = code.Repo, code.Head, code.Change.Head, ""
	}
	if f.Repo == nil {
		return errors.New("a repair needs the commits, and they could not be fetched: run this in a checkout that has them")
	}
	if f.start, err = f.Repo.TreeOf(ctx, f.Head); err != nil {
		return err
	}
	if checkout, err := f.Loader.Checkout(ctx); err == nil {
		if err := f.Repo.BorrowSubmodules(ctx, checkout); err != nil {
			return err
		}
	}
	var scratch *git.Scratch
	if scratch, err = f.Repo.Scratch(parent); err != nil {
		return err
	}
	f.OnClose(scratch.Close)
	_, mask, _ := analyze.Mask(ctx, f.Change)
	f.workspace = &workspace{Scratch: scratch, repo: f.Repo, timeout: cmp.Or(f.options.CheckTimeout, DefaultCheckTimeout), mask: mask}
	return nil
}

func (f *repair) timeout() time.Duration { return cmp.Or(f.options.Timeout, reviewjob.DefaultTimeout) }

func (f *repair) loop(ctx context.Context, records []finding.Suggestion) (fix.Loop, error) {
	config := f.Policy.Review
	loop := fix.Loop{
		Workspace: f.workspace, Review: f.reviewRound, Start: f.start, Checks: f.checks(), MaxRounds: cmp.Or(f.options.MaxRounds, config.MaxRounds),
		Limits:  fix.Limits{Allow: f.options.AllowPaths, RecordsFolder: config.Documentation.DecisionRecordsPath},
		Records: records, Progress: f.options.Progress, Replace: f.options.Agent == "",
	}
	if f.options.Agent != "" {
		loop.Repair = f.workspace.agent(f.options.Agent, f.timeout())
	} else if f.Model.Meter != nil {
		loop.Repair = f.repairByModel
	}
	rules, _, err := conventions.Read(ctx, f.Change.Base, f.Change.Files)
	if err != nil && !errors.Is(err, diff.ErrPartialTree) {
		return loop, err
	}
	for _, rule := range rules {
		loop.Conventions += "From " + rule.Label() + ":\n\n" + f.workspace.mask(rule.Text) + "\n"
	}
	if f.options.Agent != "" || len(loop.Checks) > 0 {
		f.Loader.Note(ctx, "working in a scratch clone, which is not a sandbox: checks and agents run with your rights")
	}
	return loop, nil
}

func (f *repair) repairByModel(ctx context.Context, task fix.Task) (map[string]string, error) {
	timed, cancel := context.WithTimeout(ctx, f.timeout())
	defer cancel()
	declined, err := fix.ByModel(f.Model.Meter, f.workspace)(timed, task)
	if timed.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w: the model took more than %s", llm.ErrBudget, f.timeout())
	}
	return declined, err
}

// reviewRound reviews what one round changed. With no model the analysers still look.
func (f *repair) reviewRound(ctx context.Context, from, to string, open []finding.Finding) (fix.Assessment, error) {
	change, err := f.workspace.unmasked(ctx, from, to)
	if err != nil {
		return fix.Assessment{}, err
	}
	change.Base, change.Title = f.Change.Base, "Repair the findings of a review"
	change.Description = "This change is meant to repair the findings below. Report one again if its failure can still happen.\n"
	for i, each := range open {
		change.Description += fmt.Sprintf("\n- %s: %s %s", each.Path, each.Claim, each.Failure)
		open[i].Earlier = true
		if each.Removed {
			open[i].Quote = "" // Its code was gone all along, which is no sign of a repair.
		}
	}
	timed, cancel := context.WithTimeout(ctx, f.timeout())
	defer cancel()
	// Nothing that a repair touched may go unseen.
	config := *f.Policy
	config.Review.IgnorePaths, config.Review.MaxRemarks = nil, 0
	result, err := review.Run(timed, change, review.Options{Policy: &config, Docs: true, Prior: review.Prior{Open: open}, Model: f.Model.Client(), ModelOff: f.Model.Meter == nil})
	if err != nil {
		return fix.Assessment{}, err
	}
	assessment := fix.Assessment{Judged: result.Judged && result.Complete, Gap: strings.Join(result.Gaps, " ")}
	for _, fixed := range result.Fixed {
		// Code can be reworded and keep its defect.
		if !slices.ContainsFunc(result.Findings, func(found finding.Finding) bool { return !found.Earlier && finding.Same(fixed, found) }) {
			assessment.Gone = append(assessment.Gone, fixed.ID)
		}
	}
	for _, found := range result.Findings {
		if !found.Earlier && !slices.ContainsFunc(result.Fixed, func(fixed finding.Finding) bool { return finding.Same(fixed, found) }) {
			assessment.New = append(assessment.New, found)
		}
	}
	return assessment, nil
}
