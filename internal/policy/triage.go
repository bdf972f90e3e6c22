package policy

import (
	"maps"
	"slices"
	"strings"
)

// Triage configures how outside contributions are checked and routed.
type Triage struct {
	// SkipInsiders leaves alone the pull requests of people with write access.
	SkipInsiders bool `yaml:"skip_insiders"`
	// InternalBots holds, by account, what to do in place of triage for the project's own automation.
	InternalBots map[string]Cleanup `yaml:"internal_bots"`
	// Screen finds pull requests that are to be closed instead of reviewed.
	Screen Screen `yaml:"screen"`
	// CLALabel is the label that shows a signed contributor agreement. With none it is not checked.
	CLALabel string `yaml:"cla_label"`
	// Title is the convention for titles.
	Title Title `yaml:"title"`
	// ExactTemplate demands every heading and checklist item of the template.
	ExactTemplate bool `yaml:"exact_template"`
	// Tests says which changes need tests.
	Tests Tests `yaml:"tests"`
	// Bots names the review bots whose comments must be resolved.
	Bots []string `yaml:"bots" list:"requirements"`
	// Link says which changes must link an issue or a discussion.
	Link Link `yaml:"link"`
	// MaxAdditions is the most hand-written lines that a pull request may add; 0 is any number.
	MaxAdditions int `yaml:"max_additions"`
	// Owners says where the owning team is found.
	Owners Owners `yaml:"owners"`
	// Teams holds where each owner's pull requests go, by the owner's name without its organisation.
	Teams map[string]Team `yaml:"teams" keys:"lower"`
	// Labels holds the labels that go with a pull request's fate, beside the five states.
	Labels TriageLabels `yaml:"labels"`
	// Linear configures tickets.
	Linear Linear `yaml:"linear"`
	// Messages replaces the built-in templates.
	Messages TriageMessages `yaml:"messages"`
}

// Cleanup is what is done with an internal bot's pull request.
type Cleanup struct {
	// AddLabels are labels to add to the bot's pull request.
	AddLabels []string `yaml:"add_labels"`
	// RemoveLabels are labels to remove from the bot's pull request.
	RemoveLabels []string `yaml:"remove_labels"`
	// LinearTeam is the team that the ticket moves to. Without one the ticket stays.
	LinearTeam string `yaml:"linear_team"`
	// LinearState is the state that the pull request's ticket gets. Without one the ticket is left alone.
	LinearState string `yaml:"linear_state"`
}

// Tests says which changes need tests.
type Tests struct {
	// Paths are globs of the source that needs tests.
	Paths []string `yaml:"paths" list:"requirements" format:"glob"`
	// SkipTypes are the title types that need no tests.
	SkipTypes []string `yaml:"skip_types"`
}

// Link says which changes must link an issue or a discussion.
type Link struct {
	// IssueTypes are the title types that must link an issue; "*" is every pull request.
	IssueTypes []string `yaml:"issue_types" list:"requirements"`
	// DiscussionTypes are the title types that may link a forum topic instead.
	DiscussionTypes []string `yaml:"discussion_types"`
	// Forums are the hosts of the project's forums.
	Forums []string `yaml:"forums"`
	// BareNumbers also takes "Fixes 4", with no #, as a link. The forge does not close such an issue.
	BareNumbers bool `yaml:"bare_numbers"`
}

// Owners says where the owning team is found.
type Owners struct {
	// File is a file in the OWNERS format to use instead of CODEOWNERS.
	File string `yaml:"file"`
	// Fallback is the owner of a change that has none.
	Fallback string `yaml:"fallback"`
}

// Team is where an owner's pull requests go.
type Team struct {
	// Label goes on a pull request that is ready.
	Label string `yaml:"label"`
	// LinearTeam is the Linear team that gets the ticket.
	LinearTeam string `yaml:"linear_team"`
	// LinearState replaces the usual state of a ticket that is handed over.
	LinearState string `yaml:"linear_state"`
	// LinearLabels are labels to add to the ticket.
	LinearLabels []string `yaml:"linear_labels"`
}

// TriageLabels holds the labels that go with a pull request's fate.
type TriageLabels struct {
	// Assigned are labels to add when a pull request is handed to a team.
	Assigned []string `yaml:"assigned"`
	// Closed are labels to add when a pull request is closed.
	Closed []string `yaml:"closed"`
	// Unassigned are labels to remove when a pull request is handed over or closed.
	Unassigned []string `yaml:"unassigned"`
}

// Linear configures tickets. It takes effect when LINEAR_API_KEY is set.
type Linear struct {
	// TicketAuthors are the accounts whose comment names a pull request's ticket.
	TicketAuthors []string `yaml:"ticket_authors"`
	// TicketPrefix is the team key of those tickets, as in KEY-123.
	TicketPrefix string `yaml:"ticket_prefix"`
	// Team is the Linear team for the tickets of an owner that has no Linear team.
	Team string `yaml:"team"`
	// State is the state of a ticket that is handed over.
	State string `yaml:"state"`
	// CancelState is the state of a ticket that is no longer needed.
	CancelState string `yaml:"cancel_state"`
	// Labels are labels to add to each ticket that is handed over.
	Labels []string `yaml:"labels"`
	// TypeLabels adds a label to the ticket by the title's type; "*" is any other type.
	TypeLabels map[string]string `yaml:"type_labels" keys:"lower"`
}

// TriageMessages holds Go templates that replace the built-in ones.
type TriageMessages struct {
	// NotReady is the message that sends a pull request back.
	NotReady string `yaml:"not_ready" format:"template"`
	// Ready is the message that says a pull request was handed over.
	Ready string `yaml:"ready" format:"template"`
	// TypoOnly is the message that closes a pull request which only corrects spelling.
	TypoOnly string `yaml:"typo_only" format:"template"`
	// NewNode is the message that closes a pull request which adds a component.
	NewNode string `yaml:"new_node" format:"template"`
	// LowValue is the message that closes a pull request which changes no behaviour.
	LowValue string `yaml:"low_value" format:"template"`
	// Duplicate is the message that closes a duplicate.
	Duplicate string `yaml:"duplicate" format:"template"`
	// Bundled is the message that closes a pull request with unrelated changes.
	Bundled string `yaml:"bundled" format:"template"`
	// TicketReady is the comment on an issue's ticket about a pull request that is ready.
	TicketReady string `yaml:"ticket_ready" format:"template"`
	// TicketNotReady is the comment on an issue's ticket about a pull request that is not ready.
	TicketNotReady string `yaml:"ticket_not_ready" format:"template"`
}

func (p *Policy) validateTriage() []error {
	for i, name := range p.Triage.Bots {
		p.Triage.Bots[i] = strings.ToLower(name)
		if _, ok := p.Bots[p.Triage.Bots[i]]; !ok {
			return []error{p.Origin("triage.bots").errorf("unknown bot %s in triage.bots: %s", quote(name), Suggest(name, slices.Sorted(maps.Keys(p.Bots))))}
		}
	}
	return nil
}
