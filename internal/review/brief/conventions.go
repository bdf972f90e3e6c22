package brief

import (
	"context"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/render"
	"pullgate/internal/review/conventions"
)

const (
	// ruleSize is the most that is shown of one file of conventions.
	ruleSize = 24_000
	// rulesBudget is for the conventions of the whole project, and again for those of one bundle.
	rulesBudget = 60_000
)

func (b *builder) conventions(ctx context.Context, files []diff.File) ([]conventions.Rule, error) {
	rules, notes, err := conventions.Read(ctx, b.change.Base, files)
	b.notes = append(b.notes, notes...)
	return append(conventions.Remembered(b.change.Rules, files), rules...), b.allowPartial(err)
}

// projectRules returns the conventions that cover every file.
func (b *builder) projectRules(rules []conventions.Rule) string {
	return b.showRules(rules, conventions.Rule.IsGlobal)
}

// bundleRules returns the narrower conventions that cover some of a bundle's files.
func (b *builder) bundleRules(rules []conventions.Rule, paths []string) string {
	names := slices.Clone(paths)
	for _, file := range b.change.Files {
		if file.OldPath != "" && slices.Contains(paths, file.Path) {
			names = append(names, file.Paths()...)
		}
	}
	text := b.showRules(rules, func(rule conventions.Rule) bool { return !rule.IsGlobal() && slices.ContainsFunc(names, rule.Covers) })
	if text == "" {
		return ""
	}
	return "## Conventions for some of these files, from the base branch\n\n" + text + "\n"
}

func (b *builder) showRules(rules []conventions.Rule, wanted func(conventions.Rule) bool) string {
	var text strings.Builder
	var left []string
	for _, rule := range rules {
		switch {
		case !wanted(rule):
			continue
		case text.Len()+min(len(rule.Text), ruleSize) > rulesBudget:
			left = append(left, rule.Source)
			continue
		case len(rule.Text) > ruleSize:
			b.note("Only the start of %s was shown, as it is very long.", rule.Source)
		}
		text.WriteString(Fence(rule.Label(), Clip(rule.Text, ruleSize)))
	}
	if len(left) > 0 {
		b.note("There was no room for these conventions: %s.", render.List(left, mostNamed))
	}
	return text.String()
}
