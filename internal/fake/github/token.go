package github

import (
	"cmp"
	"strings"
)

// The built-in tokens. A person's belong to maya.
const (
	TokenAdmin       = "token-admin"
	TokenWrite       = "token-write"
	TokenRead        = "token-read"
	TokenNoReadOrg   = "token-no-read-org"
	TokenFineGrained = "token-fine-grained"
	TokenApp         = "token-app"       // pullgate[bot]
	TokenActions     = "token-actions"   // github-actions[bot]
	TokenNoActions   = "token-no-runs"   // Actions' token without actions:read
	TokenReadOnly    = "token-read-only" // Actions' token on a fork's pull request
	TokenBad         = "token-bad"       // like any unknown token, it gets 401
)

const actionsLogin = actionsApp + "[bot]"

// Token says who is calling and what they may do.
type Token struct {
	// Login defaults to maya. One that ends in "[bot]" makes an installation's
	// token: it has no viewerPermission, no /user and no branchProtectionRule.
	Login      string `json:"login,omitzero"`
	Permission string `json:"permission,omitzero"` // default: the login's in the repository
	NoReadOrg  bool   `json:"noReadOrg,omitzero"`  // a query that asks about teams is refused
	NoChecks   bool   `json:"noChecks,omitzero"`   // check runs and suites are forbidden
	NoActions  bool   `json:"noActions,omitzero"`  // workflow runs are forbidden
	NoIssues   bool   `json:"noIssues,omitzero"`   // it cannot create labels
	NoContents bool   `json:"noContents,omitzero"` // it cannot resolve threads
	ReadOnly   bool   `json:"readOnly,omitzero"`   // every write is forbidden
}

func (w *World) authenticate(authorization string) (Token, bool) {
	_, text, _ := strings.Cut(authorization, " ")
	token, known := w.Tokens[text]
	if !known {
		token, known = map[string]Token{
			TokenAdmin:       {Permission: "ADMIN"},
			TokenWrite:       {Permission: "WRITE"},
			TokenRead:        {Permission: "READ"},
			TokenNoReadOrg:   {NoReadOrg: true},
			TokenFineGrained: {NoChecks: true},
			TokenApp:         {Login: "pullgate[bot]"},
			TokenActions:     {Login: actionsLogin},
			TokenNoActions:   {Login: actionsLogin, NoActions: true},
			TokenReadOnly:    {Login: actionsLogin, ReadOnly: true},
		}[text]
	}
	fill(&token.Login, "maya")
	return token, known
}

func (t Token) isInstallation() bool {
	_, bot := botName(t.Login)
	return bot
}

func (t Token) permission(repo *Repo) string { return cmp.Or(t.Permission, repo.permission(t.Login)) }

// refusal is GitHub's wording when the token lacks a permission.
func (t Token) refusal() string {
	if t.isInstallation() {
		return "Resource not accessible by integration"
	}
	return "Resource not accessible by personal access token"
}
