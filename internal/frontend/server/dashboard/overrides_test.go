package dashboard

import (
	"testing"

	"pullgate/internal/ready"
	"pullgate/internal/rules/override"
)

func TestOverriddenPullRequestsAreOneClickAway(t *testing.T) {
	entries := sampleSource(6).entries
	entries[0].Overrides = EntryOf(&ready.Result{Overrides: []override.Override{{ID: "ci"}, {ID: "size"}}}, entries[0].UpdatedAt).Overrides
	number := entries[0].Number
	link := listed(t, entries, "/", 1).Overridden
	page := listed(t, entries, link.URL, 1)
	if link.Count != 1 || page.Matches != 1 || page.Entries[0].Number != number || page.Overridden.URL != "/" {
		t.Errorf("%+v lists %d, and leads back to %s", link, page.Matches, page.Overridden.URL)
	}
}
