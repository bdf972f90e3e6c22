package ready

import (
	"slices"

	"pullgate/internal/render"
)

// Requirements are the unmet requirements that the check job found.
type Requirements struct {
	Failed, Pending []Item
}

// check grades the project's requirements.
func (in *input) check() Signal {
	unmet, err := in.requirements.Get()
	command := render.Command(slices.Concat([]string{"pullgate", "check"}, in.target(), []string{"--dry-run"})...)
	switch {
	case err != nil:
		return in.unknownOf("Requirements", err)
	case len(unmet.Failed) > 0:
		signal := fail("Requirements: %d not met", len(unmet.Failed)).with(unmet.Failed...).with(unmet.Pending...)
		signal.Pending = len(unmet.Pending) > 0 // It shows if the signal is capped at a warning.
		return signal.next(NextStep{Author, "Meet the project's requirements", command})
	case len(unmet.Pending) > 0:
		return wait("Requirements: %d pending", len(unmet.Pending)).with(unmet.Pending...).next(NextStep{Reviewer, "See what the requirements wait for", command})
	}
	return pass("Requirements: all met")
}
