package analyze

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/rules/filekind"
)

// staleDocs reports the lines of documents that still name a file or an
// exported name that is gone. One search finds both those lines and any code
// that still has the name.
func staleDocs(ctx context.Context, change diff.Change, reviewed []diff.File, config policy.Review) ([]finding.Finding, error) {
	gone := removals(change.Files, reviewed)
	if len(gone) == 0 || change.Head == nil {
		return nil, nil
	}
	matches, err := change.Head.Search(ctx, diff.Query{Words: slices.Sorted(maps.Keys(gone))})
	var paths []string
	if err == nil {
		paths, err = change.Head.Paths(ctx)
	}
	if errors.Is(err, diff.ErrPartialTree) {
		return nil, nil // what is not at hand may still define the name
	} else if err != nil {
		return nil, fmt.Errorf("searching the docs for removed names: %w", err)
	}
	for _, each := range paths {
		gone.noteFile(each)
	}
	for _, match := range matches {
		gone.noteUse(match)
	}
	var found []finding.Finding
	byDoc := map[string][]diff.Match{}
	for _, match := range matches {
		if filekind.IsDoc(match.Path) && isCurrentDoc(match.Path, config) {
			byDoc[match.Path] = append(byDoc[match.Path], match)
		}
	}
	for _, doc := range slices.Sorted(maps.Keys(byDoc)) {
		found = append(found, staleLines(ctx, change, byDoc[doc], gone)...)
	}
	return found, nil
}

// staleLines reports each removed thing once in a document.
func staleLines(ctx context.Context, change diff.Change, matches []diff.Match, gone removed) []finding.Finding {
	file := diff.File{Path: matches[0].Path}
	if i := slices.IndexFunc(change.Files, func(each diff.File) bool { return each.Path == file.Path }); i >= 0 {
		file = change.Files[i]
	}
	var found []finding.Finding
	var lines []diff.Line
	var page *finding.FileLines
	reported := map[string]bool{}
	for _, match := range matches {
		name, claim := gone.mentionedIn(match)
		if name == "" || reported[name] || mentionsRemoval(match.Text) {
			continue
		}
		if page == nil {
			lines = linesAfter(ctx, change, file)
			page = finding.NewFileLines(file.Path, lines)
		}
		// A line added by this change was written with the removal in mind.
		index, ok := slices.BinarySearchFunc(lines, match.Line, func(line diff.Line, number int) int { return line.New - number })
		if !ok || lines[index].Op == diff.Add {
			continue
		}
		reported[name] = true
		found = append(found, page.Place(index, finding.Finding{
			Source: finding.StaleDocs, Severity: finding.Minor, Lens: finding.Docs, Claim: claim,
			Failure: "A reader who follows the document looks for something that is not there.",
			Fix:     "Update or delete each mention of it in this document.",
		}))
	}
	return found
}

// isCurrentDoc is false for documents about the past or about another project.
func isCurrentDoc(doc string, config policy.Review) bool {
	records := strings.Trim(path.Clean(config.Documentation.DecisionRecordsPath), "/")
	if strings.HasPrefix(doc, records+"/") || filekind.Of(doc, policy.Files{}).Mechanical() ||
		strings.Contains(doc, "testdata/") || strings.Contains(doc, "fixtures") {
		return false
	}
	return !slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(doc), func(r rune) bool { return r < 'a' || r > 'z' }), func(word string) bool {
		return slices.Contains([]string{
			"changelog", "changelogs", "changes", "changeset", "history", "news", "whatsnew", "releases", "releasenotes", "upgrading", "upgrade",
			"migrating", "adr", "adrs", "decisions", "rfc", "rfcs", "proposals", "blog", "posts", "archive", "versioned",
		}, word)
	}) && !containsAny(strings.ToLower(doc), "release-notes", "release_notes", "migration-guide", "migration_guide")
}

func mentionsRemoval(line string) bool {
	return containsAny(strings.ToLower(line), "was removed", "been removed", "removed in", "no longer", "formerly", "renamed", "replaced by")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
