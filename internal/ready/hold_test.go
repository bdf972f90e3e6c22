package ready

import "pullgate/internal/pr"

func holdScenarios() []scenario {
	const held, free = "hold WARN pending", "hold PASS"
	label := func(names ...string) change {
		return edit(func(pull *pr.Snapshot) { pull.Labels = pr.Known(pr.Labels(names)) })
	}
	other := func(state pr.State) pr.Fact[[]pr.Dependency] {
		return pr.Known([]pr.Dependency{{IssueRef: pr.IssueRef{Repo: pr.Repo{Host: "github.com", Owner: "acme", Name: "shop"}, Number: 5}, State: state}})
	}
	unread := pr.Unknown[[]pr.Dependency](errRefused)
	base := func(name string, parents pr.Fact[[]pr.Dependency]) change {
		return edit(func(pull *pr.Snapshot) { pull.Base.Name, pull.Parents = name, parents })
	}
	described := func(states pr.Fact[[]pr.Dependency]) change {
		return edit(func(pull *pr.Snapshot) { pull.Body, pull.DependsOn = "Depends on #5", states })
	}
	recorded := func(states pr.Fact[[]pr.Dependency]) change {
		return edit(func(pull *pr.Snapshot) { pull.Dependencies = states })
	}
	return []scenario{
		is("a hold label", Wait, held, "maintainer: Remove the label Do Not Merge", label("bug", "Do Not Merge")),
		is("a project's own label", Wait, held, "labelled frozen", configure("ready: {hold: {labels: [frozen]}}"), label("frozen")),
		is("a project's labels replace the usual ones", Merge, free, "", configure("ready: {hold: {labels: [frozen]}}"), label("wip")),
		is("holds turned off", Merge, "draft PASS", "", configure("ready: {signals: {hold: off}}"), label("wip")),
		is("unread labels", Wait, held, "Holds: could not check", edit(func(pull *pr.Snapshot) { pull.Labels = pr.Unknown[pr.Labels](errRefused) })),
		is("a marked title", Wait, held, "author: Take WIP out of the title", edit(func(pull *pr.Snapshot) { pull.Title = "[wip] Carts" })),
		is("stacked", Wait, held, "On hold: stacked on #5", base("carts", other(pr.Open))),
		is("a base with no pull request", Merge, free, "", base("carts", pr.Known([]pr.Dependency{}))),
		is("a base whose pull requests are unread", Wait, held, "could not check", base("carts", unread)),
		is("a release from a long-lived base", Merge, free, "", base("develop", other(pr.Open))),
		is("a long-lived base needs no reading", Merge, free, "", base("release/2", unread)),
		is("a project's own long-lived base", Merge, free, "", configure("ready: {hold: {long_lived: ['team/*']}}"), base("team/till", other(pr.Open))),
		is("an open dependency", Wait, held, "On hold: depends on #5", described(other(pr.Open))),
		is("a merged dependency", Merge, free, "", described(other(pr.Merged))),
		is("a dependency that does not exist", Merge, free, "", described(other(""))),
		is("an unread dependency", Wait, held, "could not check", described(unread)),
		is("a dependency that the forge records", Wait, held, "depends on #5", recorded(other(pr.Open))),
		is("the forge's dependencies are unread", Wait, held, "could not check", recorded(unread)),
		is("and those described have merged", Wait, held, "could not check", recorded(unread), described(other(pr.Merged))),
		is("a hidden dependency", Wait, held, "cannot see", recorded(pr.Known([]pr.Dependency{{State: pr.Open}}))),
		is("one pull request is named once", Wait, held, "On hold: stacked on #5.", base("carts", other(pr.Open)), described(other(pr.Open)), recorded(other(pr.Open))),
	}
}
