// Package ready says whether a pull request can merge, and if not, who must act.
//
// [Judge] is a pure function of a snapshot, a policy and a time. Each signal is
// one function that returns its grade with its evidence and its next step. What
// a signal could not read makes it a warning, unless what it did read already fails.
package ready

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/bots"
	"pullgate/internal/rules/ci"
	"pullgate/internal/rules/ledger"
	"pullgate/internal/rules/override"
)

// A Verdict is the answer to "can this merge?". The zero Verdict is unknown.
type Verdict string

// The verdicts.
const (
	Merge Verdict = "MERGE"
	Wait  Verdict = "WAIT"
	Fix   Verdict = "FIX"
)

// A Result is the verdict on one head commit. Its JSON is a stable format.
type Result struct {
	Schema  int        `json:"schema"`
	Repo    string     `json:"repo"`
	Number  int        `json:"number"`
	Title   string     `json:"title"`
	URL     string     `json:"url"`
	Head    string     `json:"head"`
	Verdict Verdict    `json:"verdict"`
	Reason  string     `json:"reason"`
	Signals []Signal   `json:"signals"`
	Next    []NextStep `json:"next"`

	// Overrides are those that waive a signal, or a requirement within the signal check.
	Overrides []override.Override `json:"overrides,omitempty"`

	Author string   `json:"author"`
	Labels []string `json:"labels"`
	// WaitingOn are the author and the reviewers who must act, the longest wait first.
	// A step for a maintainer names nobody: [Result.MustAct] has the roles.
	WaitingOn []Person `json:"waiting_on"`
	// WaitingSince is when the present wait began, whoever it is for. It is zero if that is unknown.
	WaitingSince time.Time `json:"waiting_since,omitzero"`

	// Plan is there only when the verdict is published.
	Plan *plan.Plan `json:"plan,omitempty"`

	// byline and updated are the header's second line: branches and author, then the time.
	byline  []string
	updated string
}

// Schema is the version of a result's JSON.
const Schema = 1

// input is the pull request being judged, with the summaries that several signals share.
type input struct {
	pull   *pr.Snapshot
	policy *policy.Policy
	now    time.Time
	checks ci.Summary
	bots   []bots.Report
	own    ledger.Ledger

	requirements pr.Fact[Requirements]
}

// Judge gives the verdict on a pull request at a time. The requirements matter
// only to a policy that includes them.
func Judge(pull *pr.Snapshot, config *policy.Policy, requirements pr.Fact[Requirements], now time.Time) *Result {
	in := &input{pull: pull, policy: config, requirements: requirements, now: now, checks: ci.Classify(pull, config.Ready.CI)}
	in.bots = bots.Reports(pull, ci.Reported(in.checks.Results), config.Bots)
	in.own, _ = ledger.Shared(pull, config) // ownReview reports what could not be read.

	labels, _ := pull.Labels.Get()
	result := &Result{
		Author: pull.Author.String(), Labels: append([]string{}, labels...),
		Schema: Schema, Repo: pull.Repo.String(), Number: pull.Number, Title: pull.Title, URL: pull.URL, Head: pull.Head.SHA,
		Signals: []Signal{}, byline: in.byline(), updated: in.updated(),
	}
	overrides := override.InForce(pull, config)
	for _, signal := range in.signals() {
		if mode := config.Ready.Signals[signal.ID]; mode != policy.Off {
			result.Signals = append(result.Signals, applyMode(result.waive(signal, overrides), mode, config.Ready.Strict))
		}
	}
	if unmet, _ := requirements.Get(); config.Ready.Signals["check"] != policy.Off {
		for _, given := range unmet.Overrides {
			if !slices.Contains(result.Overrides, given) {
				result.Overrides = append(result.Overrides, given)
			}
		}
	}
	result.conclude(in)
	result.WaitingOn, result.WaitingSince = in.waiting(result.Blocking())
	return result
}

func (in *input) signals() []Signal {
	named := func(id string, signal Signal) Signal {
		signal.ID = id
		return signal
	}
	reviews := in.reviews()
	signals := []Signal{
		named("draft", in.draft()),
		named("hold", in.hold()),
		named("mergeable", in.mergeable(reviews)),
		named("ci", in.ci()),
		named("reviews", reviews),
		named("threads", in.threads()),
	}
	for _, report := range in.bots {
		if !report.Scanner {
			signals = append(signals, named(botSignalID(report), in.bot(report)))
		}
	}
	if len(in.own.Reports)+len(in.own.Entries) > 0 {
		signals = append(signals, named("bot:pullgate", in.ownReview()))
	}
	if in.policy.Ready.Check && in.policy.Check.Enabled {
		signals = append(signals, named("check", in.check()))
	}
	if !in.pull.PolicyChange.IsZero() {
		signals = append(signals, named("policy", in.policyChange()))
	}
	// The unread part may hold a bot's comments. The security signal normally reports that, so another
	// signal has to when it is off.
	if err := in.botsUnread(); err != nil && in.policy.Ready.Signals["security"] == policy.Off {
		signals = append(signals, named("bots", in.unknownOf("Review bots", err)))
	}
	return append(signals,
		named("security", in.security()),
		named("behind", in.behind()),
		named("size", in.size()),
		named("age", in.age()),
	)
}

// waive skips a signal that a person has overridden. It keeps the evidence. A signal that
// is only unread stays as it is, since nobody can have seen what they would be waiving.
func (r *Result) waive(signal Signal, overrides map[string]override.Override) Signal {
	given, overridden := overrides[signal.ID]
	if !overridden || signal.isClear() || signal.unread {
		return signal
	}
	r.Overrides = append(r.Overrides, given)
	waived := skip("%s (overridden by @%s: %s)", signal.Summary, given.By, given.Reason).with(signal.Items...)
	waived.ID = signal.ID
	return waived
}

// applyMode lowers a failure to a warning if the policy caps the signal. In strict mode it then turns
// any warning into a failure.
func applyMode(signal Signal, mode policy.Mode, strict bool) Signal {
	if signal.Status == Fail && mode == policy.Warn {
		signal.Status = Warn
	}
	if strict && !signal.isClear() {
		signal.Status = Fail
	}
	signal.Pending = signal.Pending && signal.Status == Warn
	if signal.Items == nil {
		signal.Items = []Item{}
	}
	return signal
}

func (r *Result) conclude(in *input) {
	deciding := r.deciding()
	if len(deciding) == 0 {
		r.Verdict, r.Reason, r.Next = Merge, cmp.Or(override.Sentences(r.Overrides), "Nothing stands in the way."), []NextStep{in.merge().after(in.clearedAt())}
		return
	}
	r.Verdict, r.Next = Wait, []NextStep{}
	if deciding[0].Status == Fail {
		r.Verdict = Fix
	}
	var reasons []string
	for _, signal := range deciding {
		reasons = append(reasons, signal.Summary+".")
		for _, step := range signal.steps {
			if !slices.ContainsFunc(r.Next, step.sameAs) {
				r.Next = append(r.Next, step)
			}
		}
	}
	r.Reason = strings.TrimSpace(strings.Join(append(reasons, override.Sentences(r.Overrides)), " "))
	if len(r.Next) == 0 {
		// The deciding signals leave their step to another signal, which is off or has passed.
		r.Next = append(r.Next, in.askForge())
	}
}

// deciding returns the signals behind the verdict, most urgent first: the
// failures if there are any, or else the warnings.
func (r *Result) deciding() []Signal {
	failed := slices.ContainsFunc(r.Signals, func(signal Signal) bool { return signal.Status == Fail })
	deciding := slices.DeleteFunc(slices.Clone(r.Signals), func(signal Signal) bool {
		return signal.isClear() || failed && signal.Status != Fail
	})
	// While another signal is pending, pullgate's own status is right not to pass.
	if slices.ContainsFunc(deciding, func(signal Signal) bool { return signal.Pending && !signal.ownBlock }) {
		for i := range deciding {
			if deciding[i].ownBlock {
				deciding[i].steps = nil
			}
		}
	}
	// A signal without a next step repeats what another says, so it is listed after it.
	slices.SortStableFunc(deciding, func(a, b Signal) int {
		return 2*(b.urgency()-a.urgency()) + min(len(b.steps), 1) - min(len(a.steps), 1)
	})
	return deciding
}

// Pending reports whether any warning waits on something or could not be read.
func (r *Result) Pending() bool {
	return slices.ContainsFunc(r.Signals, func(signal Signal) bool { return signal.Pending })
}

// SameAs reports whether another result has the same commit, verdict and reason.
func (r *Result) SameAs(other *Result) bool {
	return r.Head == other.Head && r.Verdict == other.Verdict && r.Reason == other.Reason
}

// OnlyAdvice reports whether the verdict is a WAIT with nothing to wait for.
func (r *Result) OnlyAdvice() bool { return r.Verdict == Wait && !r.Pending() }

// Blocking returns the next steps that hold the pull request up, the most urgent first.
// While something is pending, steps that are only advice are left out.
func (r *Result) Blocking() []NextStep {
	if r.Verdict != Wait || !r.Pending() {
		return r.Next
	}
	var steps []NextStep
	for _, signal := range r.deciding() {
		if signal.Pending {
			steps = append(steps, signal.steps...)
		}
	}
	return steps
}

// MustAct returns the roles that hold the pull request up. If no role has to act, it returns Nobody alone.
func (r *Result) MustAct() []Who {
	var roles []Who
	for _, step := range r.Blocking() {
		if step.Who != Nobody && !slices.Contains(roles, step.Who) {
			roles = append(roles, step.Who)
		}
	}
	if len(roles) == 0 {
		return []Who{Nobody}
	}
	return roles
}
