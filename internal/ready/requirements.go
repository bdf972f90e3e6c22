package ready

import "pullgate/internal/rules/override"

// Requirements are the unmet requirements that the check job found.
type Requirements struct {
	Failed, Pending []Item
	// Overrides waive requirements that would be unmet.
	Overrides []override.Override
}

// check grades the project's requirements.
func (in *input) check() Signal {
	unmet, err := in.requirements.Get()
	switch {
	case err != nil:
		return in.unknownOf("Requirements", err)
	case len(unmet.Failed) > 0:
		signal := fail("Requirements: %d not met", len(unmet.Failed)).with(unmet.Failed...).with(unmet.Pending...)
		signal.Pending = len(unmet.Pending) > 0 // It shows if the signal is capped at a warning.
		return signal.next(in.runPullgate(Author, "Meet the project's requirements", "check", "--dry-run"))
	case len(unmet.Pending) > 0:
		return wait("Requirements: %d pending", len(unmet.Pending)).with(unmet.Pending...).next(in.runPullgate(Reviewer, "See what the requirements wait for", "check", "--dry-run"))
	case len(unmet.Overrides) > 0:
		return pass("Requirements: met, but for overrides. %s", override.Sentences(unmet.Overrides))
	}
	return pass("Requirements: all met")
}
