package ready

import (
	"time"

	"pullgate/internal/render"
)

// draft fails a pull request that its author has not offered for merging.
func (d *docket) draft() Signal {
	draft, err := d.pull.Draft.Get()
	switch {
	case err != nil:
		return d.unknownOf("Draft", err)
	case draft:
		return fail("Still a draft").next(NextStep{Author, "Mark it ready for review", d.gh("ready")})
	}
	return pass("Not a draft")
}

// behind grades how far the head has fallen behind its base.
func (d *docket) behind() Signal {
	commits, err := d.pull.BehindBy.Get()
	limit, distance := d.policy.Ready.Behind, render.Count(commits, "commit")+" behind "+d.pull.Base.Name
	switch {
	case err != nil:
		return d.unknownOf("Branch", err)
	case commits > limit.Fail:
		return fail("Branch: %s, far too stale", distance).next(d.updateBranch())
	case commits > limit.Warn:
		return advise("Branch: %s", distance).next(d.updateBranch())
	case commits == 0:
		return pass("Branch: up to date with %s", d.pull.Base.Name)
	}
	return pass("Branch: %s", distance)
}

// age warns of a pull request that has lain idle.
func (d *docket) age() Signal {
	const day = 24 * time.Hour
	updated, err := d.pull.UpdatedAt.Get()
	idle := d.now.Sub(updated)
	switch {
	case err != nil:
		return d.unknownOf("Age", err)
	case float64(idle)/float64(day) > float64(d.policy.Ready.Age.Days):
		step := d.inBrowser(Author, "Confirm that it is still wanted and still works")
		if commits, _ := d.pull.BehindBy.Get(); commits > 0 {
			step = d.updateBranch()
		}
		return advise("Age: no update for %s", render.Count(int(idle/day), "day")).next(step)
	}
	return pass("Age: updated %s", render.Ago(idle))
}
