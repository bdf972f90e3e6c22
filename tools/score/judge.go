package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pullgate/internal/backend/git"
	"pullgate/internal/backend/model"
	"pullgate/internal/llm"
	"pullgate/internal/review/brief"
	"pullgate/internal/review/inspect"
)

// errUngraded withholds the scores, because leaving changes out could raise them.
var errUngraded = errors.New("some changes are not graded yet")

// maxDiffBytes is how much of a change a model is shown. It can read the rest with its tools.
const maxDiffBytes = 200_000

type judgeOptions struct {
	labels, only, work, clones, model string
	budget                            float64
	arms                              []arm
}

func (o *judgeOptions) parse(args []string) error {
	flags := flag.NewFlagSet("score judge", flag.ExitOnError)
	flags.StringVar(&o.labels, "labels", "", labelsUsage)
	flags.StringVar(&o.only, "only", "", onlyUsage)
	flags.StringVar(&o.clones, "clones", "", clonesUsage)
	flags.StringVar(&o.work, "work", "", "the folder for the judge's tasks and grades")
	flags.StringVar(&o.model, "model", "none", "the judge, named as for pullgate's --model; none only writes the tasks")
	flags.Float64Var(&o.budget, "budget", model.DefaultBudgetUSD, "the most that the model may spend on one change, in US dollars")
	flags.Func("arm", "a reviewer and its results, as `NAME=FOLDER` (repeatable)", o.addArm)
	if err := flags.Parse(args); err != nil {
		return err
	}
	if o.labels == "" || o.work == "" || o.clones == "" || len(o.arms) == 0 {
		flags.Usage()
		return errors.New("give -labels, -clones, -work and at least one -arm")
	}
	return nil
}

func (o *judgeOptions) addArm(value string) error {
	name, folder, _ := strings.Cut(value, "=")
	if name == "" || folder == "" || slices.ContainsFunc(o.arms, func(other arm) bool { return other.name == name }) {
		return errors.New("write NAME=FOLDER, with a different name for each arm")
	}
	o.arms = append(o.arms, arm{name, folder})
	_, err := os.Stat(folder)
	return err
}

// judge grades what has no grades yet, so it can be run again until it prints the scores.
func judge(ctx context.Context, args []string, out io.Writer) error {
	var options judgeOptions
	if err := options.parse(args); err != nil {
		return err
	}
	pulls, err := readLabels(options.labels, options.only)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(options.work, 0o755); err != nil {
		return err
	}
	var issues []issue
	var ungraded []string
	unfinished := map[string]int{}
	for _, change := range pulls {
		claims, err := newPool(change, options.arms)
		if err != nil {
			return err
		}
		for _, name := range claims.unfinished {
			unfinished[name]++
		}
		graded, err := options.grade(ctx, claims)
		if err != nil {
			ungraded = append(ungraded, fmt.Sprintf("%s: %v", change.name(), err))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		issues = append(issues, claims.issues(graded)...)
	}
	if len(ungraded) > 0 {
		return fmt.Errorf("%w (%d of %d):\n%s", errUngraded, len(ungraded), len(pulls), strings.Join(ungraded, "\n"))
	}
	return printScores(out, issues, options.arms, unfinished)
}

// grade returns the grades in the work folder. If there are none, it writes the task and asks the model.
func (o *judgeOptions) grade(ctx context.Context, claims pool) (grades, error) {
	if len(claims.claims) == 0 {
		return grades{}, nil
	}
	stem := filepath.Join(o.work, claims.name())
	taskFile, gradesFile := stem+".task.md", stem+".grades.json"
	task, err := claims.task(claims.clone(o.clones), gradesFile)
	if err != nil {
		return grades{}, err
	}
	if err := os.WriteFile(taskFile, []byte(task), 0o644); err != nil {
		return grades{}, err
	}
	text, err := readFile(gradesFile)
	if err == nil {
		graded, err := claims.parseGrades(string(text))
		if err != nil {
			return grades{}, fmt.Errorf("correct or delete %s: %w", gradesFile, err)
		}
		return graded, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return grades{}, err
	}

	meter, err := model.Open(o.model, model.Options{BudgetUSD: o.budget, NoCache: true})
	if err != nil {
		return grades{}, err
	}
	if meter == nil {
		return grades{}, fmt.Errorf("have an agent follow %s, or name a -model", taskFile)
	}
	graded, err := askModel(ctx, meter, claims, claims.clone(o.clones))
	if err != nil {
		return grades{}, err
	}
	if text, err = json.MarshalIndent(graded, "", "  "); err != nil {
		return grades{}, err
	}
	return graded, os.WriteFile(gradesFile, text, 0o644)
}

// askModel shows a model the diff, and lets it read the tree at the head and nothing later.
func askModel(ctx context.Context, judge llm.Model, claims pool, clone string) (graded grades, err error) {
	checkout, err := git.Open(ctx, clone)
	if err != nil {
		return grades{}, err
	}
	base, baseErr := checkout.Commit(ctx, claims.MergeBase)
	head, headErr := checkout.Commit(ctx, claims.Head)
	if err := errors.Join(baseErr, headErr); err != nil {
		return grades{}, err
	}
	repo, err := checkout.TempRepo(ctx)
	if err != nil {
		return grades{}, err
	}
	defer func() { err = errors.Join(err, repo.Close()) }()
	tree, treeErr := repo.Tree(ctx, head)
	patch, patchErr := repo.Diff(ctx, base, head)
	task, taskErr := claims.task("", "")
	if err := errors.Join(treeErr, patchErr, taskErr); err != nil {
		return grades{}, err
	}
	return inspect.Converse(ctx, judge, tree, llm.Request{
		System:   []llm.Block{{Text: brief.Fence("diff", brief.Clip(patch, maxDiffBytes)), Cache: true}},
		Messages: []llm.Message{{Role: llm.User, Text: task}},
		Schema:   json.RawMessage(gradesSchema),
	}, claims.parseGrades)
}
