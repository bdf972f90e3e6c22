package policy

import (
	"path"
	"slices"
	"strings"

	"pullgate/internal/pr"
)

// Override says who may waive what with `/pullgate override`.
type Override struct {
	// By lists who may override: "others" (anyone with write access but the pull request's author),
	// "admins" (administrators but the author), "@login" (that person, with write access, unless they
	// are the author), or "writers" (anyone with write access, the author too). An empty list allows nobody.
	By []string `yaml:"by"`
	// Signals lists the signals and requirements that may be overridden, by id. "*" stands for any text.
	Signals []string `yaml:"signals" format:"glob"`
}

// The groups in [Override.By].
const (
	byOthers  = "others"
	byAdmins  = "admins"
	byWriters = "writers"
)

// Allows reports whether an account with a role may override on an author's pull request.
func (o Override) Allows(account pr.Actor, role pr.Permission, author pr.Actor) bool {
	return role.CanWrite() && slices.ContainsFunc(o.By, func(entry string) bool {
		named := strings.HasPrefix(entry, "@") && account.Is(pr.ParseActor(entry))
		return entry == byWriters || !account.Is(author) && (named || entry == byOthers || entry == byAdmins && role == pr.Admin)
	})
}

// Covers reports whether a signal or requirement may be overridden.
func (o Override) Covers(id string) bool {
	return slices.ContainsFunc(o.Signals, func(glob string) bool {
		matches, _ := path.Match(strings.ToLower(glob), strings.ToLower(id)) // The glob was validated.
		return matches
	})
}

// GradedIDs returns the ids of all signals and requirements, sorted.
func (p *Policy) GradedIDs() []string {
	ids := slices.Concat(p.signalIDs(), Requirement("").Choices())
	for _, custom := range p.Check.Custom {
		ids = append(ids, custom.ID)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

func (p *Policy) validateOverride() []error {
	groups := []string{byOthers, byAdmins, byWriters}
	for _, entry := range p.Override.By {
		if !slices.Contains(groups, entry) && (!strings.HasPrefix(entry, "@") || strings.Contains(entry, "/")) {
			return []error{p.Origin("override.by").errorf("override.by has %s: %s", quote(entry), Suggest(entry, append(groups, "@login")))}
		}
	}
	return nil
}
