// Package setup works out the files with which a repository starts to use
// pullgate, from what the repository already has. It also holds the table of
// the permissions that each job needs.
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
	"pullgate/internal/render"
	"pullgate/internal/rules/owners"
	"pullgate/internal/rules/template"
)

const skillPath = ".claude/skills/pullgate/SKILL.md"

//go:embed files/SKILL.md
var skill string

//go:embed files/pre-push
var hook string

// Hook returns the text of git's pre-push hook, which starts a program.
func Hook(program string) string {
	return strings.Replace(hook, "exec pullgate", "exec "+render.Command(program), 1)
}

// Options say what to set up.
type Options struct {
	Policy, Skill, Hook bool
	// Jobs run in workflows, or else in the server whose webhook is at the address Server.
	Jobs     []Job
	Workflow bool
	Server   string
	// Action replaces [Facts.DefaultAction], unless it is zero.
	Action Action
	// Require makes pullgate/ready a required check of the default branch.
	Require bool
}

// WithNeededJobs adds ready where no job is chosen, or where a chosen job rests on it.
func (o Options) WithNeededJobs() Options {
	if (len(o.Jobs) == 0 || o.Server != "" || slices.Contains(o.Jobs, Merge)) && !slices.Contains(o.Jobs, Ready) {
		o.Jobs = append([]Job{Ready}, o.Jobs...)
	}
	return o
}

// Facts are what is known of a work tree.
type Facts struct {
	// Dialect is that of the forge which holds the repository.
	Dialect pr.Dialect
	// Repo is zero if it is not known.
	Repo pr.Repo
	// Build is where this program comes from.
	Build Action
	// Policy is what the files here add up to.
	Policy *policy.Policy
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
	return slices.ContainsFunc(slices.Concat(policy.Paths(), owners.AllPaths(), WorkflowPaths(pr.Dialect{Name: pr.Forgejo}), []string{skillPath}), leadsTo) ||
		strings.EqualFold(path.Base(folder), template.Name)
}

// Reads reports whether a file's text is needed.
func Reads(file string) bool {
	return slices.Contains(policy.Paths(), file) || slices.Contains(owners.AllPaths(), file) || isWorkflow(file)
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
		if err := result.planPolicy(facts, options); err != nil {
			return nil, err
		}
	}
	if options.Workflow {
		if err := result.planWorkflows(facts, options); err != nil {
			return nil, err
		}
	}
	if options.Skill && facts.has(skillPath) {
		result.Kept(skillPath)
	} else if options.Skill {
		result.Files = append(result.Files, plan.File{Path: skillPath, Content: skill})
	}
	for _, file := range result.Files {
		if err := facts.requireFolders(file.Path); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (f Facts) requireFolders(file string) error {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		switch mode, exists := f.Entries[folder]; {
		case mode&fs.ModeSymlink != 0:
			return fmt.Errorf("cannot write %s, as %s is a symbolic link", file, folder)
		case exists && !mode.IsDir():
			return fmt.Errorf("cannot write %s, as %s is not a folder", file, folder)
		}
	}
	return nil
}
