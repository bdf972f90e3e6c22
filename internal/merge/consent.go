package merge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// ErrLagging is a history that does not yet show what the pull request itself does.
var ErrLagging = errors.New("the forge does not yet say")

// Consent is a person's request to merge a pull request as they saw it.
type Consent struct {
	By pr.Actor
	pr.Moment
}

// ConsentOf returns who added the label last, and when.
func ConsentOf(pull *pr.Snapshot, label string) (consent Consent, err error) {
	labellings, err := pull.Labellings.Get()
	for _, labelling := range labellings {
		if strings.EqualFold(labelling.Label, label) {
			consent = Consent{By: labelling.By, Moment: labelling.Moment}
		}
	}
	if err == nil && consent.At.IsZero() {
		err = fmt.Errorf("%w who added %s", ErrLagging, label)
	}
	return consent, err
}

// PushersSince returns the accounts that have pushed since a moment. It fails if the pushes do not lead to the head.
func PushersSince(pull *pr.Snapshot, pushes []pr.Push, moment pr.Moment) (pushers []pr.Actor, err error) {
	if len(pushes) == 0 || pushes[len(pushes)-1].Head != pull.Head.SHA {
		return nil, fmt.Errorf("%w who pushed %s", ErrLagging, pr.Short(pull.Head.SHA))
	}
	for _, push := range pushes {
		if !push.Before(moment) && !slices.Contains(pushers, push.By) {
			pushers = append(pushers, push.By)
		}
	}
	return pushers, nil
}

const markerJob = "merge"

// A Record is pullgate's one comment for one consent. It holds the memory, and says what pullgate is doing.
type Record struct {
	Pull     *pr.Snapshot
	Identity plan.Identity
	Consent  Consent
}

func (r Record) key() string { return fmt.Sprintf("%d-%d", r.Consent.At.Unix(), r.Consent.Order) }

// Memory returns what earlier runs have tried under this consent. It never authorises a merge.
func (r Record) Memory() (memory Memory) {
	comments, _ := r.Pull.Comments.Get()
	if marker, ok := r.Identity.Latest(comments, markerJob, func(marker plan.Marker) bool { return marker.Key == r.key() }); ok {
		marker.ReadState(&memory)
	}
	return memory
}

// Say returns the steps that make the comment hold these words, which must already be safe as Markdown.
func (r Record) Say(words string, memory Memory) []plan.Step {
	comments, _ := r.Pull.Comments.Get()
	return r.Identity.Upsert(r.Pull.Ref(), comments, plan.Marker{Job: markerJob, Key: r.key()}.WithState(memory), "**Automatic merge:** "+words)
}
