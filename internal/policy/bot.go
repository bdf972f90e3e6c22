package policy

// A Bot describes a review bot or a security scanner. Logins alone are enough
// for most; the phrases add to wording that is recognised from any bot. A
// phrase is plain text, matched in any letter case and never inside code.
type Bot struct {
	// Title is the name shown in reports.
	Title string `yaml:"title"`
	// Logins are the bot's accounts, with or without "[bot]". Only an account
	// of the Bot type matches. Check runs of the App of that name are its too.
	Logins []string `yaml:"logins"`
	// MachineUsers are ordinary user accounts that the bot posts as.
	MachineUsers []string `yaml:"machine_users"`
	// SharedLogins are Bot accounts that other tools use too, such as
	// github-actions. Their comments are this bot's only under one of its headings.
	SharedLogins []string `yaml:"shared_logins"`
	// Headings are the phrases that its comments from a shared login start with.
	Headings []string `yaml:"headings"`
	// Checks are the names of its checks and statuses; "*" matches any text.
	Checks []string `yaml:"checks"`
	// Scanner reports it under the security signal instead of its own.
	Scanner bool `yaml:"scanner"`
	// Expected waits until it has reviewed the head commit.
	Expected bool `yaml:"expected"`

	// Description holds phrases that it leaves in a pull request's description.
	Description []string `yaml:"description"`
	// Addressed holds phrases by which it marks one of its threads as dealt with.
	Addressed []string `yaml:"addressed"`
	// Findings holds phrases that make a comment outside a thread a finding,
	// even with no grade.
	Findings []string `yaml:"findings"`
	// Sections holds the titles of the parts of a summary whose graded findings
	// have no thread of their own.
	Sections []string `yaml:"sections"`
	// Reviewed holds phrases that show a comment to be a review, although it has no graded finding.
	// A comment that shows no review does not satisfy Expected.
	Reviewed []string `yaml:"reviewed"`
	// Asides holds phrases that mark a comment as no review, such as a chat
	// reply or a progress note.
	Asides []string `yaml:"asides"`
	// RateLimited holds phrases by which it says that it was throttled.
	RateLimited []string `yaml:"rate_limited"`
	// Paused holds phrases by which it says that its reviews are paused.
	Paused []string `yaml:"paused"`
	// Skipped holds phrases by which it says that it did not review.
	Skipped []string `yaml:"skipped"`

	locked bool
}

// Locked reports whether any of the bot's settings is locked.
func (b Bot) Locked() bool { return b.locked }
