package merge

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/rules/command"
)

// Consent is a person's request to merge a pull request as they saw it.
type Consent struct {
	By pr.Actor
	pr.Moment
}

// ConsentOf returns who added the label last, and when. If pullgate added it, the candidates are the
// commands that may have asked for that, the latest first. The first by a writer is then the consent.
func ConsentOf(pull *pr.Snapshot, label string, identity plan.Identity) (consent Consent, candidates []Consent, err error) {
	labellings, err := pull.Labellings.Get()
	var earlier pr.Moment
	for _, labelling := range labellings {
		if strings.EqualFold(labelling.Label, label) {
			earlier, consent = consent.Moment, Consent{By: labelling.By, Moment: labelling.Moment}
		}
	}
	if err == nil && consent.At.IsZero() {
		err = fmt.Errorf("%w who added %s", pr.ErrLagging, label)
	}
	for _, given := range slices.Backward(command.Named(command.Merge, command.Comments(pull)...)) {
		if at := given.In.Moment(); identity.Trusts(consent.By) && !at.Before(earlier) && !consent.Before(at) {
			candidates = append(candidates, Consent{By: given.In.Author, Moment: at})
		}
	}
	return consent, candidates, err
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
