package pr

import "strings"

const botSuffix = "[bot]"

// An Actor is an account. The zero Actor is a deleted one.
type Actor struct {
	// Login never carries the "[bot]" suffix.
	Login string `json:"login"`
	Bot   bool   `json:"bot,omitempty"`
}

// ParseActor reads an account as people and GitHub's REST API write it.
// Both "name[bot]" and "app/name" are the bot called name.
func ParseActor(name string) Actor {
	name = strings.TrimPrefix(strings.TrimSpace(name), "@")
	if login, ok := strings.CutPrefix(name, "app/"); ok {
		return Actor{Login: login, Bot: true}
	}
	login, bot := strings.CutSuffix(name, botSuffix)
	return Actor{Login: login, Bot: bot}
}

// Is reports whether both are the same account. A user and a bot of one name differ, and a deleted
// account equals none.
func (a Actor) Is(other Actor) bool {
	return a.Login != "" && a.Bot == other.Bot && strings.EqualFold(a.Login, other.Login)
}

// IsDependabot reports whether the account is GitHub's updater of dependencies.
func (a Actor) IsDependabot() bool { return a.Is(Actor{Login: "dependabot", Bot: true}) }

// IsActions reports whether the account is the one that a forge's workflows act as.
func (a Actor) IsActions() bool {
	return a.In([]string{"github-actions[bot]", "gitea-actions[bot]", "forgejo-actions[bot]"})
}

// UnknownEditor returns the editor of a comment on a forge that does not say who
// edited it. No account has this name, so it is never the comment's author.
func UnknownEditor() Actor { return Actor{Login: "an unknown editor"} }

// In reports whether the account is one of names, as read by [ParseActor].
func (a Actor) In(names []string) bool {
	for _, name := range names {
		if a.Is(ParseActor(name)) {
			return true
		}
	}
	return false
}

func (a Actor) String() string {
	switch {
	case a.Login == "":
		return "ghost"
	case a.Bot:
		return a.Login + botSuffix
	}
	return a.Login
}

// Permission is an account's role in a repository. GitHub gives none for an App.
type Permission string

// The roles in a repository.
const (
	Admin    Permission = "ADMIN"
	Maintain Permission = "MAINTAIN"
	Write    Permission = "WRITE"
	Triage   Permission = "TRIAGE"
	Read     Permission = "READ"
)

// CanWrite reports whether the role may push.
func (p Permission) CanWrite() bool { return p == Admin || p == Maintain || p == Write }
