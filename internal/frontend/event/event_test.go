package event

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pullgate/internal/fake/contract"
	"pullgate/internal/pr"
)

const commit = "0123456789abcdef0123456789abcdef01234567"

// inShop completes a payload's fields with their repository. HEAD is a commit.
func inShop(fields string) []byte {
	return []byte(`{"repository":{"id":1,"full_name":"acme/shop"},` + strings.ReplaceAll(fields, "HEAD", commit) + `}`)
}

type example struct {
	about, name, fields string
	want                Event
}

func examples() []example {
	seven, shop := []int{7}, []pr.Repo{{Owner: "acme", Name: "shop"}}
	return []example{
		{"a push to a pull request", "pull_request_target", `"action":"synchronize","pull_request":{"number":7}`, Event{Kind: Pull, Pulls: seven, Pushed: true}},
		{"an action newer than pullgate", "pull_request", `"action":"stacked","pull_request":{"number":7}`, Event{Kind: Pull, Pulls: seven}},
		{"a review after the merge", "pull_request_review", `"pull_request":{"number":7,"state":"closed"}`, Event{Kind: Review, Pulls: seven, Closed: true}},
		{"a command", "issue_comment", `"action":"created","issue":{"number":7,"pull_request":{}},"comment":{"body":"/pullgate check","user":{"login":"robin"}}`,
			Event{Kind: Comment, Pulls: seven, Command: Command{Job: "check", By: pr.Actor{Login: "robin"}}}},
		{"a command edited in", "issue_comment", `"action":"edited","issue":{"number":7,"pull_request":{}},"comment":{"body":"/pullgate check"}`, Event{Kind: Comment, Pulls: seven}},
		{"a fork's workflow", "workflow_run", `"workflow_run":{"head_sha":"HEAD","pull_requests":[]}`, Event{Kind: Checks, Commit: commit}},
		{"a fork named like a queue", "workflow_run", `"workflow_run":{"head_sha":"HEAD","event":"pull_request","head_branch":"gh-readonly-queue/main/pr-1"}`, Event{Kind: Checks, Commit: commit}},
		{"a queue's workflow", "workflow_run", `"workflow_run":{"head_sha":"HEAD","event":"merge_group"}`, Event{Kind: MergeGroup, Commit: commit, Queue: true}},
		{"another repository's pull request", "check_suite", `"check_suite":{"head_sha":"HEAD","pull_requests":[{"number":9,"base":{"repo":{"id":2}}},{"number":7,"base":{"repo":{"id":1}}}]}`, Event{Kind: Checks, Pulls: seven}},
		// As in github.com/palantir/policy-bot/issues/325.
		{"a check that starts again", "check_run", `"action":"created","check_run":{"name":"test","head_sha":"HEAD"}`, Event{Kind: Checks, Commit: commit}},
		{"our status", "status", `"sha":"HEAD","context":"pullgate/ready"`, Event{Kind: Checks, Commit: commit, Own: true}},
		{"our check run", "check_run", `"action":"completed","check_run":{"name":"pullgate/check","head_sha":"HEAD"}`, Event{Kind: Checks, Commit: commit, Own: true}},
		{"our check run, asked for again", "check_run", `"action":"rerequested","check_run":{"name":"pullgate/check","head_sha":"HEAD"}`, Event{Kind: Checks, Commit: commit}},
		{"a dissolved queue", "merge_group", `"action":"destroyed"`, Event{Ignored: "the merge queue asks for no checks"}},
		{"a push", "push", `"ref":"refs/heads/release/2"`, Event{Kind: Push, BaseBranch: "release/2"}},
		{"a deleted branch", "push", `"ref":"refs/heads/old","deleted":true`, Event{Ignored: "the push deletes its branch"}},
		{"a lost repository", "installation_repositories", `"action":"removed","installation":{"id":5},"repositories_removed":[{"full_name":"acme/shop"}]`, Event{Kind: Installation, Installation: 5, Removed: shop}},
		{"a new installation", "installation", `"action":"created","installation":{"id":5},"repositories":[{"full_name":"acme/shop"}]`, Event{Kind: Installation, Installation: 5, Added: shop}},
		{"a schedule", "schedule", `"schedule":"7 * * * *"`, Event{Kind: Schedule}},
		{"a dispatch", "workflow_dispatch", `"inputs":{"pr_number":7,"model":" opus ","note":null}`,
			Event{Kind: Dispatch, Pulls: seven, Inputs: map[string]string{"pr_number": "7", "model": "opus", "note": ""}}},
	}
}

func TestParse(t *testing.T) {
	for _, each := range examples() {
		got, err := Parse(each.name, inShop(each.fields))
		want := each.want
		want.Name, want.Action, want.Repo = each.name, got.Action, pr.Repo{Owner: "acme", Name: "shop"}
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
		if _, err := Parse(each.name, []byte(each.body)); err == nil || !strings.Contains(err.Error(), each.want) {
			t.Errorf("%s %s: got %v, want %q", each.name, each.body, err, each.want)
		}
	}
}

func TestOnlyTheFirstLineIsACommand(t *testing.T) {
	for body, want := range map[string]string{
		"/pullgate ready":             "ready",
		"/Pullgate  Triage\r\nThanks": "triage",
		"/pullgate review please":     "review",
		"/ai-pr-review":               "review",
		"/ai-pr-reviewer":             "",
		"/pullgate fix":               "",
		"/pullgate\nready":            "",
		"Try\n/pullgate ready":        "",
		"> /pullgate ready":           "",
		"    /pullgate ready":         "",
		"":                            "",
	} {
		if got := commandIn(body); got != want {
			t.Errorf("%q asks for %q, want %q", body, got, want)
		}
	}
}

func TestEveryPublishedPayloadIsHandledOrKnowinglyIgnored(t *testing.T) {
	// A file's own entry outranks its folder's.
	kinds := map[string]Kind{
		"check_run": Checks, "check_run/requested_action": "", "check_suite": Checks, "status": Checks,
		"installation": Installation, "merge_group": MergeGroup, "ping": "",
		"issue_comment": "", // Every example is on an issue.
		"push":          Push, "push/push": "",
		"pull_request": Pull, "pull_request/assigned": "", "pull_request/unassigned": "", "pull_request/locked": "", "pull_request/unlocked": "",
		"pull_request_review": Review, "pull_request_review_comment": Review, "pull_request_review_thread": Review,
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
		got, err := Parse(name, body)
		if !listed || err != nil || got.Kind != want || flaw(got) != "" {
			t.Errorf("%s (listed: %t): got %+v, %v; want kind %q. %s", file, listed, got, err, want, flaw(got))
		}
	}
}

// flaw says which of its promises to a front end an event breaks, or "".
func flaw(event Event) string {
	_, errRepo := pr.ParseRepo(event.Repo.String())
	switch onPulls := event.Kind == Pull || event.Kind == Review || event.Kind == Comment || event.Kind == Checks; {
	case (event.Kind == "") == (event.Ignored == ""):
		return "It must be either handled or ignored."
	case event.Repo.Host != "" || event.Kind.needsRepo() && errRepo != nil:
		return fmt.Sprintf("Its repository is %+v.", event.Repo)
	case onPulls && (len(event.Pulls) == 0) == (event.Commit == ""):
		return "It must name either pull requests or a commit."
	case len(event.Pulls) > 0 && event.Pulls[0] < 1:
		return "Its number is no pull request's."
	case event.Command.Job == "fix" || event.Command.Job != "" && event.Action != "created":
		return "Its command must not count."
	}
	return ""
}

func FuzzParse(f *testing.F) {
	for _, each := range examples() {
		f.Add(each.name, inShop(each.fields))
	}
	f.Fuzz(func(t *testing.T, name string, body []byte) {
		if event, err := Parse(name, body); err == nil && flaw(event) != "" {
			t.Errorf("%+v: %s", event, flaw(event))
		}
	})
}
