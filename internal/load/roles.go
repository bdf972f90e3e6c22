package load

import (
	"context"
	"maps"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
	"pullgate/internal/rules/override"
)

// AddRoles looks up the roles that a snapshot lacks. It replaces the snapshot's map, which its copies share.
func AddRoles(ctx context.Context, client forge.Forge, pull *pr.Snapshot, accounts ...pr.Actor) {
	if len(accounts) == 0 {
		return
	}
	roles := map[string]pr.Fact[pr.Permission]{}
	maps.Copy(roles, pull.Permissions)
	for _, account := range accounts {
		if _, known := roles[account.String()]; !known {
			roles[account.String()] = client.PermissionOf(ctx, pull.Repo, account)
		}
	}
	pull.Permissions = roles
}

// AddOverrides reads what the pull request's override commands rest on. Without any, it sends no request.
func (p Pull) AddOverrides(ctx context.Context) {
	const mostAuthors = 20 // Anybody can write such a comment.
	var authors []pr.Actor
	for _, given := range slices.Backward(override.Commands(p.Snapshot)) {
		if len(authors) < mostAuthors && !slices.Contains(authors, given.In.Author) {
			authors = append(authors, given.In.Author)
		}
	}
	if len(authors) > 0 && p.Snapshot.Pushes.IsZero() {
		p.Snapshot.Pushes = pr.Partial(p.Forge.Pushes(ctx, p.Snapshot))
	}
	AddRoles(ctx, p.Forge, p.Snapshot, authors...)
}
