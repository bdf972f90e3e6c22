package job_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge/gitea/giteatest"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/ready"
)

func verdictOn(t *testing.T, loader *load.Loader, name string) *ready.Result {
	t.Helper()
	rows, err := readyjob.Run(t.Context(), loader, load.Selection{Names: []string{name}}, readyjob.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return rows[0].Result
}

func TestHoldsOnGitHub(t *testing.T) {
	world := fake.With(
		&fake.Pull{Head: "carts"}, &fake.Pull{Head: "develop"}, &fake.Pull{State: "MERGED"}, &fake.Pull{Head: "tills", Fork: "zoe"},
		&fake.Pull{Base: "carts"}, &fake.Pull{Base: "develop"}, &fake.Pull{Base: "tills"}, &fake.Pull{Labels: []string{"On Hold"}},
		&fake.Pull{Body: "Depends on #1, #3 and #99"}, &fake.Pull{Body: "Depends on #3"}, &fake.Pull{Body: "Depends on acme/secret#1"},
	)
	server := fake.Start(t, world)
	for _, test := range []struct {
		number, reason string
		requests       int
	}{
		{"1", "Nothing", 1},
		{"5", "On hold: stacked on #1.", 1},
		{"6", "Nothing", 1},
		{"7", "Nothing", 1},
		{"8", "On hold: labelled On Hold.", 1},
		{"9", "On hold: depends on #1.", 2},
		{"10", "Nothing", 2},
		{"11", "Holds: could not check: acme/secret#1", 2},
	} {
		loader, _ := runnerOn(t, server)
		before := len(server.Requests())
		if reason, sent := verdictOn(t, loader, test.number).Reason, len(server.Requests())-before; !strings.HasPrefix(reason, test.reason) || sent != test.requests {
			t.Errorf("#%s: %q after %d requests, want %q after %d", test.number, reason, sent, test.reason, test.requests)
		}
	}
}

func TestOwnersAndWaitsTakeNoExtraRequest(t *testing.T) {
	asked := time.Now().Add(-3 * time.Hour).UTC().Truncate(time.Second)
	world := fake.With(
		&fake.Pull{Reviews: []fake.Review{}},
		&fake.Pull{Reviews: []fake.Review{}, Requested: []string{"carol"}, Events: []fake.Event{{Requested: "carol", CreatedAt: asked}}},
	)
	world.Files, world.Protection.Ruleset = map[string]string{"docs/CODEOWNERS": "/cart/ @acme/cart\n"}, &fake.Rules{Approvals: 1}
	server := fake.Start(t, world)
	loader, _ := runnerOn(t, server)
	if got := verdictOn(t, loader, "1").Next[0].Text; got != "Ask a code owner for a review (@acme/cart)" {
		t.Errorf("advised %q", got)
	}
	if result := verdictOn(t, loader, "2"); !result.WaitsOn("Carol") || !result.WaitingSince.Equal(asked) {
		t.Errorf("waiting on %v since %v", result.WaitingOn, result.WaitingSince)
	}
	if sent := len(server.Requests()); sent != 2 {
		t.Errorf("sent %d requests", sent)
	}
}

func TestHoldsOnGitea(t *testing.T) {
	repo := giteatest.NewRepo(t, nil)
	t.Setenv("GITEA_URL", repo.URL)
	t.Setenv("GITEA_TOKEN", repo.Token(giteatest.Admin))
	parent, issue := repo.Open(giteatest.Pull{}), repo.Issue("Choose a rate", "")
	child := repo.Open(giteatest.Pull{Body: fmt.Sprintf("Depends on #%d and #99", issue)})
	other := repo.Issue("Choose a currency", "")
	child.Call(giteatest.Author, http.MethodPatch, "", giteatest.Object{"base": parent.Branch}, nil)
	repo.Call(giteatest.Admin, http.MethodPost, fmt.Sprintf("/issues/%d/dependencies", child.Number), giteatest.Object{"owner": giteatest.Org, "repo": repo.Name, "index": other}, nil)
	repo.Label(giteatest.Admin, child.Number, "do not merge")

	wantHold := func(want string) {
		t.Helper()
		result := verdictOn(t, load.New(load.Settings{Dir: t.TempDir()}), child.Link())
		if got := result.Signals[1]; got.Summary != want || result.WaitingSince.IsZero() {
			t.Errorf("got %q since %v, want %q", got.Summary, result.WaitingSince, want)
		}
	}
	wantHold("On hold: labelled do not merge; stacked on #1; depends on #4 and #2")
	for number := range 4 {
		if number+1 != child.Number {
			repo.Call(giteatest.Admin, http.MethodPatch, fmt.Sprint("/issues/", number+1), giteatest.Object{"state": "closed"}, nil)
		}
	}
	wantHold("On hold: labelled do not merge")
}
