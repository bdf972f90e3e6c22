// Package setup works out the files with which a repository starts to use
// pullgate, from what the repository already has.
//
// A starting policy turns on only what the project is seen to do already, and
// offers the rest as comments. Nothing that exists is replaced.
package setup

import (
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/owners"
	"pullgate/internal/rules/template"
)

const skillPath = ".claude/skills/pullgate/SKILL.md"

//go:embed files/SKILL.md
var skill string

// Options says which files to plan.
type Options struct{ Policy, Workflow, Skill bool }

// Facts are what is known of a work tree.
type Facts struct {
	// Dialect is that of the forge which holds the repository.
	Dialect pr.Dialect
	// Entries holds the type of everything in the folders that [ShouldList] names.
	Entries map[string]fs.FileMode
	// Texts holds the regular files that [Reads] names.
	Texts map[string]pr.Fact[string]
	// History is the default branch's latest commits.
	History pr.Fact[[]Commit]
}

// ShouldList reports whether a folder may hold something of interest.
func ShouldList(folder string) bool {
	leadsTo := func(file string) bool { return strings.HasPrefix(file, folder+"/") }
	return slices.ContainsFunc(slices.Concat(policy.Paths(), owners.Paths(), []string{gatePath, skillPath}), leadsTo) ||
		strings.EqualFold(path.Base(folder), template.Name)
}

// Reads reports whether a file's text is needed.
func Reads(file string) bool {
	return slices.Contains(policy.Paths(), file) || slices.Contains(owners.Paths(), file) || isWorkflow(file)
}

func (f Facts) has(file string) bool {
	_, ok := f.Entries[file]
	return ok
}

// first returns the first of the paths that exists, or "".
func (f Facts) first(paths ...string) string {
	if index := slices.IndexFunc(paths, f.has); index >= 0 {
		return paths[index]
	}
	return ""
}

// files lists the regular files.
func (f Facts) files() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.Entries)), func(file string) bool { return !f.Entries[file].IsRegular() })
}

// Plan decides what to write. It fails if a file would not land where its path says.
func Plan(facts Facts, options Options) (*Result, error) {
	result := &Result{}
	if options.Policy {
		if err := result.planPolicy(facts); err != nil {
			return nil, err
		}
	}
	if options.Workflow {
		result.planWorkflows(facts)
	}
	if options.Skill {
		result.offer(plan.File{Path: skillPath, Content: skill}, facts.first(skillPath))
	}
	for _, file := range result.Files {
		if err := facts.requireFolders(file.Path); err != nil {
			return nil, err
		}
	}
	result.advise(options)
	return result, nil
}

// offer plans a file, unless one that does its job exists.
func (r *Result) offer(file plan.File, existing string) {
	if existing == "" {
		r.Files = append(r.Files, file)
	} else {
		r.kept = append(r.kept, existing)
	}
}

func (f Facts) requireFolders(file string) error {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		switch mode, exists := f.Entries[folder]; {
		case mode&fs.ModeSymlink != 0:
			return fmt.Errorf("cannot write %s, as %s is a symbolic link; nothing was written", file, folder)
		case exists && !mode.IsDir():
			return fmt.Errorf("cannot write %s, as %s is not a folder; nothing was written", file, folder)
		}
	}
	return nil
}
