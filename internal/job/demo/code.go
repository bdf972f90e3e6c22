package demojob

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"pullgate/internal/backend/git"
	fixjob "pullgate/internal/job/fix"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/source"
)

// This file has the demos that work on an invented branch, in a temporary git repository.

// onBranch runs a job on that branch, with the scripted answer in place of a model's.
func onBranch(ctx context.Context, run func(*load.Loader, reviewjob.Options) error) (err error) {
	dir, err := os.MkdirTemp("", "pullgate-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	base, baseErr := fs.Sub(files, "files/main")
	head, headErr := fs.Sub(files, "files/branch")
	answer, answerErr := files.ReadFile("files/answer.json")
	if err := errors.Join(baseErr, headErr, answerErr); err != nil {
		return err
	}
	if err := git.Invent(ctx, dir, base, head, "Add percentage discounts"); err != nil {
		return err
	}
	return run(load.New(load.Settings{Dir: dir}), reviewjob.Options{
		Scope: source.Scope{Base: "main"}, DryRun: true, ModelOptions: reviewjob.ModelOptions{Model: "none"},
		Answer: &reviewjob.Answer{Name: "the scripted answer", Text: string(answer)},
	})
}

func (p *page) review(ctx context.Context) error {
	return onBranch(ctx, func(loader *load.Loader, options reviewjob.Options) error {
		reviewed, err := reviewjob.Run(ctx, loader, options)
		if err != nil {
			return err
		}
		p.show(p.say("An invented branch, reviewed offline."), "\n",
			p.scripted("the model's answer, which is a summary and one finding. No model was asked."), "\n",
			p.say("The rest is real. pullgate confirms that the quoted code is there, and works out its line. It finds the risky migration with no model."))
		p.show(p.typed("pullgate review --base main"), reviewed.Text(p.term))
		return nil
	})
}

func (p *page) fix(ctx context.Context) error {
	return onBranch(ctx, func(loader *load.Loader, options reviewjob.Options) error {
		result, err := fixjob.Run(ctx, loader, fixjob.Options{Options: options, Checks: []string{"sh cart_test.sh"}})
		if err != nil {
			return err
		}
		p.show(p.say("An invented branch whose test fails, repaired offline."), "\n",
			p.scripted("the model's finding, and the line that it proposes. No model was asked."), "\n",
			p.say("The rest is real. pullgate runs the test in a scratch clone, before and after the repair."))
		p.show(p.typed(`pullgate fix --base main --check "sh cart_test.sh" --dry-run`), result.Text(p.term))
		return nil
	})
}
