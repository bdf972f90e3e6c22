package triagejob

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/forge/forges"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/template"
	"pullgate/internal/textfile"
	"pullgate/internal/triage"
	"pullgate/internal/triage/screen"
)

// A LocalBranch is a pull request that its author has yet to open.
type LocalBranch struct {
	Base, Title string
	// Body is nil if no description was given.
	Body *string
}

// Local judges the checked-out branch against a base, with no token. The
// policy, templates and owners are the base's, as they would be on the forge.
func Local(ctx context.Context, loader *load.Loader, branch LocalBranch, options triage.Options) (result *triage.Result, err error) {
	checkout, err := loader.Checkout(ctx)
	if err != nil {
		return nil, err
	}
	pull := &pr.Snapshot{Title: branch.Title, State: pr.Open, Base: pr.Ref{Name: branch.Base}, Closes: pr.Known[[]pr.IssueRef](nil)}
	pull.Repo, _ = loader.DefaultRepo(ctx) // It only tells this repository's issues from others.
	pull.Dialect = forges.For(pull.Repo.Host).Dialect(pull.Repo.Host)
	if branch.Body != nil {
		pull.Body = *branch.Body
	}
	if pull.Base.SHA, err = checkout.Commit(ctx, branch.Base); err != nil {
		return nil, err
	}
	if pull.Head.SHA, err = checkout.Commit(ctx, "HEAD"); err != nil {
		return nil, err
	}
	store, err := checkout.TempRepo(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

	config, err := loader.PolicyAt(ctx, store, pull.Base.SHA)
	if err != nil {
		return nil, err
	}
	facts, err := localFacts(ctx, store, pull, config)
	if err != nil {
		return nil, err
	}
	facts.NoBody = branch.Body == nil
	return triage.Judge(facts, config, options)
}

func localFacts(ctx context.Context, store *git.Repo, pull *pr.Snapshot, config *policy.Policy) (triage.Facts, error) {
	facts := triage.Facts{Pull: pull, Local: true}
	fork, err := store.MergeBase(ctx, pull.Base.SHA, pull.Head.SHA)
	if err != nil {
		return facts, err
	} else if fork == pull.Head.SHA {
		return facts, fmt.Errorf("this branch has no commits that %s lacks: commit your change first", pull.Base.Name)
	}
	text, err := store.Diff(ctx, fork, pull.Head.SHA)
	if err != nil {
		return facts, err
	}
	patches, err := diff.Parse(text)
	if err != nil {
		return facts, err
	}
	var files []pr.File
	for _, patch := range patches {
		added, removed := patch.Counts()
		file := pr.File{Path: patch.Path, Change: patch.Change, Additions: added, Deletions: removed}
		if patch.Change == pr.Renamed {
			file.OldPath = patch.OldPath
		}
		files = append(files, file)
	}
	tree, err := store.Paths(ctx, pull.Base.SHA)
	if err != nil {
		return facts, err
	}
	base := load.StoredFiles(store, pull.Base.SHA)
	pull.Files, pull.Templates = pr.Known(files), pr.Partial(localTemplates(ctx, base, tree))
	facts.Patches, facts.Owners = pr.Known(patches), load.FirstText(ctx, base, triage.OwnersPaths(config.Triage.Owners, pull.Dialect))

	needs := triage.ScreenReads(patches, config.Triage.Screen)
	change := screen.Change{Existing: map[string]bool{}}
	for _, folder := range needs.Folders {
		change.Existing[folder] = slices.ContainsFunc(tree, func(name string) bool { return strings.HasPrefix(name, folder+"/") })
	}
	change.Contents, err = versions(ctx, load.StoredFiles(store, pull.Head.SHA), patches, needs.Contents)
	facts.Screened = pr.Partial(change, err)
	return facts, nil
}

func localTemplates(ctx context.Context, read load.FileReader, tree []string) ([]string, error) {
	paths := template.Find(tree)
	files, err := read(ctx, paths)
	if err != nil {
		return nil, err
	}
	var templates []string
	for _, file := range paths {
		text, err := textfile.Decode(files[file])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		templates = append(templates, text)
	}
	return templates, nil
}
