package policy

// Screen says which contributions are turned away without a review. Each kind
// is off until it is turned on.
type Screen struct {
	// TypoOnly screens a change that only corrects spelling in documentation,
	// comments and messages.
	TypoOnly bool `yaml:"typo_only"`
	// LowValue screens a change to nothing but layout, comments or badges that
	// gives no reason. It also points out an unexplained mass rename,
	// dependency bump or bulk submission.
	LowValue bool `yaml:"low_value"`
	// NewComponents screens a change that adds a component nobody agreed to.
	NewComponents NewComponents `yaml:"new_components"`
}

// NewComponents describes the components that need agreement before they are added.
type NewComponents struct {
	// Paths are globs for the file that defines a component. The last folder
	// with a single star is the component's own, as in plugins/*/**/plugin.json.
	Paths []string `yaml:"paths" format:"glob"`
	// WaiverLabel marks a pull request whose new component was agreed.
	WaiverLabel string `yaml:"waiver_label"`
}
