package stats

import (
	"slices"
	"strings"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/command"
	"pullgate/internal/rules/override"
)

// An Override is one that was given on a pull request that was later merged.
type Override struct {
	Pull Pull `json:"pull"`
	override.Override
	// AtMerge says that it was for the commit that was merged. Otherwise a push had ended it.
	AtMerge bool `json:"at_merge"`
}

// overridesOf returns the overrides that count on the merged head, and those that pullgate accepted at the
// time. The policy, the branch rules and people's roles may all have changed since, which must not change the record.
func overridesOf(pull *pr.Snapshot, config *policy.Policy, name Pull) (all []Override) {
	inForce, replies := override.InForce(pull, config), command.Replies(pull, config.Identities)
	for _, given := range override.Commands(pull) {
		if !name.MergedAt.IsZero() && given.In.CreatedAt.After(name.MergedAt) {
			continue
		}
		asked, reply := override.AskedBy(given), replies[command.Marker(given.In).Key]
		if at := slices.IndexFunc(reply.Overrides, func(id string) bool { return strings.EqualFold(id, asked.ID) }); at >= 0 && asked.Reason != "" {
			asked.ID = reply.Overrides[at]
			all = append(all, Override{Pull: name, Override: asked, AtMerge: reply.Head == pull.Head.SHA && reply.Base == pull.Base.Name})
			continue
		}
		for _, counted := range inForce {
			if strings.EqualFold(asked.ID, counted.ID) && asked.URL == counted.URL && asked.Reason == counted.Reason {
				all = append(all, Override{Pull: name, Override: counted, AtMerge: true})
			}
		}
	}
	return all
}
