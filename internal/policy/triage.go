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
	// AddLabels are added to it.
	AddLabels []string `yaml:"add_labels"`
	// RemoveLabels are taken off it.
	RemoveLabels []string `yaml:"remove_labels"`
	// LinearTeam is where its ticket moves; with none it stays.
	LinearTeam string `yaml:"linear_team"`
	// LinearState is the state that its ticket gets; with none the ticket is left alone.
	LinearState string `yaml:"linear_state"`
}

// Tests says which changes need tests.
type Tests struct {
	// Paths are globs of the source that needs tests.
	Paths []string `yaml:"paths" list:"requirements" format:"glob"`
	// SkipTypes are the title types that need none.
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
	// LinearTeam gets the ticket.
	LinearTeam string `yaml:"linear_team"`
	// LinearState replaces the usual state of a ticket that is handed over.
	LinearState string `yaml:"linear_state"`
	// LinearLabels are added to the ticket.
	LinearLabels []string `yaml:"linear_labels"`
}

// TriageLabels holds the labels that go with a pull request's fate.
type TriageLabels struct {
	// Assigned are added when it is handed to a team.
	Assigned []string `yaml:"assigned"`
	// Closed are added when it is closed.
	Closed []string `yaml:"closed"`
	// Unassigned are taken off in both cases.
	Unassigned []string `yaml:"unassigned"`
}

// Linear configures tickets. It takes effect when LINEAR_API_KEY is set.
type Linear struct {
	// TicketAuthors are the accounts whose comment names a pull request's ticket.
	TicketAuthors []string `yaml:"ticket_authors"`
	// TicketPrefix is the team key of those tickets, as in KEY-123.
	TicketPrefix string `yaml:"ticket_prefix"`
	// Team gets the tickets of an owner that has no Linear team.
	Team string `yaml:"team"`
	// State is the state of a ticket that is handed over.
	State string `yaml:"state"`
	// CancelState is the state of a ticket that is no longer needed.
	CancelState string `yaml:"cancel_state"`
	// Labels are added to each ticket that is handed over.
	Labels []string `yaml:"labels"`
	// TypeLabels adds one more by the title's type; "*" is any other type.
	TypeLabels map[string]string `yaml:"type_labels" keys:"lower"`
}

// TriageMessages holds Go templates that replace the built-in ones.
type TriageMessages struct {
	// NotReady sends a pull request back.
	NotReady string `yaml:"not_ready" format:"template"`
	// Ready says that it was handed over.
	Ready string `yaml:"ready" format:"template"`
	// TypoOnly closes a pull request that only corrects spelling.
	TypoOnly string `yaml:"typo_only" format:"template"`
	// NewNode closes one that adds a component.
	NewNode string `yaml:"new_node" format:"template"`
	// LowValue closes one that changes no behaviour.
	LowValue string `yaml:"low_value" format:"template"`
	// Duplicate closes one that another pull request covers.
	Duplicate string `yaml:"duplicate" format:"template"`
	// Bundled closes one that holds unrelated changes.
	Bundled string `yaml:"bundled" format:"template"`
	// TicketReady tells an issue's ticket of a pull request that is ready.
	TicketReady string `yaml:"ticket_ready" format:"template"`
	// TicketNotReady tells it of one that is not.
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
