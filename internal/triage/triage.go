// Package triage says whether an outside contribution is ready for a person,
// and for whom.
//
// It is pure, and goes in three steps. [SkipReason] passes over what needs no triage.
// [Judge] runs the screen and the checks, and finds the team. [Result.Decide]
// then asks for consent to each thing that should follow, and plans what it got.
package triage

import (
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/triage/screen"
)

// Schema is the version of a result's JSON.
const Schema = 1

// Facts are what is known of a contribution beyond its snapshot. A zero fact
// is one that was not needed.
type Facts struct {
	Pull *pr.Snapshot
	// Local is a branch that has no pull request yet; NoBody, one with no description either.
	Local, NoBody bool

	// Owners is the text of the base branch's owners file.
	Owners  pr.Fact[string]
	Patches pr.Fact[[]diff.File]
	// Screened is what [screen.Needs] asked for, and the author's similar pull requests.
	Screened   pr.Fact[screen.Change]
	Duplicates pr.Fact[[]pr.Mention]

	// Tracker says that Linear is set up. Ticket is nil if the pull request has none there.
	Tracker bool
	Ticket  pr.Fact[*pr.Ticket]
	Related pr.Fact[[]pr.Ticket]
	// NewTicketID is the ID that a ticket would get if it were created.
	NewTicketID string
}

// Options are what the operator asked for.
type Options struct {
	// Waive adds to the waivers that the pull request remembers.
	Waive []Waiver
	// Close chooses closing, whatever the checks say.
	Close Reason
	// Force takes over someone else's claim, and triages again what has not changed.
	Force        bool
	CreateTicket bool
}

// A Waiver sets one check aside.
type Waiver string

// The checks that can be waived.
const (
	WaiveSize  Waiver = "size"
	WaiveTests Waiver = "tests"
	WaiveLink  Waiver = "link"
)

// A Reason is why a pull request is closed: one of the screen's, or one of these.
type Reason = screen.Reason

// The reasons that only a person gives.
const (
	Duplicate Reason = "duplicate"
	Bundled   Reason = "bundled"
)

// A Result is the triage of one head commit. Its JSON is a stable format.
type Result struct {
	Schema              int          `json:"schema"`
	Number              int          `json:"number"`
	ReadyForReview      bool         `json:"readyForReview"`
	MessageForUser      string       `json:"messageForUser"`
	Team                *string      `json:"team"`
	LinearTicket        *string      `json:"linearTicket"`
	RelatedIssueTickets []string     `json:"relatedIssueTickets"`
	DuplicatePRs        []pr.Mention `json:"duplicatePRs"`
	Checks              Checks       `json:"checks"`
	Evidence            []Evidence   `json:"evidence"`
	Plan                plan.Plan    `json:"plan"`

	facts   Facts
	policy  *policy.Policy
	options Options
	saved   savedState
	// title is the title as it will be, and fixedTitle its repair, if it has one.
	title, fixedTitle string
	suspected         string
	route             policy.Team
	// problems are what the contributor has to do, in Markdown.
	problems []string
	// action says in a few words what the plan does.
	action string
	// Held says why the plan leaves the pull request to a person, if it does.
	Held string `json:"-"`
}

// Checks are the answers, each to the question that its name asks.
type Checks struct {
	AutoReject              *Reason
	CLA                     Answer `json:",omitzero"`
	Title                   Answer `json:",omitzero"`
	Description             Answer `json:",omitzero"`
	TestsNeeded             Answer `json:",omitzero"`
	TestsIncluded           Answer `json:",omitzero"`
	CubicIssues             Answer `json:",omitzero"`
	LinkedIssueOrDiscussion Answer `json:",omitzero"`
	Oversized               Answer `json:",omitzero"`
}

// An Answer is true or false in JSON, null if unknown, and absent if left out.
type Answer int

// The answers.
const (
	Unknown Answer = iota
	No
	Yes
	LeftOut
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// IsZero tells encoding/json to leave the answer out.
func (a Answer) IsZero() bool { return a == LeftOut }

// MarshalJSON implements [encoding/json.Marshaler].
func (a Answer) MarshalJSON() ([]byte, error) {
	return []byte([...]string{Unknown: "null", No: "false", Yes: "true", LeftOut: "null"}[a]), nil
}

// Evidence is one thing that was found.
type Evidence struct {
	Check  string   `json:"check"`
	Status Status   `json:"status"`
	Text   string   `json:"text"`
	Items  []string `json:"items"`
}

// Status is what a piece of evidence means for the pull request.
type Status string

// The statuses of evidence.
const (
	Pass   Status = "PASS"
	Fail   Status = "FAIL"
	Skip   Status = "SKIP"
	Note   Status = "NOTE"
	Unread Status = "UNKNOWN"
)

// Judge runs the screen and the checks. Its error is a fault in the
// repository's own files or templates.
func Judge(facts Facts, config *policy.Policy, options Options) (*Result, error) {
	result := &Result{facts: facts, policy: config, options: options, title: facts.Pull.Title, saved: loadState(facts.Pull, config)}
	return result, result.judge()
}

func (r *Result) judge() (err error) {
	r.Schema, r.Number, r.Plan = Schema, r.facts.Pull.Number, plan.For(r.facts.Pull)
	r.Checks, r.Evidence, r.problems = Checks{}, []Evidence{}, nil
	r.screen()
	r.runChecks()
	if err := r.findRoute(); err != nil {
		return err
	}
	r.noteUnread()

	r.ReadyForReview = !r.has(Fail) && !r.has(Unread)
	switch {
	case r.Checks.AutoReject != nil:
		r.MessageForUser, err = r.closingMessage(*r.Checks.AutoReject)
	case r.has(Fail):
		r.MessageForUser, err = r.fill("not_ready", r.policy.Triage.Messages.NotReady)
	default:
		r.MessageForUser = "N/A"
	}
	return err
}

func (r *Result) has(status Status) bool {
	return slices.ContainsFunc(r.Evidence, func(evidence Evidence) bool { return evidence.Status == status })
}

// Incomplete reports whether something could not be read. Nothing is planned then.
func (r *Result) Incomplete() bool { return r.has(Unread) }

func (r *Result) found(check string, status Status, text string, items ...string) {
	r.Evidence = append(r.Evidence, Evidence{Check: check, Status: status, Text: text, Items: append([]string{}, items...)})
}

func (r *Result) unread(check string, cause error) Answer {
	r.found(check, Unread, "could not check: "+cause.Error())
	return Unknown
}

// noteUnread reports the unread facts that the plan needs but no check does.
func (r *Result) noteUnread() {
	if r.facts.Local {
		return
	}
	if draft, err := r.facts.Pull.Draft.Get(); err != nil {
		r.unread("draft", err)
	} else if draft {
		r.found("draft", Note, "this is still a draft")
	}
	if pull := r.facts.Pull; NeedsAuthorRole(pull, r.policy) {
		// GitHub tells only writers who else is one, and a reader's plan is never applied.
		own, _ := pull.Permission.Get()
		if _, err := pull.Permissions[pull.Author.String()].Get(); err != nil && own == pr.Read {
			r.found("author", Note, "taken for an outsider, as this token cannot look up roles")
		} else if err != nil {
			r.unread("author", err)
		}
	}
	if err := stateUnread(r.facts.Pull, r.policy); err != nil {
		r.unread("state", err)
	}
}
