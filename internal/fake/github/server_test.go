package github_test

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"pullgate/internal/fake/contract"
	"pullgate/internal/fake/github"
)

func TestWhatIsNotModelledFailsTheTest(t *testing.T) {
	spy := &complaints{TB: t}
	server := github.Start(spy, github.World{})
	ask(t, server, github.TokenRead, inPull(`bodyHTML`))
	spy.expect("bodyHTML")
	send(t, server, github.TokenRead, "GET "+shop+"/releases", "")
	spy.expect("/releases is not modelled")
}

func TestBreakingAContractFailsTheTest(t *testing.T) {
	contract.Path(t, "contracts")
	spy := &complaints{TB: t}
	server := github.Start(spy, github.With(&github.Pull{MergeState: "SPLENDID", Alerts: []github.Alert{{Severity: "dire"}}}))
	ask(t, server, github.TokenRead, inRepo(`pullRequests(first:1,states:AJAR){totalCount}`))
	spy.expect(`"AJAR" does not exist`)
	ask(t, server, github.TokenRead, inPull(`mergeStateStatus`))
	spy.expect("SPLENDID is not a valid MergeStateStatus")
	send(t, server, github.TokenWrite, "POST "+shop+"/pulls/1/reviews", `{"event":"CHEER"}`)
	spy.expect("reviews breaks the published contract: request")
	send(t, server, github.TokenWrite, "GET "+shop+"/code-scanning/alerts?ref=refs/pull/1/merge", "")
	spy.expect("merge breaks the published contract: reply")
}

func TestHooksReplyBeforeOrAfterTheEffect(t *testing.T) {
	server := github.Start(t, github.World{})
	server.Before(func(request github.Request) *github.Reply {
		if strings.Contains(request.Body, "first") {
			return &github.Reply{Status: http.StatusServiceUnavailable}
		}
		return nil
	})
	server.After(func(github.Request) *github.Reply { return &github.Reply{Lost: true} })
	const line = "POST " + shop + "/issues/1/comments"
	send(t, server, github.TokenApp, line, `{"body":"first"}`).expect(t, http.StatusServiceUnavailable)
	if _, err := try(t, server, github.TokenApp, line, `{"body":"second"}`); err == nil {
		t.Error("the reply was not lost")
	}
	if comments := server.Pull(1).Comments; len(comments) != 1 || comments[0].Body != "second" {
		t.Errorf("comments = %v, want only the second", comments)
	}
	requests := server.Requests()
	if len(requests) != 2 || !requests[1].IsWrite() || requests[1].Header.Get("Authorization") != "Bearer "+github.TokenApp {
		t.Errorf("requests = %v", requests)
	}
}

func TestFaultsCountDown(t *testing.T) {
	server := github.Start(t, github.World{Faults: github.Faults{Outage: 1, SecondaryLimit: 1, PrimaryLimit: 1, RetryAfter: 7}})
	for _, want := range []struct {
		status        int
		header, value string
	}{{502, "Retry-After", ""}, {403, "Retry-After", "7"}, {403, "X-RateLimit-Remaining", "0"}, {200, "X-RateLimit-Remaining", "4999"}} {
		got := send(t, server, github.TokenRead, "GET /user", "")
		if got.status != want.status || got.header.Get(want.header) != want.value {
			t.Errorf("got %d %v, want %v", got.status, got.header, want)
		}
	}
}

func TestWorldsDecodeFromYAML(t *testing.T) {
	const text = "name: acme/docs\nfaults: {latency: 1ms}\npulls:\n- {number: 4, behindBy: 2, checks: []}\n"
	var world github.World
	if err := yaml.UnmarshalWithOptions([]byte(text), &world, yaml.Strict()); err != nil {
		t.Fatal(err)
	}
	pull := github.Start(t, world).Pull(4)
	if world.Name != "acme/docs" || world.Faults.Latency != time.Millisecond || pull.BehindBy != 2 || len(pull.Checks) != 0 || len(pull.Reviews) != 1 {
		t.Errorf("world = %+v, pull = %+v", world, pull)
	}
}

func TestGitAgreesWithTheWorld(t *testing.T) {
	world := github.With(&github.Pull{BehindBy: 5}, &github.Pull{Conflicts: []string{"cart.go"}})
	world.Files = map[string]string{"a.b": "1", "a/b": "2", "a0": "3"} // Git sorts these in its own way.
	server := github.Start(t, world)
	git := func(args, want string) {
		t.Helper()
		command := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		command.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=" + server.GitDir(github.DefaultRepo)}
		out, _ := command.CombinedOutput() // merge-tree exits 1 on a conflict.
		if !strings.HasSuffix(string(out), want) || want == "" && len(out) > 0 {
			t.Errorf("git %s = %q, want %q", args, out, want)
		}
	}
	git("fsck --strict --no-dangling", "")
	git("rev-parse refs/pull/1/head", server.Pull(1).HeadOID+"\n")
	git("rev-list --count feature-1..main", "5\n")
	git("merge-tree --write-tree --name-only --no-messages main feature-2", "\ncart.go\n")

	server.Update(func(world *github.World) {
		world.Files["a0"] = "4"
		world.Pull(1).Files[0].Content = "revised\n"
	})
	git("rev-list --left-right --count main...feature-1", "6\t2\n")
	if pull := server.Pull(1); pull.BehindBy != 6 || pull.Reviews[0].Commit == pull.HeadOID {
		t.Errorf("after both moved: %+v", pull)
	}
}
