package triage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// Skipped is a pull request that gets no triage, and perhaps a little tidying.
type Skipped struct {
	// Why is a few words, such as "already merged".
	Why  string
	Plan plan.Plan
	// Incomplete says that the tidying could not be planned.
	Incomplete bool
}

// SkipReason returns why a pull request is skipped, or nil if it is to be judged.
// It needs only the first read, and for an insider the author's role.
func SkipReason(pull *pr.Snapshot, config *policy.Policy, options Options, inBatch bool) *Skipped {
	skip := func(format string, args ...any) *Skipped {
		return &Skipped{Why: fmt.Sprintf(format, args...), Plan: plan.For(pull)}
	}
	labels, _ := pull.Labels.Get()
	draft, _ := pull.Draft.Get()
	voice, voiceErr := plan.IdentityOf(pull, config.Identities)
	_, claimErr := pull.Labellings.Get()
	claimed, ours := labels.Has(labelInProgress), voice.Is(claimedBy(pull))
	saved := loadState(pull, config)
	role, _ := pull.Permissions[pull.Author.String()].Get()

	switch {
	case pull.State != pr.Open:
		skipped := skip("already %s", strings.ToLower(string(pull.State)))
		if err := stateUnread(pull, config); pull.State == pr.Closed && claimed && err != nil {
			skipped.Why, skipped.Incomplete = fmt.Sprintf("%s, and may need cleaning up: %v", skipped.Why, err), true
		} else if pull.State == pr.Closed && claimed && ours && saved.Closing {
			// An earlier run closed it, and stopped before its last step.
			skipped.Plan.Steps = closedLabels(pull, labels, config.Triage)
		}
		return skipped
	case claimed && !ours && !options.Force && voiceErr == nil && claimErr == nil:
		return skip("already has %s, from @%s; --force takes over", labelInProgress, claimedBy(pull))
	case options.Close != "":
		return nil
	case inBatch && draft:
		return skip("a draft")
	case config.Triage.SkipInsiders && role.CanWrite():
		return skip("@%s has write access", pull.Author)
	case !options.Force && !options.CreateTicket && !claimed && unchanged(pull, config, saved, options):
		return skip("unchanged since it was last triaged; --force triages it again")
	}
	return nil
}

func unchanged(pull *pr.Snapshot, config *policy.Policy, saved savedState, options Options) bool {
	labels, _ := pull.Labels.Get()
	settled := slices.ContainsFunc([]string{labelComplete, labelNeedsInfo, labelTestsNeeded}, labels.Has) && !labels.Has(labelPending)
	newWaiver := slices.ContainsFunc(options.Waive, func(waiver Waiver) bool { return !slices.Contains(saved.Waived, waiver) })
	return settled && !newWaiver && stateUnread(pull, config) == nil && saved.Seen == fingerprint(pull, pull.Title, config.Triage)
}

// NeedsAuthorRole reports whether the author's permission has to be looked up.
func NeedsAuthorRole(pull *pr.Snapshot, config *policy.Policy) bool {
	return config.Triage.SkipInsiders && !pull.Author.Bot
}

// CleanupFor returns what to do with an open pull request by one of the project's own bots.
func CleanupFor(pull *pr.Snapshot, config policy.Triage) (policy.Cleanup, bool) {
	for _, name := range slices.Sorted(maps.Keys(config.InternalBots)) {
		if pull.State == pr.Open && pull.Author.Is(pr.ParseActor(name)) {
			return config.InternalBots[name], true
		}
	}
	return policy.Cleanup{}, false
}

// Clean plans the tidying of an internal bot's pull request. The labels go
// last, so once they are right the ticket is left to its new team.
func Clean(pull *pr.Snapshot, cleanup policy.Cleanup, ticket pr.Fact[*pr.Ticket]) *Skipped {
	skipped := &Skipped{Why: fmt.Sprintf("by %s, an internal bot", pull.Author), Plan: plan.For(pull)}
	labels, labelsErr := pull.Labels.Get()
	own, ticketErr := ticket.Get()
	for _, err := range []error{labelsErr, ticketErr} {
		if err != nil {
			skipped.Why, skipped.Incomplete = fmt.Sprintf("%s, and not cleaned up: %v", skipped.Why, err), true
			return skipped
		}
	}
	relabel := plan.Relabel(pull.Ref(), labels, cleanup.AddLabels, cleanup.RemoveLabels, nil)
	if own != nil && cleanup.LinearState != "" && (len(relabel) > 0 || len(cleanup.AddLabels)+len(cleanup.RemoveLabels) == 0) {
		skipped.Plan.Steps = move(*own, plan.Placement{Team: cleanup.LinearTeam, State: cleanup.LinearState})
	}
	skipped.Plan.Steps = append(skipped.Plan.Steps, relabel...)
	return skipped
}
