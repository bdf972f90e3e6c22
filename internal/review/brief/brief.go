// Package brief decides what a reviewer gets to read.
//
// The change itself is never cut: every changed line is in exactly one
// [Bundle], and a large change makes more bundles. Everything else is context,
// and context has a budget, because a model that is given more of it finds
// less. The budget goes to the riskiest files first; a reviewer that wants
// more has tools.
//
// What all bundles have in common is in [Brief.Shared], which goes first so that
// a provider can cache it. The same change always gives the same bytes.
package brief

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/render"
)

// Sizes are in bytes, of which a token of code has three or four.
const (
	// bundleSize is the most changed files, with the lines around them, in one bundle.
	bundleSize = 60_000
	// surroundingsBudget is for the unchanged lines of changed files, over all bundles.
	surroundingsBudget = 80_000
	// relatedBudget is for callers, tests and docs over all bundles, and relatedSize in one.
	relatedBudget = 40_000
	relatedSize   = 14_000
)

// mostNamed is how many paths a note names.
const mostNamed = 20

// A Brief is all that a reviewer is given to read.
type Brief struct {
	Shared string
	// Bundles are in order of risk, the riskiest first.
	Bundles []Bundle
	// Notes disclose what was left out.
	Notes []string
}

// A Bundle is a group of related files. A file too large for one is in several.
type Bundle struct {
	Paths []string
	Text  string
}

// Build writes the brief for some of a change's files.
func Build(ctx context.Context, change diff.Change, files []diff.File, config *policy.Policy) (Brief, error) {
	builder := &builder{change: change, config: config, shown: map[string]*view{}, quoted: map[string]bool{}}
	brief, err := builder.build(ctx, files)
	// Context that cannot be read is left out, unless the cause is the deadline.
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return Brief{}, fmt.Errorf("gathering what to review: %w", err)
	}
	return brief, nil
}

type builder struct {
	change diff.Change
	config *policy.Policy
	// shown holds the files under review, and quoted the tests that some bundle has.
	shown  map[string]*view
	quoted map[string]bool
	// partial is set once a tree has said that it lacks files.
	partial bool
	notes   []string
}

func (b *builder) build(ctx context.Context, files []diff.File) (Brief, error) {
	groups := group(files)
	views := b.views(ctx, slices.Concat(groups...))
	paths, err := b.change.Head.Paths(ctx)
	if err = b.allowPartial(err); err != nil {
		return Brief{}, err
	}
	rules, err := b.conventions(ctx, files)
	if err != nil {
		return Brief{}, err
	}
	related, err := b.references(ctx, views, paths)
	if err != nil {
		return Brief{}, err
	}
	shared, err := b.shared(b.projectRules(rules), paths)
	if err != nil {
		return Brief{}, err
	}
	brief, budget := Brief{Shared: shared}, relatedBudget
	for _, packed := range pack(groups, views) {
		context := b.related(ctx, related, packed.Paths, min(relatedSize, budget))
		budget -= len(context)
		packed.Text = b.bundleRules(rules, packed.Paths) + "## Files to review\n\n" + packed.Text + context
		brief.Bundles = append(brief.Bundles, packed)
	}
	if b.partial {
		b.note("Only part of the repository was at hand, so callers, tests and docs may have been missed.")
	}
	brief.Notes = b.notes
	return brief, nil
}

// views lays out the files, and spends the budget for their unchanged lines in order.
func (b *builder) views(ctx context.Context, files []diff.File) []*view {
	var views []*view
	var inPart []string
	budget := surroundingsBudget
	for _, file := range files {
		view := newView(ctx, file, b.change.Head)
		budget -= view.fit(budget)
		views, b.shown[file.Path] = append(views, view), view
		if !view.whole() {
			inPart = append(inPart, file.Path)
		}
	}
	if len(inPart) > 0 {
		b.note("Shown as every hunk with the code around it, and not whole: %s.", render.List(inPart, mostNamed))
	}
	return views
}

func (b *builder) allowPartial(err error) error {
	if errors.Is(err, diff.ErrPartialTree) {
		b.partial = true
		return nil
	}
	return err
}

func (b *builder) note(format string, values ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, values...))
}
