package gitea

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"sync"
	"testing"

	"pullgate/internal/forge"
	"pullgate/internal/forge/gitea/giteatest"
	"pullgate/internal/pr"
)

func TestGiteasOwnWebhooksAreUnderstood(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	var mutex sync.Mutex
	var events []forge.Event
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		payload, _ := io.ReadAll(request.Body)
		delivery, mac := Provider{}.Delivery(request.Header), hmac.New(sha256.New, []byte("secret"))
		mac.Write(payload)
		event, err := Provider{}.ParseEvent(delivery.Event, payload)
		if err != nil || delivery.ID == "" || delivery.Signature != hex.EncodeToString(mac.Sum(nil)) {
			t.Errorf("the delivery %+v: %v", delivery, err)
		}
		mutex.Lock()
		defer mutex.Unlock()
		events = append(events, event)
	}))
	defer receiver.Close()
	r.Call(giteatest.Admin, http.MethodPost, "/hooks", fields{
		"type": "gitea", "active": true, "events": []string{"push", "status", "issue_comment", "pull_request"},
		"config": fields{"url": receiver.URL, "content_type": "json", "secret": "secret"},
	}, nil)

	pull := r.Open(giteatest.Pull{})
	r.Status(pull.Head, "test", "success")
	pull.Review(giteatest.Reviewer, approved)
	pull.Review(giteatest.Second, commented)
	comment := pr.Comment{ID: r.Comment(giteatest.Reviewer, pull.Number, "/pullgate review"), Author: pr.Actor{Login: giteatest.Reviewer}, Body: "/pullgate review"}
	r.Comment(giteatest.Reviewer, r.Issue("Aside", ""), "Hello.")
	pull.Call(giteatest.Author, http.MethodPatch, "", fields{"state": "closed"}, nil)

	for _, want := range []forge.Event{
		{Name: "push", Kind: forge.PushEvent, Branch: pull.Branch},
		{Name: "pull_request", Kind: forge.PullEvent, Pulls: []int{1}},
		{Name: "status", Kind: forge.ChecksEvent, Commit: pull.Head, Check: "test"},
		{Name: "pull_request_approved", Kind: forge.ReviewEvent, Pulls: []int{1}, InThread: true},
		{Name: "pull_request_comment", Kind: forge.ReviewEvent, Pulls: []int{1}, InThread: true},
		{Name: "issue_comment", Kind: forge.CommentEvent, Pulls: []int{1}, Comment: comment, InThread: true},
		{Name: "issue_comment", Ignored: "the comment is on an issue"},
		{Name: "pull_request", Kind: forge.PullEvent, Pulls: []int{1}, Closed: true},
	} {
		want.Repo = pr.Repo{Owner: giteatest.Org, Name: r.Name}
		r.Await("the event "+want.Name+" arrives", func() bool {
			mutex.Lock()
			defer mutex.Unlock()
			return slices.ContainsFunc(events, func(got forge.Event) bool { return reflect.DeepEqual(got, want) })
		})
	}
}

func TestABadPayloadIsRefused(t *testing.T) {
	for _, test := range []struct{ name, payload, want string }{
		{"pull_request", `{"repository": {"full_name": "acme/shop"}}`, "names no pull request"},
		{"pull_request", `{"pull_request": {"number": 1}, "repository": {"full_name": "evil.example/acme/shop"}}`, "not OWNER/REPO"},
		{"status", `{"sha": "../../user", "repository": {"full_name": "acme/shop"}}`, "names no commit"},
		{"workflow_dispatch", `{"inputs": {"pr_number": "acme/other#1"}}`, "pr_number"},
		{"wiki", `<html>`, "not JSON"},
	} {
		_, err := Provider{}.ParseEvent(test.name, []byte(test.payload))
		wantError(t, err, test.want)
	}
}
