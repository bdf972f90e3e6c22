package plan

import (
	"fmt"

	"pullgate/internal/pr"
)

// These steps change a repository's settings, which takes an administrator.

// RequireCheck makes the default branch require a check. The branch's other rules stay as they are.
type RequireCheck struct {
	Repo pr.Repo `json:"repo"`
	Name string  `json:"name"`
	// AppID is the only GitHub App that may report the check. Zero accepts any source.
	AppID int64 `json:"app_id,omitempty"`
}

// Webhook sends a repository's events to the server. It replaces a webhook with the same address.
type Webhook struct {
	Repo   pr.Repo `json:"repo"`
	URL    string  `json:"url"`
	Secret string  `json:"-"`
}

func (RequireCheck) Kind() string { return "require-check" }
func (Webhook) Kind() string      { return "webhook" }

func (RequireCheck) Effect() Effect { return Effect{} }
func (Webhook) Effect() Effect      { return Effect{} }

func (s RequireCheck) String() string {
	return fmt.Sprintf("require %s on the default branch of %s", s.Name, s.Repo)
}

func (s Webhook) String() string { return fmt.Sprintf("send the events of %s to %s", s.Repo, s.URL) }
