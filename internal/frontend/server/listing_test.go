package server

import (
	"strings"
	"testing"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/node"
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

// TestTheServersDashboardInChromium shows what the server has stored, after a rename and a failed read.
func TestTheServersDashboardInChromium(t *testing.T) {
	browser := node.Script(t, "testdata/dashboard.cjs")
	browser.Env = browser.Environ() // The rig hides the user's home from what runs later.
	r := newRig(t, github.With(
		&github.Pull{Title: "Asked of her", Reviews: []github.Review{}, Requested: []string{"carol"}},
		&github.Pull{Title: "Her own hotfix", Author: "carol", Labels: []string{"hotfix"}, Checks: []github.Check{{Name: "test", Conclusion: "FAILURE"}}},
		&github.Pull{Title: "Unreadable now"},
	))
	r.config.DashboardToken = "sesame\n"
	r.start().announce(1, 2, 3)
	r.drain()
	r.github.Update(func(world *github.World) { world.Name, world.FormerName = "acme/store", github.DefaultRepo })
	r.sweep()
	r.change(3, func(pull *github.Pull) { pull.Broken = []string{"title"} })
	r.send(github.PullDelivery("acme/store", 0, 3))
	r.until("the read has failed", func() bool { return r.runs(judge, "retried") > 0 })
	browser.Args = append(browser.Args, r.url, "sesame")
	if output, err := browser.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
