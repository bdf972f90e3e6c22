package analyze

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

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
		if stale, ok := staleDoc(ctx, change, byDoc[doc], gone); ok {
			found = append(found, stale)
		}
	}
	return found, ctx.Err()
}

// staleDoc returns one finding for a document, on its first stale line.
func staleDoc(ctx context.Context, change diff.Change, matches []diff.Match, gone removed) (finding.Finding, bool) {
	file := diff.File{Path: matches[0].Path}
	if i := slices.IndexFunc(change.Files, func(each diff.File) bool { return each.Path == file.Path }); i >= 0 {
		file = change.Files[i]
	}
	lines := sync.OnceValue(func() []diff.Line { return linesAfter(ctx, change, file) })
	var names []string
	var first int
	var claim string
	for _, match := range matches {
		name, mention := gone.mentionedIn(match)
		if name == "" || slices.Contains(names, name) || mentionsRemoval(match.Text) {
			continue
		}
		// A line added by this change was written with the removal in mind.
		index, ok := slices.BinarySearchFunc(lines(), match.Line, func(line diff.Line, number int) int { return line.New - number })
		if !ok || lines()[index].Op == diff.Add || isUnderPastHeading(lines()[:index]) {
			continue
		}
		if names = append(names, name); len(names) == 1 {
			first, claim = index, mention
		}
	}
	if len(names) == 0 {
		return finding.Finding{}, false
	}
	return finding.NewFileLines(file.Path, lines()).Place(first, finding.Finding{
		Source: finding.StaleDocs, Severity: finding.Minor, Lens: finding.Docs, Claim: claim + alsoStale(names[1:]),
		Failure: "A reader who follows the document looks for something that is not there.",
		Fix:     "Update or delete each mention in this document.",
	}), true
}

func alsoStale(names []string) string {
	const mostListed = 5
	if len(names) == 0 {
		return ""
	}
	list := "`" + strings.Join(names[:min(len(names), mostListed)], "`, `") + "`"
	if len(names) > mostListed {
		list += fmt.Sprintf(" and %d more", len(names)-mostListed)
	}
	return " Also out of date: " + list + "."
}

// isUnderPastHeading reports whether the line after these is in a section such as "Changelog".
func isUnderPastHeading(above []diff.Line) bool {
	level := math.MaxInt
	for _, line := range slices.Backward(above) {
		title := strings.TrimLeft(line.Text, "#")
		if depth := len(line.Text) - len(title); depth > 0 && depth < level && strings.HasPrefix(title, " ") {
			if level = depth; pastHeading().MatchString(title) {
				return true
			}
		}
	}
	return false
}

var (
	pastHeading = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^ +(?:change ?log|(?:version |release )?history$|release notes|breaking changes|(?:migrat|upgrad)\w+ (?:from|guide)|post-?mortem|\[?v?\d+\.\d+\.\d)`)
	})
	datedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\D)20\d\d[-_/]?[01]\d[-_/]?[0-3]\d`) })
)

// isCurrentDoc is false for documents about the past or about another project.
func isCurrentDoc(doc string, config policy.Review) bool {
	records := strings.Trim(path.Clean(config.Documentation.DecisionRecordsPath), "/")
	if strings.HasPrefix(doc, records+"/") || filekind.Of(doc, policy.Files{}).Mechanical() ||
		strings.Contains(doc, "testdata/") || strings.Contains(doc, "fixtures") || datedName().MatchString(doc) {
		return false
	}
	return !slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(doc), func(r rune) bool { return r < 'a' || r > 'z' }), func(word string) bool {
		return slices.Contains([]string{
			"changelog", "changelogs", "changes", "changeset", "history", "news", "whatsnew", "releases", "releasenotes", "upgrading", "upgrade",
			"migrating", "adr", "adrs", "decisions", "rfc", "rfcs", "proposals", "blog", "posts", "archive", "versioned",
			"archived", "changesets", "plans", "postmortem", "postmortems", "retrospective", "retrospectives", "incidents", "audits",
		}, word)
	}) && !containsAny(strings.ToLower(doc), "release-notes", "release_notes", "migration-guide", "migration_guide")
}

func mentionsRemoval(line string) bool {
	return containsAny(strings.ToLower(line), "was removed", "been removed", "removed in", "no longer", "formerly", "renamed", "replaced by")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
