package policy

// Title is a convention for titles of the form "type(scope)!: Summary".
// Reverts are always allowed, as "revert: ..." or as GitHub words them.
type Title struct {
	// Types are the words that a title may start with. With none, titles are
	// not checked.
	Types []string `yaml:"types"`
	// Scopes are what may stand in the brackets, joined by a comma and a space.
	// One "<Name>" in angle brackets stands for any text, as in "<Name> Plugin".
	// With none, any scope is allowed.
	Scopes []string `yaml:"scopes"`
	// RequireScope refuses a title with no scope.
	RequireScope bool `yaml:"require_scope"`
	// Initial is the case of the summary's first letter.
	Initial LetterCase `yaml:"initial"`
	// AllowPeriod lets the summary end with a period.
	AllowPeriod bool `yaml:"allow_period"`
	// Suffixes are optional marks, such as "(no-changelog)", that may only come last.
	Suffixes []string `yaml:"suffixes"`
	// Forbidden lists what a summary must not contain.
	Forbidden []ForbiddenText `yaml:"forbidden" list:"requirements"`
	// CheckReverted holds the title quoted in GitHub's Revert "..." to the
	// convention too.
	CheckReverted bool `yaml:"check_reverted"`
}

// ForbiddenText is something that a title's summary must not contain.
type ForbiddenText struct {
	// Pattern is a regular expression that may not match the text after the colon.
	Pattern string `yaml:"pattern" format:"regex"`
	// Message is the sentence that tells the contributor what to change.
	Message string `yaml:"message"`
}

// LetterCase is the case that a letter must have.
type LetterCase string

// The letter cases. The zero value is as good as AnyCase.
const (
	AnyCase   LetterCase = "any"
	UpperCase LetterCase = "upper"
	LowerCase LetterCase = "lower"
)

// Choices lists the values.
func (LetterCase) Choices() []string {
	return []string{string(AnyCase), string(UpperCase), string(LowerCase)}
}
