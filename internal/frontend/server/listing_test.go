package server

import (
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

func TestTheDashboardShowsOnePersonsInbox(t *testing.T) {
	unreviewed := []github.Review{}
	r := newRig(t, github.With(
		&github.Pull{Title: "Asked of her", Reviews: unreviewed, Requested: []string{"carol"}},
		&github.Pull{Title: "Her own hotfix", Author: "carol", Labels: []string{"Hot-Fix"}, Checks: []github.Check{{Name: "test", Conclusion: "FAILURE"}}},
		&github.Pull{Title: "She approved", Reviews: []github.Review{{Author: "carol"}}},
		&github.Pull{Title: "Asked of a team", Reviews: unreviewed, Requested: []string{"acme/core"}},
	)).start()
	r.announce(1, 2, 3, 4)
	r.drain()
	r.shows("/?person=carol", "Asked of her", "Review it", "Her own hotfix", "Hot-Fix", "She approved", "Merge it", "by <bdi>alice", "waiting ", "!Asked of a team")
	r.shows("/?person=acme/core", "Asked of a team", "!Asked of her")
	r.shows("/?q=@carol", "Her own hotfix", "!She approved")
	if _, page := r.get("/?person=carol", "Authorization", "Bearer sesame"); strings.Index(page, "Her own hotfix") > strings.Index(page, "Asked of her") {
		t.Error("the hotfix is not first")
	}
}
