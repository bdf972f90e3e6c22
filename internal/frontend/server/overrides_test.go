package server

import (
	"testing"

	"pullgate/internal/fake/github"
)

func TestTheDashboardShowsWhoOverrodeWhatAndWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t, github.With(&github.Pull{
		Body: "x", Checks: []github.Check{{Name: "lint", Conclusion: "FAILURE"}},
		Comments: []github.Comment{{Author: "bob", Body: "/pullgate override ci The <b>runner</b> is down.\n/pullgate override description It is a hotfix."}},
	})).withDefaults("serve: {check: true}").start()
	r.announce(1)
	r.drain()
	r.shows("/", "ci overridden", "description overridden", "with an override", "@bob</bdi> overrode ci", "!<b>runner")
	r.shows("/pulls/acme/shop/1", "<h2>Overrides</h2>", "The &lt;b&gt;runner&lt;/b&gt; is down.", "It is a hotfix.", "!<b>runner")
}
