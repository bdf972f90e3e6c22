package analyze

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
)

// Mask returns a change that yields no secret's value, from its diff, its words
// or its trees; a function that masks any other text; and a finding for each
// secret that the change adds. Every line keeps its number.
//
// If the context ends first, every file is returned as unread, with no hunks.
func Mask(ctx context.Context, change diff.Change) (masked diff.Change, mask func(string) string, secrets []finding.Finding) {
	values := map[string]bool{}
	leaks := make([][]leak, len(change.Files))
	masked = change
	masked.Files = slices.Clone(change.Files)
	for i := range masked.Files {
		leaks[i] = maskHunks(ctx, &masked.Files[i], values)
	}
	masking := newMasker(values)
	for i, file := range masked.Files {
		masking.maskKnownValues(ctx, file)
		secrets = append(secrets, report(file, leaks[i])...)
	}
	if ctx.Err() != nil {
		secrets = nil // Their quotations may not be fully masked.
		for i := range masked.Files {
			masked.Files[i].Hunks, masked.Files[i].Unread = nil, true
		}
	}
	mask = func(text string) string { return masking.text(context.WithoutCancel(ctx), "", text) }
	masked.Title, masked.Description = mask(change.Title), mask(change.Description)
	masked.Criteria = slices.Clone(change.Criteria)
	for i, criterion := range masked.Criteria {
		masked.Criteria[i].Text = mask(criterion.Text)
	}
	masked.Head, masked.Base = masking.tree(change.Head), masking.tree(change.Base)
	return masked, mask, finding.Merge(secrets)
}

// maskHunks gives a file masked hunks, adds their secrets to values, and
// returns those to report. Each side is scanned as one text, for keys that span lines.
func maskHunks(ctx context.Context, file *diff.File, values map[string]bool) []leak {
	// A shorter value may well be an ordinary word in another place.
	const distinctive = 10
	var leaks []leak
	file.Hunks = slices.Clone(file.Hunks)
	for i, hunk := range file.Hunks {
		masked := slices.Clone(hunk.Lines)
		for _, other := range []diff.Op{diff.Add, diff.Remove} {
			if other == diff.Add && !slices.ContainsFunc(hunk.Lines, func(line diff.Line) bool { return line.Op == diff.Remove }) {
				continue
			}
			side := diff.File{Hunks: []diff.Hunk{hunk}}.Without(other)
			text := joined(side)
			found := scan(ctx, file.Path, text)
			if len(found) == 0 {
				continue
			}
			for _, each := range found {
				if value := text[each.start:each.end]; len(value) >= distinctive && !strings.Contains(value, "\n") {
					values[value] = true
				}
			}
			overwrite(masked, other, side, strings.Split(redact(text, found), "\n"))
			leaks = append(leaks, leaksIn(file.Path, text, side, found)...)
		}
		file.Hunks[i].Lines = masked
	}
	return leaks
}

// overwrite puts the texts that masking changed on one side into a hunk's lines.
func overwrite(lines []diff.Line, other diff.Op, side []diff.Line, texts []string) {
	next := 0
	for i, line := range lines {
		if line.Op == other {
			continue
		}
		if texts[next] != side[next].Text {
			lines[i].Text = texts[next]
		}
		next++
	}
}

// redact replaces secrets with the mask, once on each line that they touch.
func redact(text string, secrets []secret) string {
	if len(secrets) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for i := 0; i < len(secrets); {
		start, end := secrets[i].start, secrets[i].end
		for ; i < len(secrets) && secrets[i].start <= end; i++ {
			end = max(end, secrets[i].end)
		}
		out.WriteString(text[done:start] + finding.Masked)
		out.WriteString(strings.Repeat("\n"+finding.Masked, strings.Count(text[start:end], "\n")))
		done = end
	}
	return out.String() + text[done:]
}

// A masker hides what the rules find, and the diff's secrets even where no rule would see them.
type masker struct{ known *strings.Replacer }

func newMasker(values map[string]bool) masker {
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, value := range slices.SortedFunc(maps.Keys(values), longestFirst) {
		pairs = append(pairs, value, finding.Masked)
	}
	return masker{strings.NewReplacer(pairs...)}
}

func (m masker) text(ctx context.Context, file, text string) string {
	if text == "" {
		return ""
	}
	return m.known.Replace(redact(text, scan(ctx, file, text)))
}

// maskKnownValues masks further occurrences of the known secrets in scanned hunks, and in their
// headings.
func (m masker) maskKnownValues(ctx context.Context, file diff.File) {
	for i, hunk := range file.Hunks {
		file.Hunks[i].Section = m.text(ctx, file.Path, hunk.Section)
		for j, line := range hunk.Lines {
			hunk.Lines[j].Text = m.known.Replace(line.Text)
		}
	}
}

func (m masker) tree(tree diff.Tree) diff.Tree {
	if tree == nil {
		return nil
	}
	return maskedTree{tree, m}
}

type maskedTree struct {
	diff.Tree
	masking masker
}

func (t maskedTree) Read(ctx context.Context, path string) (string, error) {
	text, err := t.Tree.Read(ctx, path)
	if text = t.masking.text(ctx, path, text); ctx.Err() != nil {
		return "", ctx.Err()
	}
	return text, err
}

// Search omits lines that match only inside a secret. Otherwise repeated searches could reveal it.
func (t maskedTree) Search(ctx context.Context, query diff.Query) ([]diff.Match, error) {
	matches, err := t.Tree.Search(ctx, query)
	pattern, invalid := query.Regexp()
	if invalid != nil {
		return nil, cmp.Or(err, invalid)
	}
	var kept []diff.Match
	files := map[string][]string{}
	for _, match := range matches {
		text := t.masking.text(ctx, match.Path, match.Text)
		if text == match.Text && needsContext(match) {
			text = t.lineOf(ctx, match, files)
		}
		if text == match.Text || pattern.MatchString(text) {
			kept = append(kept, diff.Match{Path: match.Path, Line: match.Line, Text: text})
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return kept, err
}

// needsContext reports whether only the surrounding lines can show that a line is a secret, as with a
// key's last line or a value in a Kubernetes manifest.
func needsContext(match diff.Match) bool {
	value := match.Text
	if isYAML(match.Path) {
		value = value[strings.IndexByte(value, ':')+1:]
	}
	value = strings.TrimSuffix(strings.Trim(value, " \t\r,;+"+quotes), `\n`)
	return hasTokenLikeWord(value) && !strings.ContainsAny(value, " (.")
}

// lineOf takes a match's line from its masked file. One that cannot be checked is masked whole.
func (t maskedTree) lineOf(ctx context.Context, match diff.Match, files map[string][]string) string {
	if _, read := files[match.Path]; !read {
		files[match.Path] = nil
		if text, err := t.Read(ctx, match.Path); err == nil {
			files[match.Path] = strings.Split(text, "\n")
		}
	}
	if lines := files[match.Path]; match.Line >= 1 && match.Line <= len(lines) {
		return lines[match.Line-1]
	}
	return finding.Masked
}
