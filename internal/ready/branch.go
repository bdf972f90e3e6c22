package ready

import (
	"time"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// draft fails a pull request that its author has not offered for merging.
func (in *input) draft() Signal {
	draft, err := in.pull.Draft.Get()
	switch {
	case err != nil:
		return in.unknownOf("Draft", err)
	case draft && !in.pull.Dialect.IsGitHub():
		return fail("Still a draft").next(in.step(Author, `Take "WIP" out of the title`, pr.MarkReady))
	case draft:
		return fail("Still a draft").next(in.step(Author, "Mark it ready for review", pr.MarkReady))
	}
	return pass("Not a draft")
}

// behind grades how far the head has fallen behind its base.
func (in *input) behind() Signal {
	commits, err := in.pull.BehindBy.Get()
	merge, _ := in.pull.Mergeability.Get()
	limit, distance := in.policy.Ready.Behind, render.Count(commits, "commit")+" behind "+in.pull.Base.Name
	switch {
	case err != nil:
		return in.unknownOf("Branch", err)
	case commits > limit.Fail:
		return fail("Branch: %s, far too stale", distance).next(in.updateBranch())
	case commits > limit.Warn:
		return advise("Branch: %s", distance).next(in.updateBranch())
	case merge.State == pr.MergeBehind: // The mergeable signal asks for the update.
		return skip("Branch: %s", distance)
	case commits == 0:
		return pass("Branch: up to date with %s", in.pull.Base.Name)
	}
	return pass("Branch: %s", distance)
}

// age warns of a pull request that has lain idle.
func (in *input) age() Signal {
	const day = 24 * time.Hour
	updated, err := in.pull.UpdatedAt.Get()
	idle := in.now.Sub(updated)
	switch {
	case err != nil:
		return in.unknownOf("Age", err)
	case float64(idle)/float64(day) > float64(in.policy.Ready.Age.Days):
		step := in.inBrowser(Author, "Confirm that it is still wanted and still works")
		if commits, _ := in.pull.BehindBy.Get(); commits > in.policy.Ready.Behind.Warn {
			step = in.updateBranch()
		}
		return advise("Age: no update for %s", render.Count(int(idle/day), "day")).next(step)
	}
	return pass("Age: updated %s", render.Ago(idle))
}
