package github

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pullgate/internal/fake/contract"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

const commit = "0123456789abcdef0123456789abcdef01234567"

// inShop completes a payload's fields with their repository. HEAD is a commit.
func inShop(fields string) []byte {
	return []byte(`{"repository":{"id":1,"full_name":"acme/shop"},` + strings.ReplaceAll(fields, "HEAD", commit) + `}`)
}

type example struct {
	about, name, fields string
	want                forge.Event
}

func examples() []example {
	seven := []int{7}
	return []example{
		{"a push to a pull request", "pull_request_target", `"action":"synchronize","pull_request":{"number":7}`, forge.Event{Kind: forge.PullEvent, Pulls: seven}},
		{"an action newer than pullgate", "pull_request", `"action":"stacked","pull_request":{"number":7}`, forge.Event{Kind: forge.PullEvent, Pulls: seven}},
		{"a review after the merge", "pull_request_review", `"pull_request":{"number":7,"state":"closed"}`, forge.Event{Kind: forge.ReviewEvent, Pulls: seven, Closed: true}},
		{"a command", "issue_comment", `"action":"created","issue":{"number":7,"pull_request":{}},"comment":{"body":"/pullgate check","user":{"login":"robin"}}`,
			forge.Event{Kind: forge.CommentEvent, Pulls: seven, Comment: pr.Comment{Author: pr.Actor{Login: "robin"}, Body: "/pullgate check"}}},
		{"a command edited in", "issue_comment", `"action":"edited","issue":{"number":7,"pull_request":{}},"comment":{"body":"/pullgate check"}`, forge.Event{Kind: forge.CommentEvent, Pulls: seven}},
		{"a fork's workflow", "workflow_run", `"workflow_run":{"head_sha":"HEAD","pull_requests":[]}`, forge.Event{Kind: forge.ChecksEvent, Commit: commit}},
		{"a fork named like a queue", "workflow_run", `"workflow_run":{"head_sha":"HEAD","event":"pull_request","head_branch":"gh-readonly-queue/main/pr-1"}`, forge.Event{Kind: forge.ChecksEvent, Commit: commit}},
		{"a queue's workflow", "workflow_run", `"workflow_run":{"head_sha":"HEAD","event":"merge_group"}`, forge.Event{Kind: forge.QueueEvent, Commit: commit}},
		{"another repository's pull request", "check_suite", `"check_suite":{"head_sha":"HEAD","pull_requests":[{"number":9,"base":{"repo":{"id":2}}},{"number":7,"base":{"repo":{"id":1}}}]}`, forge.Event{Kind: forge.ChecksEvent, Pulls: seven}},
		// As in github.com/palantir/policy-bot/issues/325.
		{"a check that starts again", "check_run", `"action":"created","check_run":{"name":"test","head_sha":"HEAD"}`, forge.Event{Kind: forge.ChecksEvent, Commit: commit, Check: "test"}},
		{"our status", "status", `"sha":"HEAD","context":"pullgate/ready"`, forge.Event{Kind: forge.ChecksEvent, Commit: commit, Check: "pullgate/ready"}},
		{"our check run", "check_run", `"action":"completed","check_run":{"name":"pullgate/check","head_sha":"HEAD"}`, forge.Event{Kind: forge.ChecksEvent, Commit: commit, Check: "pullgate/check"}},
		{"our check run, asked for again", "check_run", `"action":"rerequested","check_run":{"name":"pullgate/check","head_sha":"HEAD"}`, forge.Event{Kind: forge.ChecksEvent, Commit: commit}},
		{"a dissolved queue", "merge_group", `"action":"destroyed"`, forge.Event{Ignored: "the merge queue asks for no checks"}},
		{"a push", "push", `"ref":"refs/heads/release/2"`, forge.Event{Kind: forge.PushEvent, Branch: "release/2"}},
		{"a deleted branch", "push", `"ref":"refs/heads/old","deleted":true`, forge.Event{Ignored: "the push deletes its branch"}},
		{"a lost repository", "installation_repositories", `"action":"removed","installation":{"id":5},"repositories_removed":[{"full_name":"acme/shop"}]`, forge.Event{Kind: forge.InstallationEvent, Installation: 5}},
		{"a new installation", "installation", `"action":"created","installation":{"id":5},"repositories":[{"full_name":"acme/shop"}]`, forge.Event{Kind: forge.InstallationEvent, Installation: 5}},
		{"a schedule", "schedule", `"schedule":"7 * * * *"`, forge.Event{Kind: forge.ScheduleEvent}},
		{"a dispatch", "workflow_dispatch", `"inputs":{"pr_number":7,"model":" opus ","note":null}`,
			forge.Event{Kind: forge.ManualEvent, Pulls: seven, Inputs: map[string]string{"pr_number": "7", "model": "opus", "note": ""}}},
	}
}

func TestParseEvent(t *testing.T) {
	for _, each := range examples() {
		got, err := (Provider{}).ParseEvent(each.name, inShop(each.fields))
		want := each.want
		want.Name, want.Repo = each.name, pr.Repo{Owner: "acme", Name: "shop"}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v, %v\nwant %+v", each.about, got, err, want)
		}
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	for _, each := range []struct{ name, body, want string }{
		{"pull_request", `{"action":`, "unexpected end"},
		{"star", `{"action":`, "not JSON"},
		{"pull_request", `null`, "no pull request"},
		{"pull_request", `{"pull_request":{"number":7}}`, "not OWNER/REPO"},
		{"pull_request", `{"pull_request":{"number":7},"repository":{"full_name":"example.com/acme/shop"}}`, "not OWNER/REPO"},
		{"status", string(inShop(`"sha":"main"`)), "no commit"},
		{"installation", `{"action":"created"}`, "no installation"},
		{"workflow_dispatch", `{"inputs":{"pr_number":"other/repo#7"}}`, "not a pull request's number"},
	} {
		if _, err := (Provider{}).ParseEvent(each.name, []byte(each.body)); err == nil || !strings.Contains(err.Error(), each.want) {
			t.Errorf("%s %s: got %v, want %q", each.name, each.body, err, each.want)
		}
	}
}

func TestEveryPublishedPayloadIsHandledOrKnowinglyIgnored(t *testing.T) {
	// A file's own entry outranks its folder's.
	kinds := map[string]forge.EventKind{
		"check_run": forge.ChecksEvent, "check_run/requested_action": "", "check_suite": forge.ChecksEvent, "status": forge.ChecksEvent,
		"installation": forge.InstallationEvent, "merge_group": forge.QueueEvent, "ping": "",
		"issue_comment": "", // Every example is on an issue.
		"push":          forge.PushEvent, "push/push": "",
		"pull_request": forge.PullEvent, "pull_request/assigned": "", "pull_request/unassigned": "", "pull_request/locked": "", "pull_request/unlocked": "",
		"pull_request_review": forge.ReviewEvent, "pull_request_review_comment": forge.ReviewEvent, "pull_request_review_thread": forge.ReviewEvent,
	}
	paths, _ := filepath.Glob(filepath.Join(contract.Path(t, "contracts/webhooks"), "*", "*.json"))
	if len(paths) == 0 {
		t.Fatal("found no payloads")
	}
	for _, path := range paths {
		name := filepath.Base(filepath.Dir(path))
		file := name + "/" + strings.TrimSuffix(filepath.Base(path), ".json")
		want, listed := kinds[file]
		if !listed {
			want, listed = kinds[name]
		}
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		got, err := (Provider{}).ParseEvent(name, body)
		if !listed || err != nil || got.Kind != want || flaw(got) != "" {
			t.Errorf("%s (listed: %t): got %+v, %v; want kind %q. %s", file, listed, got, err, want, flaw(got))
		}
	}
}

// flaw says which of its promises to a front end an event breaks, or "".
func flaw(event forge.Event) string {
	_, errRepo := pr.ParseRepo(event.Repo.String())
	switch onPulls := event.Kind == forge.PullEvent || event.Kind == forge.ReviewEvent || event.Kind == forge.CommentEvent || event.Kind == forge.ChecksEvent; {
	case (event.Kind == "") == (event.Ignored == ""):
		return "It must be either handled or ignored."
	case event.Repo.Host != "" || event.Kind.NeedsRepo() && errRepo != nil:
		return fmt.Sprintf("Its repository is %+v.", event.Repo)
	case onPulls && (len(event.Pulls) == 0) == (event.Commit == ""):
		return "It must name either pull requests or a commit."
	case len(event.Pulls) > 0 && event.Pulls[0] < 1:
		return "Its number is no pull request's."
	}
	return ""
}

func FuzzParseEvent(f *testing.F) {
	for _, each := range examples() {
		f.Add(each.name, inShop(each.fields))
	}
	f.Fuzz(func(t *testing.T, name string, body []byte) {
		if event, err := (Provider{}).ParseEvent(name, body); err == nil && flaw(event) != "" {
			t.Errorf("%+v: %s", event, flaw(event))
		}
	})
}
