package ready

import (
	"cmp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/hold"
	"pullgate/internal/rules/links"
)

// hold waits while someone has marked the pull request as not to be merged, or another has to go first.
func (in *input) hold() Signal {
	config := in.policy.Ready.Hold
	labels, labelsErr := in.pull.Labels.Get()
	parents, parentsErr := in.parents()
	dependencies, dependenciesErr := in.openDependencies()

	var parts []Signal
	if held := hold.Labels(labels, config.Labels); len(held) > 0 {
		parts = append(parts, wait("labelled %s", render.List(held, 3)).
			next(in.inBrowser(Maintainer, "Remove the label "+held[0]+" once it may merge")))
	}
	if mark := hold.InTitle(in.pull.Title, config.Titles); mark != "" {
		parts = append(parts, wait("the title says %s", mark).next(in.inBrowser(Author, "Take "+mark+" out of the title once it may merge")))
	}
	if len(parents) > 0 {
		parts = append(parts, in.waitFor(parents, "stacked on", "its branch "+in.pull.Base.Name+" is this one's base"))
	}
	dependencies = slices.DeleteFunc(dependencies, func(dependency pr.Dependency) bool { return includes(parents, dependency.IssueRef) })
	if len(dependencies) > 0 {
		parts = append(parts, in.waitFor(dependencies, "depends on", "still open"))
	}
	switch err := cmp.Or(labelsErr, parentsErr, dependenciesErr); {
	case err != nil && len(parts) == 0:
		return in.unknownOf("Holds", err)
	case err != nil:
		parts = append(parts, in.unknown(err))
	case len(parts) == 0:
		return pass("Not on hold")
	}
	return combine("On hold", parts)
}

func (in *input) waitFor(others []pr.Dependency, relation, detail string) Signal {
	var names []string
	var items []Item
	for _, other := range others {
		name := "an issue that this token cannot see"
		if other.Number != 0 {
			name = other.From(in.pull.Repo)
		}
		names, items = append(names, name), append(items, Item{Name: name, Detail: detail, URL: other.URL})
	}
	list := render.List(names, 3)
	return wait("%s %s", relation, list).with(items...).next(in.runPullgate(Nobody, "Wait for "+list, "ready", "--watch"))
}

// parents returns the pull requests that this one is stacked on.
func (in *input) parents() ([]pr.Dependency, error) {
	if in.pull.BaseIsLongLived() || slices.ContainsFunc(in.policy.Ready.Hold.LongLived, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, in.pull.Base.Name)
	}) {
		return nil, nil
	}
	return in.pull.Parents.Get()
}

// openDependencies returns those that the forge records and those that the description names, each once.
func (in *input) openDependencies() ([]pr.Dependency, error) {
	all, err := in.pull.Dependencies.Get()
	if named, _ := links.DependsOn(in.pull); len(named) > 0 {
		more, moreErr := in.pull.DependsOn.Get()
		all, err = slices.Concat(all, more), cmp.Or(err, moreErr)
	}
	var open []pr.Dependency
	for _, dependency := range all {
		if dependency.State == pr.Open && !includes(open, dependency.IssueRef) {
			open = append(open, dependency)
		}
	}
	return open, err
}

func includes(all []pr.Dependency, ref pr.IssueRef) bool {
	return slices.ContainsFunc(all, func(dependency pr.Dependency) bool { return dependency.Is(ref) })
}
