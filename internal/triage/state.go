package triage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// A pull request has exactly one of these labels once triage has touched it.
const (
	labelPending     = "triage:pending"
	labelInProgress  = "triage:in-progress"
	labelComplete    = "triage:complete"
	labelNeedsInfo   = "triage:needs-info"
	labelTestsNeeded = "triage:tests-needed"
)

func stateColors() map[string]string {
	return map[string]string{labelPending: "ededed", labelInProgress: "1d76db", labelComplete: "0e8a16", labelNeedsInfo: "fbca04", labelTestsNeeded: "d93f0b"}
}

const (
	markerJob = "triage"
	// closingKey marks the closing comment, which is its own so that it notifies.
	closingKey = "closing"
)

// savedState is what a pull request's marker holds. It is a stored format.
type savedState struct {
	// Seen is the [fingerprint] at the last triage.
	Seen   string   `json:"seen,omitempty"`
	Waived []Waiver `json:"waived,omitempty"`
	// Handed are the tickets already handed over, which their team may have moved since.
	Handed []string `json:"handed,omitempty"`
	// Told are the tickets that already have the comment saying that the pull request is not ready.
	Told []string `json:"told,omitempty"`
	// Closing says that the comment went with closing the pull request.
	Closing bool `json:"closing,omitempty"`
}

func loadState(pull *pr.Snapshot, config *policy.Policy) savedState {
	var saved savedState
	voice, _ := plan.IdentityOf(pull, config.Identities)
	comments, _ := pull.Comments.Get()
	if marker, ok := voice.Latest(comments, markerJob, func(plan.Marker) bool { return true }); ok && marker.ReadState(&saved) {
		return saved
	}
	return savedState{}
}

// fingerprint covers the head, title, body, CLA label and the contributor's comments.
func fingerprint(pull *pr.Snapshot, title string, config policy.Triage) string {
	labels, _ := pull.Labels.Get()
	parts := []string{pull.Head.SHA, title, pull.Body, strconv.FormatBool(labels.Has(config.CLALabel))}
	said, _ := pull.Comments.Get()
	said = slices.Clone(said)
	threads, _ := pull.Threads.Get()
	for _, thread := range threads {
		said = append(said, thread.Comments...)
	}
	reviews, _ := pull.Reviews.Get()
	for _, review := range reviews {
		said = append(said, review.Comment)
	}
	for _, comment := range said {
		if _, ours := plan.MarkerIn(comment.Body); !ours && comment.Body != "" && comment.Author.Is(pull.Author) {
			parts = append(parts, comment.Body)
		}
	}
	return plan.Digest(parts...)
}

// Unchanged reports whether a later snapshot has all that triage judged in an earlier one.
// Triage's own labels and comments do not count.
func Unchanged(before, now *pr.Snapshot, config *policy.Policy) bool {
	basis := func(pull *pr.Snapshot) string {
		labels, _ := pull.Labels.Get()
		labels = slices.DeleteFunc(slices.Sorted(slices.Values(labels)), func(name string) bool { return stateColors()[strings.ToLower(name)] != "" })
		draft, _ := pull.Draft.Get()
		return plan.Digest(append(labels, fingerprint(pull, pull.Title, config.Triage), strconv.FormatBool(draft))...)
	}
	return stateUnread(now, config) == nil && basis(before) == basis(now)
}

// stateUnread returns why it cannot be told what triage has done before.
func stateUnread(pull *pr.Snapshot, config *policy.Policy) error {
	_, voiceErr := plan.IdentityOf(pull, config.Identities)
	labels, labelsErr := pull.Labels.Get()
	_, commentsErr := pull.Comments.Get()
	_, threadsErr := pull.Threads.Get()
	_, reviewsErr := pull.Reviews.Get()
	var claimErr error
	if labels.Has(labelInProgress) {
		_, claimErr = pull.Labellings.Get()
	}
	return cmp.Or(voiceErr, labelsErr, commentsErr, threadsErr, reviewsErr, claimErr)
}

// claimLease is how long a claim keeps out other runs of the same account. A run claims a pull request only
// for its last few writes, so an older claim is that of a run that has stopped.
const claimLease = 10 * time.Second

// ClaimLeft returns how much longer a claim of our own may belong to a run that is still at work.
func ClaimLeft(pull *pr.Snapshot, config *policy.Policy, now time.Time) time.Duration {
	labels, _ := pull.Labels.Get()
	voice, _ := plan.IdentityOf(pull, config.Identities)
	claim := lastClaim(pull)
	if !labels.Has(labelInProgress) || !voice.Is(claim.By) || claim.At.IsZero() {
		return 0
	}
	return min(max(claimLease-now.Sub(claim.At), 0), claimLease)
}

// claimedBy returns who put the in-progress label there last.
func claimedBy(pull *pr.Snapshot) pr.Actor { return lastClaim(pull).By }

func lastClaim(pull *pr.Snapshot) (claim pr.Labelling) {
	labellings, _ := pull.Labellings.Get()
	for _, labelling := range labellings {
		if strings.EqualFold(labelling.Label, labelInProgress) {
			claim = labelling
		}
	}
	return claim
}

// setState returns the step that leaves one state label, with other labels added and removed.
func setState(pull *pr.Snapshot, have pr.Labels, state string, add, remove []string) []plan.Step {
	states := []string{labelPending, labelInProgress, labelComplete, labelNeedsInfo, labelTestsNeeded}
	return plan.Relabel(pull.Ref(), have, slices.Concat(add, []string{state}), slices.Concat(states, remove), stateColors())
}
