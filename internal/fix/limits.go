package fix

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/filekind"
	"pullgate/internal/rules/owners"
)

// Limits widen what a repair may change.
type Limits struct {
	// Allow are the operator's globs.
	Allow []string
	// RecordsFolder is where the policy keeps decision records, if it says.
	RecordsFolder string
}

// protected says why no repair may change a file, whatever else allows it; "" if one may.
func protected(file string) string {
	same := func(other string) bool { return strings.EqualFold(file, other) }
	parts := strings.Split(strings.ToLower(file), "/")
	switch {
	case file == "":
		return "it names no file"
	case slices.Contains(parts, "..") || path.IsAbs(file):
		return file + " is outside the tree"
	case slices.Contains(parts, ".git") || same(".gitmodules"):
		return file + " is git's own, and is never changed"
	case slices.ContainsFunc(policy.Paths(), same) || slices.ContainsFunc(owners.AllPaths(), same) || same(".github/OWNERS"):
		return file + " is policy, which is never changed"
	case filekind.RiskOf(file) == filekind.Workflow || strings.HasPrefix(strings.ToLower(file), ".github/workflows/"):
		return file + " is a CI workflow, which is never changed"
	}
	return ""
}

// checkLimits rejects a round that strays from its findings or weakens a test.
func (a *attempt) checkLimits(ctx context.Context) error {
	for _, file := range a.change.Files {
		for _, name := range slices.Compact([]string{file.Path, cmp.Or(file.OldPath, file.Path)}) {
			if why := protected(name); why != "" {
				return reject("%s", why)
			}
			if !a.named(name) && !a.isRecord(file) && !a.testsNamed(ctx, name) {
				return reject("it changed %s, which no finding names (--allow-path would let it)", name)
			}
		}
		before, _ := a.change.Base.Read(ctx, cmp.Or(file.OldPath, file.Path)) // A new file has nothing to lose.
		after, _ := a.change.Head.Read(ctx, file.Path)
		if how := weakens(file, before, after, a.named(file.Path)); how != "" {
			return reject("%s", how)
		}
		if err := a.keepsRepairs(file.Path, before, after); err != nil {
			return err
		}
	}
	return nil
}

// named reports whether a finding or the operator names a file.
func (a *attempt) named(file string) bool {
	return slices.ContainsFunc(a.items, func(item *Item) bool { return item.Finding.Path == file }) ||
		slices.ContainsFunc(a.Limits.Allow, func(glob string) bool { return policy.Matches(glob, file) })
}

// isRecord allows a draft to add to the documents, never to rewrite them.
func (a *attempt) isRecord(file diff.File) bool {
	if !filekind.IsDoc(file.Path) || len(file.Removed()) > 0 || file.OldPath != "" {
		return false
	}
	folders := []string{"docs/decision-records", "docs/adr", "adr", path.Clean(a.Limits.RecordsFolder)}
	return file.Change == pr.Added && path.Dir(file.Path) != "." && slices.Contains(folders, path.Dir(file.Path)) ||
		slices.ContainsFunc(a.Records, func(record finding.Suggestion) bool { return record.Where == file.Path })
}

// testsNamed reports whether a file is a test of one that a finding names. A
// test that was there before is judged as it was, or any could be made to qualify.
func (a *attempt) testsNamed(ctx context.Context, file string) bool {
	if !filekind.IsTest(file) {
		return false
	}
	text, err := a.change.Base.Read(ctx, file)
	if err != nil {
		text, _ = a.change.Head.Read(ctx, file)
	}
	return slices.ContainsFunc(a.items, func(item *Item) bool {
		return namedFor(file, item.Finding.Path) || hasWord(text, subject(item.Finding.Path))
	})
}

// subject is the name by which tests know a source file.
func subject(source string) string {
	stem, _, _ := strings.Cut(path.Base(source), ".")
	if slices.Contains([]string{"index", "mod", "lib", "main", "__init__"}, stem) && path.Dir(source) != "." {
		return path.Base(path.Dir(source))
	}
	return stem
}

// namedFor reports whether a test's name or place ties it to a source file.
func namedFor(test, source string) bool {
	stem, _, _ := strings.Cut(path.Base(source), ".")
	samePackage := strings.HasSuffix(test, "_test.go") && path.Dir(test) == path.Dir(source)
	return samePackage || stem != "" && strings.Contains(strings.ToLower(path.Base(test)), strings.ToLower(stem))
}

func hasWord(text, word string) bool {
	pattern, err := diff.Query{Words: []string{word}}.Regexp()
	return word != "" && err == nil && pattern.MatchString(text)
}

// keepsRepairs rejects a round that brings back code which an earlier one repaired.
func (a *attempt) keepsRepairs(path, before, after string) error {
	for _, item := range a.Findings {
		if quote := item.stated.Quote; item.Repaired() && item.Path == path && !item.stated.Removed && quote != "" && !strings.Contains(before, quote) && strings.Contains(after, quote) {
			return reject("it undid the repair of %s", item.ID)
		}
	}
	return nil
}
