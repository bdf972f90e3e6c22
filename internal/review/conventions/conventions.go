// Package conventions reads the rules that a team has written for its code,
// whichever tool they were written for.
//
// They are read from the base branch, because a change must not write the rules
// by which it is judged.
package conventions

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
)

// A Rule is one text of guidance, and the files that it covers.
type Rule struct {
	// Source is the file that holds it.
	Source, Text string
	// Globs match the paths that it covers. With none it covers all.
	Globs []string
}

// IsGlobal reports whether the rule covers every file.
func (r Rule) IsGlobal() bool { return len(r.Globs) == 0 }

// Covers reports whether the rule applies to a file. A glob that starts with "!" excludes files.
func (r Rule) Covers(file string) bool {
	included, restricted := false, false
	for _, glob := range r.Globs {
		if excluded, ok := strings.CutPrefix(glob, "!"); !ok {
			included, restricted = included || policy.Matches(glob, file), true
		} else if policy.Matches(excluded, file) {
			return false
		}
	}
	return included || !restricted
}

// Label names the rule's source and scope.
func (r Rule) Label() string {
	if r.IsGlobal() {
		return r.Source
	}
	return r.Source + ", for " + strings.Join(r.Globs, " ")
}

// Paths lists the fixed places of the rules for some files, outer folders first.
// A tree that is read through an API can fetch them all at once.
func Paths(files []diff.File) []string {
	paths := []string{
		"AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "REVIEW.md", ".github/copilot-instructions.md", ".cursorrules", ".coderabbit.yaml", ".coderabbit.yml",
	}
	folders := map[string]bool{}
	for _, file := range files {
		for _, name := range file.Paths() {
			for folder := path.Dir(name); folder != "." && folder != "/" && !folders[folder]; folder = path.Dir(folder) {
				folders[folder] = true
			}
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		paths = append(paths, folder+"/AGENTS.md", folder+"/CLAUDE.md", folder+"/REVIEW.md")
	}
	return paths
}

// Read returns the rules that cover any of some files, and a note for each rule
// file that is malformed. With [diff.ErrPartialTree] it returns the rules that it found.
func Read(ctx context.Context, base diff.Tree, files []diff.File) (rules []Rule, notes []string, err error) {
	listed, partial := base.Paths(ctx)
	if partial != nil && !errors.Is(partial, diff.ErrPartialTree) {
		return nil, nil, partial
	}
	r := &reader{base: base, files: files, listed: listed, partial: partial, wholeList: partial == nil, seen: map[string]bool{}}
	sources := Paths(files)
	for _, file := range listed {
		if _, _, ok := folderFormat(file); ok {
			sources = append(sources, file)
		}
	}
	for _, source := range sources {
		if err := r.add(ctx, source); err != nil {
			return nil, nil, err
		}
	}
	return r.rules, r.notes, r.partial
}

type reader struct {
	base  diff.Tree
	files []diff.File
	// listed is the base's paths, and wholeList says that it lacks none.
	listed    []string
	wholeList bool
	// partial is set if the base may hold rules that could not be found or read.
	partial error
	// seen holds the scope and text of each rule, so that a copy is shown once.
	seen  map[string]bool
	rules []Rule
	notes []string
}

// read returns "" for a file that is absent or out of reach.
func (r *reader) read(ctx context.Context, file string) (string, error) {
	if _, exists := slices.BinarySearch(r.listed, file); r.wholeList && !exists || !fs.ValidPath(file) {
		return "", nil
	}
	switch text, err := r.base.Read(ctx, file); {
	case errors.Is(err, diff.ErrPartialTree):
		r.partial = err
	case err == nil && !strings.ContainsRune(text, 0):
		return strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\ufeff"), nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("reading %s: %w", file, err)
	}
	return "", nil
}

func (r *reader) add(ctx context.Context, source string) error {
	text, err := r.read(ctx, source)
	if text == "" {
		return err
	}
	rules, err := parse(source, text)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		r.notes = append(r.notes, fmt.Sprintf("The rules in %s were not used: %s.", source, reason))
	}
	for _, rule := range rules {
		if name := path.Base(source); r.keep(rule) && (name == "CLAUDE.md" || name == "AGENTS.md") {
			if err := r.addImports(ctx, rule, maxImportDepth); err != nil {
				return err
			}
		}
	}
	return nil
}

// keep adds a rule, unless it is empty, a copy, or about none of the files.
func (r *reader) keep(rule Rule) bool {
	global, key := "\x00"+rule.Text, strings.Join(rule.Globs, ",")+"\x00"+rule.Text
	if strings.TrimSpace(rule.Text) == "" || r.seen[key] || r.seen[global] ||
		!rule.IsGlobal() && !slices.ContainsFunc(r.files, func(file diff.File) bool { return slices.ContainsFunc(file.Paths(), rule.Covers) }) {
		return false
	}
	r.rules, r.seen[key] = append(r.rules, rule), true
	return true
}

// These bound the imports: how deep they nest, and how many are followed from one file.
const (
	maxImportDepth = 5
	maxImports     = 30
)

// addImports adds the files that a rule imports with "@path". They cover what the rule does.
func (r *reader) addImports(ctx context.Context, rule Rule, depth int) error {
	names := imports(rule.Text)
	for _, name := range names[:min(len(names), maxImports)] {
		imported := Rule{Source: path.Join(path.Dir(rule.Source), name), Globs: rule.Globs}
		var err error
		if imported.Text, err = r.read(ctx, imported.Source); err == nil && r.keep(imported) && depth > 1 {
			err = r.addImports(ctx, imported, depth-1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
