package load

import (
	"context"
	"maps"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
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
