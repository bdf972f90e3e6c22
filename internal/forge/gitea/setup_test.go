package gitea

import (
	"reflect"
	"strings"
	"testing"

	"pullgate/internal/forge"
	"pullgate/internal/forge/forgetest"
	"pullgate/internal/forge/gitea/giteatest"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// A rig is a repository on the real Gitea, with a client that may write but not administer.
type rig struct {
	*giteatest.Repo
	t      *testing.T
	client *Client
	repo   pr.Repo
}

func newRig(t *testing.T, files giteatest.Files) *rig {
	t.Helper()
	r := &rig{Repo: giteatest.NewRepo(t, files), t: t}
	r.client = r.as(giteatest.Gate)
	r.repo = pr.Repo{Host: r.client.host, Owner: giteatest.Org, Name: r.Name}
	return r
}

func connect(address, token string, options forge.Options) *Client {
	s := newServer(pr.Gitea, address, "GITEA_URL")
	s.token, s.tokenSource = token, "GITEA_TOKEN"
	return newSession(s).connect(options)
}

// as returns a client that really waits, since Gitea needs the time.
func (r *rig) as(who string) *Client { return connect(r.URL, r.Token(who), forge.Options{}) }

func (r *rig) ref(pull *giteatest.Pull) pr.IssueRef {
	return pr.IssueRef{Repo: r.repo, Number: pull.Number}
}

func (r *rig) read(pull *giteatest.Pull) *pr.Snapshot {
	r.t.Helper()
	return r.readWith(r.client, pull)
}

func (r *rig) readWith(client *Client, pull *giteatest.Pull) *pr.Snapshot {
	r.t.Helper()
	read := client.Read(r.t.Context(), r.repo, []int{pull.Number}, forge.Want{Parts: forgetest.AllParts()}).Pulls[0]
	if read.Err != nil {
		r.t.Fatal(read.Err)
	}
	return read.Pull
}

func (r *rig) apply(step plan.Step) forge.Receipt {
	r.t.Helper()
	receipt, err := r.client.Apply(r.t.Context(), step)
	if err != nil {
		r.t.Fatalf("%s: %v", step, err)
	}
	return receipt
}

func marked(words string) string { return plan.WithMarker(words, plan.Marker{Job: "test"}) }

func known[T any](t *testing.T, fact pr.Fact[T]) T {
	t.Helper()
	value, err := fact.Get()
	if err != nil {
		t.Fatalf("a %T is unknown: %v", value, err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

func TestConformance(t *testing.T) {
	forgetest.Run(t, func(t *testing.T, scene forgetest.Scene) forgetest.Site {
		r := newRig(t, scene.Files)
		if len(scene.RequiredChecks)+scene.RequiredApprovals > 0 {
			r.Protect(giteatest.Object{"enable_status_check": len(scene.RequiredChecks) > 0, "status_check_contexts": scene.RequiredChecks, "required_approvals": scene.RequiredApprovals})
		}
		pulls := mapped(scene.Pulls, r.stage)
		for _, title := range scene.Issues {
			r.Issue(title, "")
		}
		return forgetest.Site{
			Forge: connect(r.URL, r.Token(giteatest.Gate), forgetest.Options()), BadToken: connect(r.URL, "wrong", forgetest.Options()), Repo: r.repo,
			Push:        func(number int) { pulls[number-1].Push(giteatest.Files{"more.txt": "more\n"}) },
			LoseReplies: func() { r.Lose(giteatest.Request.IsWrite) },
		}
	})
}

func (r *rig) stage(made forgetest.Pull) *giteatest.Pull {
	pull := r.Open(giteatest.Pull{Title: made.Title, Body: made.Body, Branch: made.Branch, Files: made.Files})
	for name, state := range made.Statuses {
		r.Status(pull.Head, name, state)
	}
	for _, text := range made.Comments {
		r.Comment(giteatest.Reviewer, pull.Number, text)
	}
	for _, label := range made.Labels {
		r.Label(giteatest.Reviewer, pull.Number, label)
	}
	if made.Approved {
		pull.Review(giteatest.Reviewer, approved)
	}
	return pull
}
