package policy

// A Bot describes a review bot or a security scanner. Logins alone are enough
// for most; the phrases add to wording that is recognised from any bot. A
// phrase is plain text, matched in any letter case and never inside code.
type Bot struct {
	// Title is the name shown in reports.
	Title string `yaml:"title"`
	// Logins are the bot's accounts, with or without "[bot]". Only an account
	// of the Bot type matches. Check runs of the App with that name count as the bot's.
	Logins []string `yaml:"logins"`
	// MachineUsers are ordinary user accounts that the bot posts as.
	MachineUsers []string `yaml:"machine_users"`
	// SharedLogins are Bot accounts that other tools use too, such as
	// github-actions. Their comments are this bot's only under one of its headings.
	SharedLogins []string `yaml:"shared_logins"`
	// Headings are the phrases that start the bot's comments from a shared login.
	Headings []string `yaml:"headings"`
	// Checks are the names of the bot's checks and statuses; "*" matches any text.
	Checks []string `yaml:"checks"`
	// Scanner reports the bot under the security signal, and gives it no signal of its own.
	Scanner bool `yaml:"scanner"`
	// Expected waits until the bot has reviewed the head commit.
	Expected bool `yaml:"expected"`

	// Description is the phrases that the bot leaves in a pull request's description.
	Description []string `yaml:"description"`
	// Addressed are the phrases with which the bot marks a thread as dealt with.
	Addressed []string `yaml:"addressed"`
	// Findings are phrases that make a comment outside a thread a finding,
	// even with no grade.
	Findings []string `yaml:"findings"`
	// Sections are the titles of the parts of a summary whose graded findings
	// have no thread of their own.
	Sections []string `yaml:"sections"`
	// Reviewed are phrases that show a comment to be a review, although it has no graded finding.
	// A comment that shows no review does not satisfy `expected`.
	Reviewed []string `yaml:"reviewed"`
	// Asides are phrases that mark a comment as no review, such as a chat
	// reply or a progress note.
	Asides []string `yaml:"asides"`
	// RateLimited are the phrases with which the bot says that it was rate limited.
	RateLimited []string `yaml:"rate_limited"`
	// Paused are the phrases with which the bot says that its reviews are paused.
	Paused []string `yaml:"paused"`
	// Skipped are the phrases with which the bot says that it did not review.
	Skipped []string `yaml:"skipped"`

	locked bool
}

// Locked reports whether any of the bot's settings is locked.
func (b Bot) Locked() bool { return b.locked }
