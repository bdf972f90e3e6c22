package pr

// A Ticket is an issue in Linear.
type Ticket struct {
	// ID is the UUID, which never changes.
	ID string `json:"id"`
	// Identifier, such as "ENG-12", changes when the ticket moves to another team.
	Identifier string `json:"identifier"`
	URL        string `json:"url"`
	// Team, State and Labels are names.
	Team  string `json:"team"`
	State string `json:"state"`
	// StateType is triage, backlog, unstarted, started, completed, canceled or duplicate.
	StateType string   `json:"state_type"`
	Labels    []string `json:"labels"`
	// Links are the URLs of its attachments.
	Links []string `json:"links"`
}
