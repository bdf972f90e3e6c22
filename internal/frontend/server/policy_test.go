package server

import (
	"net/http"
	"testing"

	"pullgate/internal/fake/github"
)

func TestAChangeToASharedPolicyReachesStandingVerdicts(t *testing.T) {
	t.Parallel()
	world := github.With(&github.Pull{})
	world.Files = map[string]string{".pullgate.yml": "extends: acme/rules:base.yml\n"}
	world.Others = []*github.Repo{
		{Name: "acme/.github", Pulls: []*github.Pull{}},
		{Name: "acme/rules", Pulls: []*github.Pull{}, Files: map[string]string{"base.yml": "{}\n"}},
	}
	r := newRig(t, installed(world)).start()
	commit := func(other int, path, text string) {
		r.github.Update(func(world *github.World) { world.Others[other].Files = map[string]string{path: text} })
	}
	push := func(repo string) {
		r.want("the answer", r.send(github.NewDelivery(repo, shop, "push", `"ref":"refs/heads/main"`)), http.StatusAccepted)
		r.drain()
	}
	r.announce(1)
	r.drain()
	r.want("at first", r.verdict(1), "SUCCESS")

	push("acme/rules")
	r.want("readings after a push that changes nothing", r.readings(1), []int{1})

	commit(1, "base.yml", "ready: {ci: {must_run: [scan]}}\n")
	push("Acme/Rules")
	r.want("after a push to the extended file", r.verdict(1), "PENDING")

	commit(0, "pullgate.yml", "ready: {signals: {ci: off}}\n")
	push("acme/.github")
	r.want("after the organisation's file appears", r.verdict(1), "SUCCESS")

	commit(0, "pullgate.yml", "locked: [ready]\nready: {ci: {must_run: [scan]}}\n")
	r.sweep()
	r.want("after a change that no event told of", r.verdict(1), "PENDING")

	r.withDefaults("locked: [ready]\nready: {signals: {ci: off}}\n").sweep()
	r.want("after a restart with another policy", r.verdict(1), "SUCCESS")
	r.withDefaults("locked: [ready.ci]\n").sweep()
	r.want("and with a third", r.verdict(1), "PENDING")
}
