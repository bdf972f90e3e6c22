// Package stats sums up what pullgate left on merged pull requests: the gate on the
// merged commit, overrides, and what became of each finding. It reads only what the forge
// holds, so it gives the same figures on any machine.
package stats

import (
	"cmp"
	"slices"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/ci"
	"pullgate/internal/rules/command"
	"pullgate/internal/rules/gate"
	"pullgate/internal/rules/ledger"
)

// A Pull names a merged pull request.
type Pull struct {
	Number   int       `json:"number"`
	Title    string    `json:"title"`
	URL      string    `json:"url"`
	MergedAt time.Time `json:"merged_at"`
}

// GateState is what the gate showed on a merged commit. The zero state is unknown.
type GateState string

// The states of the gate.
const (
	Passing GateState = "passing"
	// Shadowed is a gate that passed only because of shadow mode.
	Shadowed GateState = "shadow"
	Pending  GateState = "pending"
	Failing  GateState = "failing"
	// Absent is a commit on which pullgate published nothing.
	Absent GateState = "absent"
)

// A Merge is what one merged pull request adds to a [Record].
type Merge struct {
	Pull
	// Err is why it was not read in full. What could be read still counts.
	Err error

	gate GateState
	// reason is the description of the result that decided the gate.
	reason    string
	overrides []Override
	findings  []ledger.Entry
	untrusted []pr.Actor
}

// MergeOf reads one merged pull request. The snapshot needs what [ledger.Shared] needs, and the pushes and roles behind overrides.
func MergeOf(pull *pr.Snapshot, config *policy.Policy, mergedAt time.Time) Merge {
	merge := Merge{Pull: Pull{Number: pull.Number, Title: pull.Title, URL: pull.URL, MergedAt: mergedAt}}
	_, checksErr := pull.Checks.Get()
	if checksErr == nil {
		merge.gate, merge.reason = gateOf(pull)
	}
	merge.overrides = overridesOf(pull, config, merge.Pull)
	posted, ledgerErr := ledger.Shared(pull, config)
	merge.findings, merge.untrusted = posted.Entries, untrustedAuthors(pull, config, posted)
	_, viewerErr := pull.Viewer.Get()
	merge.Err = cmp.Or(checksErr, ledgerErr, viewerErr)
	for _, entry := range posted.Entries {
		merge.Err = cmp.Or(merge.Err, entry.Doubt)
	}
	return merge
}

// gateOf returns the worst of pullgate's results on the head.
func gateOf(pull *pr.Snapshot) (worst GateState, reason string) {
	order := []GateState{Absent, Passing, Shadowed, Pending, Failing}
	worst = Absent
	for _, result := range ci.Classify(pull, policy.CI{}).Gates {
		state := Passing
		switch {
		case result.Outcome == ci.Missing:
			continue
		case result.Outcome == ci.Failed:
			state = Failing
		case result.Outcome.Pending():
			state = Pending
		case gate.PassesOnlyInShadow(result.Description):
			state = Shadowed
		}
		if slices.Index(order, state) > slices.Index(order, worst) {
			worst, reason = state, result.Description
		}
	}
	return worst, reason
}

// untrustedAuthors returns the authors of reviews and replies that look like pullgate's and are left out.
func untrustedAuthors(pull *pr.Snapshot, config *policy.Policy, posted ledger.Ledger) (accounts []pr.Actor) {
	comments, _ := pull.Comments.Get()
	reviews, _ := pull.Reviews.Get()
	comments = slices.Clone(comments)
	for _, review := range reviews {
		comments = append(comments, review.Comment)
	}
	viewer, _ := pull.Viewer.Get()
	identity := plan.NewIdentity(viewer, config.Identities)
	for _, comment := range comments {
		marker, _ := plan.MarkerIn(comment.Body)
		counted := slices.ContainsFunc(posted.Reports, func(report ledger.Report) bool { return report.Comment.Author.Is(comment.Author) })
		isReport, isReply := marker.Job == ledger.Job && marker.Key == ledger.ReportKey, marker.Job == command.Marker(comment).Job
		if (isReport && !counted || isReply) && !identity.Trusts(comment.Author) {
			accounts = append(accounts, comment.Author)
		}
	}
	return accounts
}
