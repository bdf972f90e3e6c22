package policy

// A Bot describes a review bot or a security scanner.
type Bot struct {
	// Title is the name shown in reports.
	Title string
	// Logins are the bot's accounts.
	Logins []string
	// Checks are the names of its checks and statuses; "*" matches any text.
	Checks []string
	// Scanner reports it under the security signal instead of its own.
	Scanner bool
	// Expected waits until it has reviewed the head commit.
	Expected bool
}
