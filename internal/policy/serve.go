package policy

// Serve says what `pullgate serve` does besides publishing the merge verdict.
type Serve struct {
	// Check publishes the project's requirements and keeps their comment.
	Check bool `yaml:"check"`
	// Review reviews each new head, except of drafts and of Dependabot.
	Review bool `yaml:"review"`
	// Triage checks and routes outside contributions. It never closes one.
	Triage bool `yaml:"triage"`
	// Merge merges the pull requests that have `merge.label`, once they pass the gate.
	Merge bool `yaml:"merge"`
}
