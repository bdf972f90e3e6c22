package forge

import "pullgate/internal/pr"

// A Manifest describes a GitHub App to create.
type Manifest struct {
	// Repo's owner will own the App.
	Repo       pr.Repo
	WebhookURL string
	// Permissions holds levels by name, both as a workflow spells them.
	Permissions map[string]string
}

// AppCredentials are what the server needs of a new App. GitHub gives them out only once.
type AppCredentials struct {
	ID                 int64
	Key, WebhookSecret string
	// InstallURL is the page on which the App is installed on repositories.
	InstallURL string
}

// An Installation is what an App may do in a repository.
type Installation struct {
	ID int64
	// Permissions holds levels by name, both as a workflow spells them.
	Permissions map[string]string
	// MissingEvents are those that the server needs, and that the App does not get.
	MissingEvents []string
}
