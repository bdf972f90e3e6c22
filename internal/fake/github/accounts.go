package github

import (
	"slices"
	"strings"
)

// viewer belongs to every repository in the world.
func (v *view) viewer() object {
	fields := user(v.token.Login)
	fields["repositories"] = page(v.world.repos(), func(repo *Repo) object { return v.in(repo).repository() })
	return fields
}

// user knows every login but [Ghost].
func (v *view) user(given args) any {
	if login := given.String("login"); login != Ghost {
		return user(login)
	}
	return notFound("a User with the login of '%s'", Ghost)
}

func (v *view) repositoryOwner(given args) any {
	login := given.String("login")
	if slices.ContainsFunc(v.world.repos(), func(repo *Repo) bool { return strings.EqualFold(repo.owner(), login) }) {
		return organization(login)
	}
	return nil
}

// isAsked reports whether a review is requested of an account, or of a team that it is in.
func (w *World) isAsked(pull *Pull, login string) bool {
	return pull != nil && slices.ContainsFunc(pull.Requested, func(name string) bool {
		return strings.EqualFold(name, login) || indexFold(w.Teams[name], login) >= 0
	})
}
